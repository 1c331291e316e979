<root BTCPP_format="4">
  <BehaviorTree ID="Basics">
    <Fallback>
      <Sequence><Say text="a"/><Inverter><Say text="b"/></Inverter><Say text="never"/></Sequence>
      <ForceFailure><Repeat num_cycles="2"><Say text="c"/></Repeat></ForceFailure>
      <RetryUntilSuccessful num_attempts="2"><Miss text="d"/></RetryUntilSuccessful>
      <Timeout msec="500"><Work text="e"/></Timeout>
      <Delay delay_msec="1500"><ForceSuccess><Miss text="f"/></ForceSuccess></Delay>
    </Fallback>
  </BehaviorTree>
  <BehaviorTree ID="Guard">
    <ReactiveFallback>
      <Sequence><IsAlarmed/><Work text="flee"/></Sequence>
      <Work text="patrol" seconds="9"/>
    </ReactiveFallback>
  </BehaviorTree>
  <BehaviorTree ID="Memory">
    <RetryUntilSuccessful num_attempts="2">
      <Timeout msec="500">
        <SequenceWithMemory><Say text="a"/><Work text="b"/></SequenceWithMemory>
      </Timeout>
    </RetryUntilSuccessful>
  </BehaviorTree>
  <BehaviorTree ID="Parallels">
    <Sequence>
      <Parallel success_count="-2" failure_count="2">
        <Miss text="a"/><Work text="b"/><Work text="c" seconds="2"/>
      </Parallel>
      <Inverter><Parallel><Work text="d" succeeds="false"/><Work text="e" seconds="2"/></Parallel></Inverter>
      <Inverter><ParallelAll><Miss text="f"/><Work text="g"/></ParallelAll></Inverter>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Branches">
    <Sequence>
      <IfThenElse><Miss text="a"/><Say text="never"/><Say text="b"/></IfThenElse>
      <Inverter>
        <IfThenElse><Inverter><Say text="c"/></Inverter><Say text="never"/></IfThenElse>
      </Inverter>
      <Inverter><TryCatch><Miss text="d"/><Say text="never"/><Say text="e"/></TryCatch></Inverter>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Watchful">
    <WhileDoElse><IsAlarmed/><Work text="flee"/><Work text="rest" seconds="9"/></WhileDoElse>
  </BehaviorTree>
  <BehaviorTree ID="Switching">
    <Sensing danger="{danger}" setting="{setting}">
      <Switch2 variable="{setting}" case_1="1" case_2="2.0">
        <Work text="one" seconds="9"/><Miss text="two"/><Work text="other" seconds="9"/>
      </Switch2>
    </Sensing>
  </BehaviorTree>
  <BehaviorTree ID="Looping">
    <Sequence>
      <LoopInt queue="3;1;2" value="{item}"><Note value="{item}"/></LoopInt>
      <KeepRunningUntilFailure><ScriptCondition code="item += 1; item &lt; 5"/></KeepRunningUntilFailure>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="OnlyOnce">
    <Repeat num_cycles="2">
      <Sequence>
        <Fallback><RunOnce><Say text="first"/></RunOnce><Say text="later"/></Fallback>
        <Inverter><RunOnce then_skip="false"><Miss text="missed"/></RunOnce></Inverter>
      </Sequence>
    </Repeat>
  </BehaviorTree>
</root>
