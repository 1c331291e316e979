#!/usr/bin/env bash
# Tests `cantrip import`. Each tests/import/NAME.xml is imported and then played by NAME.skill; the rest is here.
. tests/common.sh
root=$PWD
definitions=("$root/tests/import/leaves.skill" "$root/graphs/trees/nav2.skill")

plays() {
    cantrip import "$1" "${definitions[@]}" -o "$work/tree.skill" &&
        cantrip test "$work/tree.skill" "${definitions[@]}" "${1%.xml}.skill"
}

for tree in tests/import/*.xml; do verdict "$tree" plays "$tree"; done
cd "$work" || exit 1

# The nodes are on line 2.
tree() { printf '<root BTCPP_format="4"><BehaviorTree ID="Main">\n%s\n</BehaviorTree>%s</root>\n' "$1" "${2:-}" >in.xml; }
times_over() { for ((i = 0; i < $1; i++)); do printf '%s' "$2"; done; }

# refuses STATUS MESSAGE ARGUMENT...: and leaves the old output whole.
refuses() {
    local wanted=$1 message=$2 status=0
    shift 2
    echo old >out.skill
    timeout 20 cantrip import "$@" 2>err || status=$?
    cat err
    [ $status = "$wanted" ] && grep -q -- "$message" err && [ "$(cat out.skill)" = old ]
}

# bad NODES MESSAGE [AFTER THE TREE]
bad() {
    tree "$1" "${3:-}"
    verdict "refuses ${1:0:80}" refuses 1 "^in.xml:[23]:[0-9]*: error: .*$2" in.xml "${definitions[@]}" -o out.skill
}

# gives TEXT...: in.xml is imported, the output passes the check, and it or the warnings have each text.
gives() {
    local text
    cantrip import in.xml -o out.skill 2>err && cantrip check out.skill
    local status=$?
    cat out.skill err
    for text; do grep -qF -- "$text" out.skill err || { echo "lacks: $text" && status=1; }; done
    return $status
}

bad '<Shuffle><A/><B/></Shuffle>' 'unknown control .Shuffle.'
bad '<Decorator ID="Twice"><A/></Decorator>' 'unknown decorator .Twice.'
bad '<Inverter><A/><B/></Inverter>' 'takes 1 child, and has 2'
bad '<Sequence/>' 'at least 1 child'
bad '<Repeat cycles="2"><A/></Repeat>' 'no port .cycles.'
bad '<Repeat num_cycles=""><A/></Repeat>' 'needs a value'
bad '<Sleep msec="soon"/>' 'expected a number'
bad '<Parallel success_count="3"><A/></Parallel>' 'more than the 1 children'
bad '<RunOnce then_skip="{skips}"><A/></RunOnce>' 'cannot be carried over'
bad '<TryCatch catch_on_halt="true"><A/><B/></TryCatch>' 'cannot be carried over'
bad '<Action/>' 'has no .ID.'
bad '<Say text="a" volume="2"/>' 'no parameter .volume.'
bad '<Say/>' 'needs a value for .text.'
bad '<RateController><A/><B/></RateController>' 'has 2 children'
bad '<SubTree ID="Nowhere"/>' 'no tree .Nowhere.'
bad '<SubTree ID="Other"/>' 'used inside itself' '<BehaviorTree ID="Other"><SubTree ID="Main"/></BehaviorTree>'
bad '<A/>' 'in a circle' '<include path="in.xml"/>'
bad '<A/>' 'cannot read absent.xml' '<include path="absent.xml"/>'
bad '<A/>' 'not a plain file' '<include path="."/>'
bad '<A/>' 'ROS package' '<include ros_pkg="robot" path="a.xml"/>'
bad '<A _skipIf="x = 1"/>' 'assignment'
bad '<Script code="x := (1"/>' 'expected .).'
bad "<Script code=\"x := 'a\"/>" 'no closing quote'
bad "<Script code=\"x := $(times_over 500 '(')\"/>" 'nested too deeply'
bad "<Script code=\"x := $(times_over 3000 '1+')1\"/>" 'too long'
bad "$(times_over 500 '<Inverter>')" 'nested too deeply'
bad '<Sequence><A/>' 'not well-formed'

: >in.xml
verdict "refuses an empty file" refuses 1 'no <root>' in.xml -o out.skill
echo '<cantrip/>' >in.xml
verdict "refuses other XML" refuses 1 'starts with <root>' in.xml -o out.skill
echo '<!DOCTYPE root [<!ENTITY a "b">]><root/>' >in.xml
verdict "refuses a DOCTYPE" refuses 1 'DOCTYPE' in.xml -o out.skill
tree '<A/>'
echo 'action a { wait 3 }' >broken.skill
verdict "refuses broken definitions" refuses 1 'broken.skill:1' in.xml broken.skill -o out.skill
verdict "needs an output" refuses 2 '-o OUT.skill' in.xml
verdict "does not write over an input" refuses 2 'both an input and the output' in.xml out.skill -o out.skill
verdict "does not write over the XML" refuses 2 'must end in .skill' in.xml -o in.xml

tree '<Sequence><Aim at="{foe}" speed="2"/><Condition ID="SeesFoe"/><Hit foe="{foe}" _skipIf="mood == CALM"/></Sequence>' \
    '<TreeNodesModel><Action ID="Aim"><output_port name="at" type="int">Whom</output_port></Action>
     <Action ID="Hit"><input_port name="foe"/><input_port name="hard" type="bool" default="true"/></Action></TreeNodesModel>'
verdict "leaves become extern" gives 'extern action aim(speed: num = 0)' 'extern condition sees_foe' '/// Whom' \
    'at = aim_at(at)' 'run_aim(at: foe, speed: 2)' 'hard: bool = true' 'hit(foe: foe) when mood != calm()'

tree '<!-- a -- b --><Sequence name="x&#10;fail */"><Wait if="&quot;) } \" _odd="1"/><wait/><Damage/><Main/><走 a="{1 x}"/>
      <Script code="Self := 1; self := 2; HTTPCode := Self"/></Sequence>'
# shellcheck disable=SC2016 # the backquotes are a message's
verdict "text stays text, and names do not clash" gives '// a -- b' '// fail */' 'wait_node(if_value: "\") } \\")' \
    'wait_node_2()' 'damage_node()' 'behavior main_tree' 'self_value_2 = 2' 'http_code' '`_odd` has no effect'

tree "<Script code=\"n := 1; text := 'n is ' .. n\"/>"
verdict "text is joined by the game" gives 'join_text("n is ", number_as_text(n))' 'in.xml:2:'

tree '<LoopString queue="{names}" value="{each}"><A/></LoopString>'
verdict "a queue on the blackboard is the game's" gives 'while queue_length(names) > 0' 'each = queue_pop_string(names)'

tree '<SubTree ID="Inner"/>' '<BehaviorTree ID="Inner"><ScriptCondition code="ready"/></BehaviorTree>'
verdict "an entry that nothing can set is named" gives 'nothing sets or remaps'

tree '<Timeout msec="1e18"><Sleep msec="1e300"/></Timeout>'
verdict "a time too long to count is for ever" gives 'timeout(forever)' 'wait forever'

shares_a_build() {
    tree '<KeepRunningUntilFailure><Look at="{foe}"/></KeepRunningUntilFailure>'
    cantrip import in.xml -o first.skill && cantrip import in.xml first.skill -o second.skill &&
        cantrip check first.skill second.skill && grep 'at = look_at(at)' second.skill && ! grep extern second.skill
}
verdict "a second import uses what the first declared" shares_a_build
total
