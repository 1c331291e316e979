<?xml version="1.0" encoding="UTF-8"?>
<!-- An error points into its attribute, past entities, wide characters and line breaks. -->
<cantrip>
  <use module="std"/>
  <skill name="火球" target="enemey" cooldwn="1s">
  <!-- error: 28: `target` cannot be `enemey` -->
  <!-- hint: did you mean `enemy`? -->
  <!-- error: 36: a skill has no property `cooldwn` -->
  <!-- hint: did you mean `cooldown`? -->
    <wait for="3"/>
    <!-- error: 16: expected a time, but this is a num -->
    <!-- hint: did you mean `3s`? Frames are `3f`, and milliseconds `3ms` -->
    <check that="1 &lt; 2 and 3 &gt; traget.hp"/>
    <!-- error: 38: there is nothing named `traget` -->
    <!-- hint: did you mean `target`? -->
    <damage target="target" amout="5"/>
    <!-- error: 29: `damage` has no parameter `amout` -->
    <!-- hint: did you mean `amount`? -->
    <heal target="caster"
          amount="1 +
                  powr"/>
                  <!-- error: 19: there is nothing named `powr` -->
    <animaton name="x"/>
    <!-- error: 6: `animaton` is not declared as something to call -->
    <!-- hint: did you mean `animation`? -->
  </skill>
  <timeline name="slash">
    <parameter name="anim" type="string"/>
    <clip from="0f" to="9f"><animation name="anim"/></clip>
    <!-- warning: 46: this is the text "anim", not the variable -->
    <!-- hint: write `{anim}` for the variable, or `{"anim"}` for the text -->
  </timeline>
</cantrip>
