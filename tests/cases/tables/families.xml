<cantrip>
  <use module="std"/>
  <unit name="dummy"/>
  <var name="heard" type="string"/>
  <fn name="hear">
    <parameter name="text" type="string"/>
    <set target="heard" value="{text}"/>
  </fn>

  <table of="buffs" from="data\curses.csv" duration="period * 4">
    <on event="apply"><hear text="amount"/></on>
    <every period="period">
      <damage target="owner" amount="amount * 2"/>
      <hear text="{words}"/>
    </every>
  </table>

  <test name="columns are found in expressions, and not in text">
    <let name="foe" value="spawn(dummy)"/>
    <apply target="foe" buff="hex"/>
    <expect that='heard == "amount" and find_buff(foe, hex).remaining == 2s'/>
    <wait for="500ms"/>
    <expect that='heard == "be gone" and foe.hp == 94'/>
  </test>
</cantrip>
