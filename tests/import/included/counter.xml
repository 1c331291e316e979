<root BTCPP_format="4">
  <BehaviorTree ID="Count">
    <Sequence><Script code="total += step; _own += 1; @calls += 1"/><Note value="{total}"/></Sequence>
  </BehaviorTree>
  <TreeNodesModel>
    <SubTree ID="Count"><inout_port name="total" default="100"/><input_port name="step" default="1"/></SubTree>
  </TreeNodesModel>
</root>
