<cantrip>
  <use module="std"/>
  <attribute name="points" value="4"/>
  <unit name="mage" learns="zap" loadout="blink" slots="2" talents="storm, spark" grants="robe"/>
  <skill name="blink"/>
  <skill name="zap" cooldown="4s">
    <param name="power" value="10"/>
    <damage target="caster" amount="power"/>
  </skill>

  <rune name="forked" for="zap">
    <modify attribute="power" op="+=" value="5 * rank"/>
    <on event="cast_committed"><heal target="owner" amount="1"/></on>
  </rune>
  <equipment name="robe" hidden="false">
    <modify attribute="skills.cooldown" op="*=" value="50%"/>
  </equipment>

  <talents name="storm" points="points" points_per_tier="2">
    <talent name="spark" start="true" links="fork"/>
    <talent name="fork" ranks="2" grants="forked"/>
    <talent name="gale" tier="1" cost="2" requires="fork(1), spark" excludes="calm">
      <modify attribute="speed" op="+=" value="3"/>
    </talent>
    <talent name="calm" requires_any="fork, spark"/>
  </talents>

  <test name="a loadout, a rune, equipment and a tree">
    <let name="hero" value="spawn(mage)"/>
    <expect that="take_talent(hero, gale) == tier_locked"/>
    <take_talent unit="hero" talent="fork"/>
    <take_talent unit="hero" talent="fork"/>
    <expect that="take_talent(hero, gale) == ok and take_talent(hero, calm) == excluded and hero.speed == 3"/>
    <set_slot unit="hero" slot="2" skill="zap"/>
    <set target="hero.hp" value="50"/>
    <cast unit="hero" skill="zap"/>
    <expect that="hero.hp == 31 and cooldown(hero, zap) == 2s and buffs(hero).count == 1"/>
  </test>
</cantrip>
