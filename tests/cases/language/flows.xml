<!-- Flow graphs and dialogue in XML. -->
<cantrip>
  <use module="std"/>
  <event name="lever" extern="true"><parameter name="strength" type="num"/></event>
  <event name="key_turned" extern="true"/>
  <var name="trail" type="num[32]"/>
  <fn name="mark"><parameter name="value" type="num"/><push list="trail" item="value"/></fn>
  <fn name="double" returns="num" value="value * 2"><parameter name="value" type="num"/></fn>

  <graph name="door">
    <node name="pulled" value="on(lever)" at="120, 40" colour="dark red"/>
    <node name="turned" value="on(key_turned)"/>
    <node name="bar" value="gate(closed: true)"/>
    <node name="pause" value="delay(2s)"/>
    <node name="twice" value="double()"/>
    <node name="note" value="mark"/>
    <wire from="turned" to="bar.toggle"/>
    <wire from="pulled.then" to="bar"/>
    <wire from="bar" to="pause"/>
    <wire from="pause.done" to="note"/>
    <wire from="pulled.strength" to="twice.value"/>
    <wire from="twice" to="note.value"/>
  </graph>

  <test name="events, gates and data">
    <emit notice="lever(9)"/>
    <emit notice="key_turned()"/>
    <emit notice="lever(1)"/>
    <wait for="1s"/>
    <emit notice="lever(5)"/>
    <wait for="1.5s"/>
    <expect that="trail == [2]"/>
    <wait for="1s"/>
    <expect that="trail == [2, 10]"/>
  </test>

  <graph name="rounds">
    <parameter name="times" type="num"/>
    <var name="sum" value="0"/>
    <node name="each_time" value="loop()"/>
    <node name="odd" value="branch(mod(each_time.index, 2) == 1)"/>
    <node name="add" value="set(sum, sum + each_time.index)"/>
    <node name="note" value="mark(sum)"/>
    <node name="over" value="finish(false)"/>
    <wire from="times" to="each_time.times"/>
    <wire from="start" to="each_time"/>
    <wire from="each_time.each" to="odd"/>
    <wire from="odd.then" to="add"/>
    <wire from="each_time.done" to="note"/>
    <wire from="note" to="over"/>
  </graph>

  <test name="loops, branches, variables and an outcome">
    <invert><rounds times="4"/></invert>
    <expect that="trail == [4]"/>
  </test>

  <var name="gold" value="7"/>
  <dialogue name="toll">
    <say text="Halt."/>
    <choice>
      <option text="Pay" when="gold >= 5"><set target="gold" op="-=" value="5"/></option>
      <option text="Bow"/>
      <option text="Leave"><mark value="0"/></option>
    </choice>
  </dialogue>

  <test name="guarded choices">
    <attach unit="world" part="toll"/>
    <for name="answer" in='["", "Pay"]'><emit notice="answered(world, answer)"/></for>
    <enable unit="world" part="toll"/>
    <for name="answer" in='["", "Pay", "Leave"]'><emit notice="answered(world, answer)"/></for>
    <expect that="gold == 2 and trail == [0]"/>
  </test>

  <test name="an option may have nothing in it">
    <attach unit="world" part="toll"/>
    <for name="answer" in='["", "Bow"]'><emit notice="answered(world, answer)"/></for>
    <expect that="not part_of(world, toll).enabled"/>
  </test>
</cantrip>
