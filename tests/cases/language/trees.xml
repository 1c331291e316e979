<!-- Behaviour trees in XML. -->
<cantrip>
  <use module="std"/>
  <var name="trail" type="string[32]"/>
  <var name="danger" value="false"/>
  <var name="count" value="0"/>
  <fn name="mark"><parameter name="text" type="string"/><push list="trail" item="{text}"/></fn>
  <unit name="body" skills="chant"/>
  <skill name="chant"><wait for="1s"/><commit/></skill>

  <action name="busy_with">
    <parameter name="name" type="string"/>
    <mark text="{name}"/>
    <on event="exit"><mark text="closed"/></on>
    <wait for="forever"/>
  </action>
  <action name="attempt">
    <parameter name="good" type="num"/>
    <set target="count" op="+=" value="1"/>
    <check that="count >= good"/>
  </action>
  <condition name="in_danger" value="danger"/>
  <condition name="has_tried"><parameter name="times" type="num"/><return value="count >= times"/></condition>

  <behavior name="guard">
    <selector reactive="true">
      <sequence><in_danger/><busy_with name="flee"/></sequence>
      <busy_with name="patrol"/>
    </selector>
  </behavior>

  <test name="a pre-empted branch is closed once">
    <attach unit="spawn(body)" part="guard"/>
    <wait for="1s"/>
    <set target="danger" value="true"/>
    <wait for="1f"/>
    <expect that='trail == ["patrol", "closed", "flee"]'/>
  </test>

  <test name="a reactive sequence">
    <branch><wait for="1s"/><set target="danger" value="true"/></branch>
    <invert><sequence reactive="true"><check that="not danger"/><busy_with name="work"/></sequence></invert>
    <expect that='trail == ["work", "closed"]'/>
  </test>

  <test name="decorators">
    <retry times="5"><attempt good="3"/></retry>
    <has_tried times="3"/>
    <repeat times="2"><force_success><attempt good="99"/></force_success></repeat>
    <invert><timeout limit="2s"><wait for="5s"/></timeout></invert>
    <expect that="count == 5 and now == 2s"/>
  </test>

  <behavior name="taunter" interval="0.5s">
    <selector>
      <once><mark text="hello"/></once>
      <cooldown length="1s"><set target="count" op="+=" value="1"/></cooldown>
    </selector>
  </behavior>

  <test name="once, cooldown and an interval">
    <attach unit="world" part="taunter"/>
    <wait for="2.5s"/>
    <expect that='trail == ["hello"] and count == 3'/>
  </test>

  <test name="parallel with a policy, and over a list">
    <parallel successes="2"><wait for="1s"/><wait for="2s"/><busy_with name="late"/></parallel>
    <expect that='now == 2s and trail == ["late", "closed"]'/>
    <parallel for="seconds" in="[3, 1]"><wait for="seconds * 1s"/></parallel>
    <race for="seconds" in="2..5"><wait for="seconds * 1s"/></race>
    <expect that="now == 7s"/>
  </test>

  <behavior name="needs">
    <utility inertia="0.2">
      <busy_with name="eat" weight="ramp(count, 0, 100)"/>
      <busy_with name="idle" weight="0.5"/>
      <busy_with name="hide" weight="2" when="danger"/>
    </utility>
  </behavior>

  <test name="utility">
    <attach unit="world" part="needs"/>
    <wait for="1s"/>
    <set target="count" value="65"/>
    <wait for="1s"/>
    <expect that='trail == ["idle"]'/>
    <set target="count" value="75"/>
    <wait for="1s"/>
    <expect that='trail == ["idle", "closed", "eat"]'/>
  </test>

  <control name="in_turn">
    <keep name="next" value="0"/>
    <let name="own" value="next"/>
    <set target="next" value="mod(next + 1, child_count)"/>
    <child index="own"/>
  </control>
  <decorator name="twice"><repeat times="2"><child/></repeat></decorator>

  <test name="a game's own controls">
    <twice><twice><in_turn><mark text="a"/><mark text="b"/><mark text="c"/></in_turn></twice></twice>
    <expect that='trail == ["a", "b", "c", "a"]'/>
  </test>

  <behavior name="measure">
    <parameter name="took" type="time" var="true"/>
    <wait for="2s"/>
    <set target="took" value="now"/>
  </behavior>

  <test name="a subtree writes to the variable that it is given">
    <var name="spent" value="0s"/>
    <measure took="spent"/>
    <expect that="spent == 2s"/>
  </test>

  <behavior name="mage"><perform skill="chant"/><mark text="chanted"/></behavior>

  <test name="a tree casts">
    <attach unit="spawn(body)" part="mage"/>
    <wait for="1.5s"/>
    <expect that='trail == ["chanted"]'/>
  </test>
</cantrip>
