<?xml version="1.0" encoding="UTF-8"?>
<!-- Every kind of declaration, as XML. -->
<cantrip frame_rate="60">
  <use module="std"/>
  <const name="base" value="10"/>
  <var name="seen" type="string[8]"/>
  <tag name="fire"/>
  <tag name="magic"/>
  <lane name="items"/>
  <cooldown_group name="potions"/>
  <enum name="element" members="flame, frost"/>
  <record name="blow">
    <parameter name="power" type="num"/>
    <parameter name="kind" type="element" default="frost"/>
  </record>
  <attribute name="armor" value="base" min="0"/>
  <pool name="rage" max="armor * 2"/>
  <state name="control"/>
  <state name="stunned" is="control" blocks="skills, movement"/>
  <state name="immune"/>
  <relations>
    <relation subject="immune" verb="rejects" objects="control"/>
  </relations>
  <event name="price" log="">
    <parameter name="buyer" type="unit"/>
    <parameter name="gold" type="num" var="true"/>
  </event>
  <fn name="twice" returns="num" value="x * 2"><parameter name="x" type="num"/></fn>
  <fn name="note">
    <parameter name="what" type="string" default="nothing"/>
    <push list="seen" item="{what}"/>
  </fn>
  <action name="walk" extern="true"><parameter name="to" type="vec"/></action>
  <clip name="glow" body="true">
    <parameter name="colour" type="string"/>
    <on event="enter"><note what="{colour}"/></on>
  </clip>

  <buff name="stun" duration="30f" states="stunned"/>
  <buff name="ward" states="immune" tags="fire, magic"/>
  <buff name="burn" duration="2s" max_stacks="2">
    <parameter name="power" type="num"/>
    <modify attribute="armor" op="-=" value="stacks"/>
    <every period="1s" first="0s"><damage target="owner" amount="power" tags="fire, magic"/></every>
  </buff>

  <unit name="hero" armor="20" skills="potion">
    <var name="gold" value="3"/>
  </unit>
  <skill name="potion" lane="items" cooldown="1s" cooldown_group="potions">
    <cost pool="rage" amount="price"/>
    <param name="price" value="levels(5, 6)"/>
    <keep name="uses" value="0"/>
    <passive><modify attribute="speed" op="+=" value="uses" live="true"/></passive>
    <set target="uses" op="+=" value="1"/>
    <timeline frame_rate="10">
      <track name="look" persist="true">
        <clip from="0f" to="5f"><glow colour="red"><on event="exit"><note/></on></glow></clip>
      </track>
      <at time="1f"><commit/></at>
      <at time="2f"><note what="a"/><note what="b"/></at>
    </timeline>
  </skill>

  <test name="values">
    <expect that="twice(base) == 20 and blow(1).kind == frost and 60f == 1s"/>
  </test>

  <test name="buffs and states">
    <let name="a" value="spawn(hero)"/>
    <apply target="a" buff="burn(4)" stacks="2"/>
    <apply target="a" buff="ward"/>
    <expect that="not apply(a, stun) and a.armor == 18 and a.gold == 3"/>
    <wait for="2s"/>
    <expect that="a.hp == 88 and ward.tags == [fire, magic]"/>
  </test>

  <test name="a skill">
    <let name="a" value="spawn(hero)"/>
    <cast unit="a" skill="potion"/>
    <wait for="100ms"/>
    <expect that="a.rage == 35 and a.speed == 1 and not busy(a)"/>
    <wait for="400ms"/>
    <expect that='seen == ["red", "a", "b", "nothing"]'/>
  </test>
</cantrip>
