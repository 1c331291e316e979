<cantrip>
  <use module="std"/>
  <fn name="weather" extern="true" returns="num"/>
  <action name="walk" extern="true"><parameter name="pace" type="num"/></action>

  <test name="stand-ins in XML">
    <var name="walked" value="0"/>
    <!-- It clears up after the walk. -->
    <fn name="weather" returns="num" value="5 - walked"/>
    <action name="walk">
      <parameter name="pace" type="num"/>
      <wait for="1s"/>
      <set target="walked" op="+=" value="pace"/>
    </action>
    <walk pace="2"/>
    <expect that="weather() == 3 and now == 1s"/>
  </test>
</cantrip>
