<?xml version="1.0" encoding="UTF-8"?>
<!-- Every kind of statement, as XML. -->
<cantrip>
  <use module="std"/>
  <var name="total" value="0"/>
  <unit name="dummy"/>
  <state name="marked"/>
  <buff name="mark"/>
  <event name="bell"><parameter name="who" type="unit"/><parameter name="hour" type="num"/></event>
  <event name="knock" asked="true"/>

  <fn name="sign" returns="num">
    <parameter name="x" type="num"/>
    <if that="x &lt; 0">
      <return value="-1"/>
      <else><return value="min(x, 1)"/></else>
    </if>
  </fn>

  <action name="add">
    <parameter name="amount" type="num"/>
    <wait for="1s"/>
    <fail when="amount == 0"/>
    <check that="amount > 0"/>
    <set target="total" op="+=" value="amount"/>
  </action>

  <test name="loops">
    <for name="i" in="0..9">
      <continue when="i == 1"/>
      <break when="i > 3"/>
      <set target="total" op="+=" value="i"/>
    </for>
    <while that="total &lt; 30"><set target="total" value="total * 2"/></while>
    <expect that="total == 40 and sign(-total) == -1 and sign(total) == 1"/>
  </test>

  <test name="control blocks">
    <selector><add amount="0"/><add amount="-1"/><add amount="1"/></selector>
    <parallel><add amount="10"/><add amount="100"/></parallel>
    <race><add amount="1000"/><wait for="1ms"/></race>
    <random><add amount="2" weight="5"/><add amount="3" weight="1" when="total == 0"/></random>
    <branch><add amount="4"/></branch>
    <wait until="total > 113"/>
    <expect that="total == 117"/>
  </test>

  <test name="events">
    <let name="a" value="spawn(dummy)"/>
    <on event="bell" as="b" from="a" priority="1" when="b.hour > 1"><set target="total" value="b.hour"/></on>
    <on event="knock"><refuse/></on>
    <branch><wait for="1s"/><emit notice="bell(a, 7)"/></branch>
    <wait event="bell" as="rung" until="rung.hour == 7"/>
    <expect that="total == 7 and rung.who == a and ask(knock()).refused"/>
  </test>

  <test name="scopes">
    <let name="a" type="unit" value="spawn(dummy)"/>
    <with hold="apply(a, mark), hold(a, marked)">
      <modify attribute="a.max_hp" op="increase" value="50%"/>
      <expect that="stacks(a, mark) == 1 and marked in a.states and a.max_hp == 150"/>
    </with>
    <expect that="stacks(a, mark) == 0 and a.max_hp == 100"/>
  </test>
</cantrip>
