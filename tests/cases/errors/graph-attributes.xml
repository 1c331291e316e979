<!-- The elements of graphs, without the attributes that they need. -->
<cantrip>
  <graph name="door"><wire from="start"/></graph>
  <!-- error: 23: <wire> needs a `to` attribute -->
  <machine name="stance">
    <state name="idle">
      <transition goto="idle"/>
      <!-- error: 8: <transition> needs a `when` attribute -->
      <transition when="true"/>
      <!-- error: 8: <transition> needs a `goto` attribute -->
      <goto/>
      <!-- error: 8: <goto> needs a `state` attribute -->
      <on event="lever" goto="1"/>
      <!-- error: 31: expected a name -->
    </state>
  </machine>
</cantrip>
