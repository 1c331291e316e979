<?xml version="1.0" encoding="UTF-8"?>
<!-- A bare less-than sign is the usual way to break XML. -->
<cantrip>
  <test name="less"><expect that="1 < 2"/></test>
  <!-- error: 37: this is not well-formed XML: Unescaped '<' not allowed in attributes values -->
  <!-- hint: write `&lt;` for `<` in an attribute -->
</cantrip>
