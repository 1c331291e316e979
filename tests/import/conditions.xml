<root BTCPP_format="4">
  <BehaviorTree ID="Skips">
    <Sequence>
      <Miss text="never" _skipIf="true"/>
      <Fallback>
        <Say text="never" _skipIf="true"/>
        <Sequence><Say text="never" _skipIf="1"/><Say text="never" _while="false"/></Sequence>
        <Inverter><Miss text="never" _skipIf="true"/></Inverter>
        <ForceSuccess><Say text="never" _skipIf="true"/></ForceSuccess>
        <SubTree ID="Absent"/>
        <Say text="a"/>
      </Fallback>
      <Fallback><Say text="never" _skipIf="true"/></Fallback>
      <Inverter><Say text="never" _skipIf="true"/></Inverter>
      <Repeat num_cycles="-1"><Say text="never" _skipIf="true"/></Repeat>
      <SubTree ID="Absent"/>
      <Precondition if="false" else="SKIPPED"><Say text="never"/></Precondition>
      <Precondition if="false" else="SUCCESS"><Say text="never"/></Precondition>
      <Inverter><Precondition if="false"><Say text="never"/></Precondition></Inverter>
      <Precondition if="true"><Say text="b"/></Precondition>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Absent"><Say text="never" _skipIf="true"/></BehaviorTree>
  <BehaviorTree ID="Watched">
    <Sensing danger="{danger}" setting="{setting}">
      <Sequence>
        <Work text="a" seconds="9" _while="!danger" _onHalted="count += 1" _post="count += 10"/>
        <Fallback><Work text="b" seconds="9" _while="setting == 0"/><Note value="{count}"/></Fallback>
      </Sequence>
    </Sensing>
  </BehaviorTree>
  <BehaviorTree ID="SkipOnlyAtStart">
    <Sensing danger="{danger}" setting="{setting}">
      <ReactiveSequence><AlwaysSuccess/><Work text="a" seconds="2" _skipIf="danger"/></ReactiveSequence>
    </Sensing>
  </BehaviorTree>
  <BehaviorTree ID="Afterwards">
    <Sequence>
      <Say text="a" _onSuccess="n := 1" _onFailure="n := 9" _post="n = n * 10 + 2" _onHalted="n = 0"/>
      <Inverter><Miss text="b" _onFailure="n = n * 10 + 3" _onHalted="n = 0"/></Inverter>
      <Miss text="never" _successIf="true" _skipIf="true" _onSuccess="n = n * 10 + 4"/>
      <Inverter><Say text="never" _failureIf="true" _successIf="true" _post="n = n * 10 + 5"/></Inverter>
      <Sequence _post="n = 0"><Say text="never" _skipIf="true"/></Sequence>
      <Note value="{n}"/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Scripts">
    <Sequence>
      <Script code="a := 2 + 3 * 4; b := (a - 4) / 2 - (1 - 2); big := 1 < b <= 6 && !(a == 3); word := 'x'"/>
      <Script code="c := big ? 0x10 : -1; d := (12 & 10) + (12 | 3) * 100 + (5 ^ 1) * 10000; e := ~5 & -3; f := big + 1"/>
      <Note value="{b}"/><Note value="{c}"/><Note value="{d}"/><Note value="{e}"/><Note value="{f}"/>
      <ScriptCondition code="word == 'x' && a && word != ''"/>
      <SetBlackboard output_key="a" value="7"/>
      <ScriptCondition code="a == 7"/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Updates">
    <Repeat num_cycles="2">
      <Sequence>
        <Script code="x := 4"/>
        <SkipUnlessUpdated entry="x"><Say text="changed"/></SkipUnlessUpdated>
      </Sequence>
    </Repeat>
  </BehaviorTree>
</root>
