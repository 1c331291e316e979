<?xml version="1.0" encoding="UTF-8"?>
<!-- The ogre is slow and unpredictable, and once badly hurt he cannot be held. -->
<cantrip>
  <use module="std"/>

  <unit name="ogre" max_hp="900" attack="60" armor="50" skills="club, temper"/>

  <timeline name="smash">
    <parameter name="anim" type="string"/>
    <parameter name="power" type="num"/>
    <track name="body">
      <clip from="0s" to="540ms"><animation name="wind_up"/></clip>
      <clip from="540ms" to="1s"><animation name="{anim}"/></clip>
    </track>
    <track name="combat">
      <at time="700ms"><damage target="target" amount="caster.attack * power" tags="physical"/></at>
    </track>
  </timeline>

  <skill name="club" target="enemy" range="3" cooldown="2s">
    <random>
      <smash anim="sweep" power="1" weight="3"/>
      <sequence weight="1">
        <smash anim="slam" power="2"/>
        <apply target="target" buff="stun"/>
      </sequence>
    </random>
  </skill>

  <skill name="temper">
    <passive>
      <wait event="took_damage" as="hit" until="hit.left &lt; owner.max_hp * 30%"/>
      <apply target="owner" buff="enraged"/>
    </passive>
  </skill>

  <buff name="enraged" duration="10s" states="unstoppable">
    <modify attribute="attack" op="increase" value="50%"/>
  </buff>

  <test name="the club either sweeps, or slams and stuns">
    <let name="brute" value="spawn(ogre, team: 1)"/>
    <let name="foe" value="spawn(dummy, team: 2)"/>
    <cast unit="brute" skill="club"/>
    <wait for="1s"/>
    <expect that="foe.hp == choose(stunned in foe.states, 880, 940)"/>
  </test>

  <test name="badly hurt, the ogre shakes off a stun and takes no other">
    <let name="brute" value="spawn(ogre)"/>
    <apply target="brute" buff="stun"/>
    <damage target="brute" amount="700"/>
    <expect that="not stunned in brute.states"/>
    <expect that="not apply(brute, stun)"/>
    <expect that="brute.attack == 90"/>
  </test>
</cantrip>
