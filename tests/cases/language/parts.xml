<!-- Triggers, parts and families in XML. -->
<cantrip>
  <use module="std"/>
  <event name="bell_rung" extern="true"><parameter name="number" type="num"/></event>
  <var name="trail" type="num[32]"/>
  <action name="toll">
    <parameter name="number" type="num"/>
    <push list="trail" item="number"/>
    <wait for="1s"/>
    <push list="trail" item="-number"/>
  </action>
  <action name="ring_thrice">
    <for name="number" in="1..4"><emit notice="bell_rung(number)"/><wait for="0.25s"/></for>
    <wait for="5s"/>
  </action>

  <trigger name="deaf" world="false">
    <on event="bell_rung" as="ring" again="ignore"><toll number="ring.number"/></on>
  </trigger>
  <trigger name="eager" world="false">
    <on event="bell_rung" as="ring" again="restart"><toll number="ring.number"/></on>
  </trigger>
  <trigger name="patient" world="false" again="queue">
    <on event="bell_rung" as="ring"><toll number="ring.number"/></on>
  </trigger>
  <trigger name="tally">
    <var name="rings" value="0"/>
    <on event="bell_rung" as="ring" when="ring.number > 1"><set target="rings" op="+=" value="1"/></on>
  </trigger>

  <test name="ignore"><attach unit="world" part="deaf"/><ring_thrice/><expect that="trail == [1, -1]"/></test>
  <test name="restart"><attach unit="world" part="eager"/><ring_thrice/><expect that="trail == [1, 2, 3, -3]"/></test>
  <test name="queue">
    <attach unit="world" part="patient"/>
    <ring_thrice/>
    <expect that="trail == [1, -1, 2, -2, 3, -3]"/>
  </test>
  <test name="the world's own"><ring_thrice/><expect that="part_of(world, tally).rings == 2"/></test>

  <attribute name="armour" value="0"/>
  <skill name="bash"><wait for="1s"/></skill>
  <part name="plated" skills="bash">
    <parameter name="plates" type="num" default="2"/>
    <modify attribute="armour" op="+=" value="10 * plates"/>
  </part>
  <part name="badge"/>
  <unit name="knight" parts="plated(3), badge"/>

  <test name="parts and children">
    <let name="hero" value="spawn(knight)"/>
    <expect that="hero.armour == 30 and level(hero, bash) == 1 and part_of(hero, badge).enabled"/>
    <disable unit="hero" part="plated"/>
    <expect that="hero.armour == 0 and level(hero, bash) == 0"/>
    <detach unit="hero" part="plated"/>
    <attach unit="hero" part="plated(1)"/>
    <expect that="hero.armour == 10"/>
    <let name="page" value="spawn(knight)"/>
    <set target="page.parent" value="hero"/>
    <despawn unit="hero"/>
    <expect that="not page.alive"/>
  </test>
</cantrip>
