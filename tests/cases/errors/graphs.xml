<!-- Graphs in XML that are written wrongly. An error of a wire is at that wire. -->
<cantrip>
  <use module="std"/>
  <event name="lever" extern="true"><parameter name="strength" type="num"/></event>
  <graph name="door">
    <node name="pulled" value="on(lever)"/>
    <node name="pause" value="delay()"/>
    <node name="bare"/>
    <!-- error: 6: a node is written `node name = call(...)` -->
    <!-- hint: a block after that holds only what an editor keeps, such as `{ at: 120, 40 }` -->
    <wire from="pulled" to="pause"/>
    <wire from="pulled.strength" to="pause.length"/>
    <!-- error: 6: expected a time, but this is a num -->
    <!-- hint: multiply it by a time, as in `n * 1s` -->
    <wire from="pause" to="puled"/>
    <!-- error: 28: this graph has no node `puled` -->
    <!-- hint: did you mean `pulled`? -->
  </graph>
  <machine name="stance">
    <state name="idle">
      <on event="lever" goto="idel"/>
      <!-- error: 31: `stance` has no state `idel` -->
      <!-- hint: did you mean `idle`? -->
      <transition when="now > 1s" goto="idle"><wait for="1s"/></transition>
      <!-- error: 48: a transition cannot wait -->
    </state>
  </machine>
  <behavior name="misspelt"><paralel><wait for="1s"/></paralel></behavior>
  <!-- error: 30: `paralel` does not start a declaration or a statement -->
  <!-- hint: did you mean `parallel`? -->
</cantrip>
