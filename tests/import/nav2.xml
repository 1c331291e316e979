<root BTCPP_format="4">
  <BehaviorTree ID="Pipeline">
    <PipelineSequence>
      <RateController hz="1"><Say text="plan"/></RateController>
      <Inverter><IsAlarmed/></Inverter>
      <Work text="follow" seconds="2.5"/>
    </PipelineSequence>
  </BehaviorTree>
  <BehaviorTree ID="SlowStage">
    <PipelineSequence><Work text="plan"/><Work text="follow" seconds="0.5"/></PipelineSequence>
  </BehaviorTree>
  <BehaviorTree ID="Recover">
    <RecoveryNode number_of_retries="5">
      <Miss text="try"/>
      <RoundRobin><Say text="a"/><Miss text="b"/><Say text="c"/><Say text="d"/></RoundRobin>
    </RecoveryNode>
  </BehaviorTree>
  <BehaviorTree ID="Wrap">
    <RecoveryNode number_of_retries="3">
      <Miss text="try"/>
      <RoundRobin wrap_around="true"><Say text="a"/><Say text="b"/></RoundRobin>
    </RecoveryNode>
  </BehaviorTree>
</root>
