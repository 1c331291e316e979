<!-- Rigs, holds, bound tracks, boxes, projectiles, fields and `whenever`, in XML. -->
<cantrip>
  <use module="std"/>

  <rig name="arm">
    <node name="Shoulder" position="vec(0, 1, 0)">
      <node name="Right Hand" position="vec(0, 0, 2)"/>
    </node>
  </rig>
  <motion name="swing" for="arm" frame_rate="60">
    <track name="Shoulder">
      <at time="0f"><key rotation="angles(0)"/></at>
      <at time="20f"><key rotation="angles(90)"/></at>
    </track>
  </motion>

  <unit name="dummy" speed="4">
    <whenever that="owner.hp &lt; 100"><modify attribute="max_mana" op="+=" value="5"/></whenever>
  </unit>
  <unit name="hero" rig="arm" skills="slash, toss, shoot, chill"/>
  <var name="ready" value="false"/>

  <skill name="slash">
    <timeline>
      <track name="body"><clip from="0f" to="10f"><animation name="swing"/></clip></track>
      <track name="hit">
        <clip from="0f" to="10f">
          <hitbox shape="sphere(0.1)" socket="Right Hand" group="blade">
            <on event="hit" as="foe"><damage target="foe" amount="30"/></on>
          </hitbox>
        </clip>
      </track>
      <track name="payload"><clip from="0f" to="10f"><hit_damage amount="5" group="blade"/></clip></track>
      <at time="2f" hold="true"><wait until="ready"/></at>
    </timeline>
  </skill>

  <test name="a held swing hits with its socket">
    <let name="me" value="spawn(hero, 1)"/>
    <let name="foe" value="spawn(dummy, 2, vec(2 * sin(45), 1, 2 * cos(45)))"/>
    <cast unit="me" skill="slash"/>
    <wait for="1s"/>
    <expect that='foe.hp == 100 and socket(me, "Right Hand") ~= vec(2 * sin(18), 1, 2 * cos(18))'/>
    <set target="ready" value="true"/>
    <wait for="1s"/>
    <expect that="foe.hp == 65 and foe.max_mana == 5"/>
  </test>

  <skill name="toss" target="enemy">
    <timeline speed="2" rounds="2">
      <track name="victim" on="target"><clip from="0f" to="4f"><slide by="vec(0, 1, 0)"/></clip></track>
    </timeline>
  </skill>

  <test name="a bound track, twice at double speed">
    <let name="foe" value="spawn(dummy, 2, vec(1))"/>
    <cast unit="spawn(hero, 1)" skill="toss"/>
    <wait for="4f"/>
    <expect that="foe.position == vec(1, 2, 0)"/>
  </test>

  <projectile name="bolt" speed="10" radius="0.5" range="20">
    <parameter name="power" type="num"/>
    <on event="hit" as="foe"><damage target="foe" amount="power"/></on>
  </projectile>
  <skill name="shoot" target="direction"><launch projectile="bolt(12)"/></skill>

  <test name="a projectile">
    <let name="foe" value="spawn(dummy, 2, vec(5))"/>
    <cast unit="spawn(hero, 1)" skill="shoot" along="vec(1)"/>
    <wait for="400ms"/>
    <expect that="foe.hp == 100"/>
    <wait for="100ms"/>
    <expect that="foe.hp == 88"/>
  </test>

  <field name="frost" shape="sphere(2)">
    <on event="enter" as="foe"><modify attribute="foe.speed" op="*=" value="0.5"/></on>
    <pulse time="0s"><for name="foe" in="inside"><damage target="foe" amount="1"/></for></pulse>
    <pulse time="500ms"><for name="foe" in="inside"><damage target="foe" amount="2"/></for></pulse>
  </field>
  <skill name="chill" target="point"><place field="frost"/></skill>

  <test name="a field">
    <let name="foe" value="spawn(dummy, 2, vec(5))"/>
    <cast unit="spawn(hero, 1)" skill="chill" at="vec(4)"/>
    <wait for="1f"/>
    <expect that="foe.hp == 99 and foe.speed == 2"/>
    <wait for="1s"/>
    <expect that="foe.hp == 97 and foe.speed == 4"/>
  </test>
</cantrip>
