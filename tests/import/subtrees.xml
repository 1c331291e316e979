<root BTCPP_format="4" main_tree_to_execute="Main">
  <include path="included/counter.xml"/>
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="step := 5"/>
      <SubTree ID="Count" total="{mine}" step="2"/>
      <SubTree ID="Count" step="{=}"/>
      <SubTree ID="Middle" _autoremap="true"/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Middle"><SubTree ID="Count" _autoremap="true"/></BehaviorTree>
</root>
