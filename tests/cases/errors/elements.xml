<?xml version="1.0" encoding="UTF-8"?>
<!-- Elements of the wrong shape. -->
<cantrip>
  <skil name="jab"/>
  <!-- error: 4: <skil> is not a declaration -->
  <!-- hint: did you mean `skill`? -->
  <skill/>
  <!-- error: 4: <skill> needs a `name` attribute -->
  <skill name="kick">
    <wait/>
    <!-- error: 6: <wait> needs a `for` attribute -->
    <wait for="1s" loop="true"/>
    <!-- error: 20: <wait> has no attribute `loop` -->
    <sequence loop="yes"><fail/></sequence>
    <!-- error: 21: `loop` cannot be "yes" -->
    <!-- hint: the choices are: false, true -->
    <commit><fail/></commit>
    <!-- error: 6: <commit> cannot hold other elements -->
    <check that="1 &lt; (2"/>
    <!-- error: 27: expected `)`, but found the end -->
    <set target="x" op="++" value="1"/>
    <!-- error: 25: `op` cannot be "++" -->
    <!-- hint: the choices are: =, +=, -=, *=, /= -->
  </skill>
</cantrip>
