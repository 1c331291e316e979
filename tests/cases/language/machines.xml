<!-- State machines in XML. -->
<cantrip>
  <use module="std"/>
  <event name="jump" extern="true"><parameter name="unit" type="unit"/></event>
  <event name="land" extern="true"><parameter name="unit" type="unit"/><parameter name="speed" type="num"/></event>
  <var name="trail" type="string[32]"/>
  <fn name="mark"><parameter name="text" type="string"/><push list="trail" item="{text}"/></fn>
  <unit name="body"/>

  <machine name="stance">
    <var name="jumps" value="0"/>
    <state name="idle">
      <on event="enter"><mark text="+idle"/></on>
      <on event="exit"><mark text="-idle"/></on>
      <on event="jump" goto="airborne"/>
    </state>
    <state name="airborne" reenter="true">
      <on event="enter"><set target="jumps" op="+=" value="1"/></on>
      <on event="land" as="fall" when="fall.speed &lt; 10" goto="idle"><mark text="soft"/></on>
    </state>
    <state name="dead"/>
    <any><on event="died" goto="dead"/></any>
  </machine>

  <test name="events, guards and global transitions">
    <let name="hero" value="spawn(body)"/>
    <attach unit="hero" part="stance"/>
    <wait for="0s"/>
    <emit notice="jump(hero)"/>
    <emit notice="land(hero, 20)"/>
    <expect that="stance.airborne in hero.states"/>
    <emit notice="land(hero, 5)"/>
    <kill target="hero"/>
    <expect that='trail == ["+idle", "-idle", "soft", "+idle", "-idle"]'/>
    <expect that="part_of(hero, stance).jumps == 1 and stance.dead in hero.states"/>
  </test>

  <machine name="fight">
    <state name="calm"><transition when="owner.hp &lt; 50" goto="angry"><mark text="hurt"/></transition></state>
    <state name="angry">
      <state name="roar">
        <clip from="0s" to="1s"><animation name="roar"/></clip>
        <at time="0.5s"><release/></at>
        <at time="0.8s"><mark text="tail"/></at>
        <on event="done" goto="swing"/>
      </state>
      <state name="swing">
        <mark text="swing"/>
        <wait for="1s"/>
        <goto state="calm" when="owner.hp >= 50"/>
        <goto state="tired"/>
      </state>
      <state name="tired" final="true"><fail/></state>
      <on event="failure" goto="gone"/>
    </state>
    <state name="gone" final="true"/>
  </machine>

  <test name="conditions, nesting, timelines and final states">
    <let name="boss" value="spawn(body)"/>
    <attach unit="boss" part="fight"/>
    <wait for="1s"/>
    <damage target="boss" amount="60"/>
    <wait for="1f"/>
    <expect that="fight.angry in boss.states and fight.roar in boss.states"/>
    <wait for="1.5s"/>
    <expect that='trail == ["hurt", "swing", "tail"] and not part_of(boss, fight).enabled'/>
  </test>
</cantrip>
