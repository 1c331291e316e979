<?xml version="1.0" encoding="UTF-8"?>
<!-- Points, and the server's part, in XML. -->
<cantrip>
  <use module="std"/>
  <unit name="knight" skills="combo"/>
  <skill name="combo">
    <timeline>
      <at time="10f" hold="true"><decision_point name="second blow"/></at>
      <at time="20f" hold="true"><loop_point/></at>
    </timeline>
  </skill>
  <test name="a follower holds at each until it is told">
    <let name="hero" value="spawn(knight)"/>
    <follow_server unit="hero" skill="combo" started="-1s"/>
    <expect that="playhead(casts(hero)[0]) == 10f"/>
    <pass_decision unit="hero" skill="combo" started="-1s" serial="1" verdict="jump" to="18f"/>
    <expect that="playhead(casts(hero)[0]) == 20f"/>
  </test>
</cantrip>
