#!/usr/bin/env bash
# Tests `sim` against fights whose figures were worked out by hand.
. tests/common.sh
root=$PWD

set_up() {
    printf '%s\n' name,max_hp boar,1000 >units.csv
    cat >game.skill <<'END'
use std
units from "units.csv"
unit archer { skills: shot }
const crit = 25%
var bonus = 0
buff marked { duration: 1s }
skill shot {
  target: enemy; cost mana: 0
  param power = 40
  damage(target, (power + bonus) * choose(random() < crit, 2, 1))
  apply(target, marked)
}
scenario "one shot" {
  cast(spawn(archer, team: 1), shot, spawn(boar, team: 2))
  wait 4s
}
END
}

# figure ROW COLUMN: from the one row of `out` that starts so. The columns are counted from `mean`, which is 1.
figure() {
    awk -F, -v start="$1," -v column="$2" \
        'index($0, start) == 1 { found++; value = $(NF - 5 + column) } END { print value; exit found != 1 }' out
}

# is ROW CONDITION: the condition is awk's, on the row's columns.
is() {
    grep -F -- "$1," out
    awk -v mean="$(figure "$1" 1)" -v low="$(figure "$1" 2)" -v high="$(figure "$1" 3)" -v deviation="$(figure "$1" 4)" \
        -v runs="$(figure "$1" 5)" "function near(a, b, gap) { return (a - b) ^ 2 <= gap ^ 2 } BEGIN { exit !(runs && ($2)) }"
}

# A shot does 40, or 80 one time in four: the mean is 50, and the variance 40² × 1/4 × 3/4 = 300.
test_a_critical_hit_chance() {
    exits 0 sim . --runs 20000 --format csv
    is damage,1,archer,shot, 'low <= 50 && 50 <= high && near(mean, 50, 0.25) && runs == 20000'
    is damage,1,archer,shot, 'near(deviation, sqrt(300), 0.2) && near(high - low, 2 * 1.96 * sqrt(300 / 20000), 0.005)'
    is casts,1,archer,shot, 'mean == 1 && low == 1 && high == 1'
    is uptime,2,boar,,marked 'mean == 0.25'
    is duration,,,, 'mean == 4'
}

# Of 60 true 95% intervals, fewer than 51 cover the mean about one time in a thousand.
test_intervals_cover_as_often_as_they_claim() {
    local batch
    for ((batch = 0; batch < 60; batch++)); do cantrip sim . --runs 100 --seed $((batch * 100)) --format csv; done >all
    awk -F, '$1 == "damage" { all++; covers += $7 <= 50 && 50 <= $8; means[$6] } END { for (mean in means) kinds++
        print covers, all, kinds; exit !(all == 60 && covers > 50 && kinds > 5) }' all
}

# With k critical hits in n runs, all else follows. Student's 97.5% point is 2.776445 for n = 5, and 2.093024 for 20.
test_small_samples_use_student() {
    local runs
    for runs in 5:2.776445 20:2.093024; do
        exits 0 sim . --runs "${runs%:*}" --sweep crit=50% --format csv
        is 50%,damage,1,archer,shot, 'deviation > 0 && near(deviation ^ 2, (mean - 40) * (80 - mean) * runs / (runs - 1), 1e-5)'
        is 50%,damage,1,archer,shot, "near(high - mean, ${runs#*:} * deviation / sqrt(runs), 1e-4)"
    done
    exits 0 sim . --runs 1 --format csv
    has out duration,,,,,4,,,,1
}

# Only a critical hit kills a boar of 80.
test_wins_and_kills() {
    printf '%s\n' name,max_hp boar,80 >units.csv
    sed 's/^  cast(\(.*\), spawn(boar, team: 2))/  let foe = spawn(boar, team: 2); wait 3s; cast(\1, foe)/' game.skill >edited
    mv edited game.skill
    exits 0 sim . --runs 4000 --format csv
    is win_rate,1,,, 'low <= 0.25 && 0.25 <= high && near(high - low, 2 * 1.96 * sqrt(0.25 * 0.75 / 4000), 0.001)'
    is win_rate,2,,, 'mean == 0 && low == 0 && near(high, 1.959964 ^ 2 / (4000 + 1.959964 ^ 2), 1e-8)'
    is draw_rate,,,, "near(mean, 1 - $(figure win_rate,1,,, 1), 1e-9)"
    is time_to_kill,2,boar,, "mean == 3 && near(runs, 4000 * $(figure win_rate,1,,, 1), 1e-6)"
}

test_threads_change_no_byte() {
    local threads
    for threads in 1 2 7; do
        cantrip sim . --runs 3001 --sweep crit=10%,33% --format json --threads $threads >"$threads"
        cantrip sim "$root/graphs" --only duel --runs 50 --format json --threads $threads >>"$threads"
    done
    cmp 1 2
    cmp 1 7
    cantrip sim . --runs 3001 --sweep crit=10%,33% --format json --seed 5000 >other
    head -n 1 1 >first
    differ other first
}

test_a_run_is_the_fight_of_its_seed() {
    local seed
    for seed in 0 1 2 3 4 5 6 7; do
        exits 0 sim . --runs 1 --seed $seed --format csv
        cantrip run . --seed $seed >fight
        has fight "takes $(figure damage,1,archer,shot, 1) damage"
    done
}

test_who_gets_the_credit() {
    cat >game.skill <<'END'
use std
unit hero { skills: sting }
unit imp { max_hp: 25 }
buff venom { duration: 2s; instances: per_application; every 1s { damage(owner, 3) } }
buff thorns { on took_damage(hit) when hit.amount > 9 { damage(hit.source, 1) } }
buff secret { hidden: true }
skill sting { target: enemy; damage(target, 10); apply(target, venom); apply(target, secret) }
var first: unit
trigger arena { first = spawn(imp, team: 2); apply(first, thorns); on died { log("one down") } }
scenario "imps" {
  let me = spawn(hero, team: 1)
  let second = spawn(imp, team: 2)
  wait 1s
  cast(me, sting, first)
  wait 1s
  cast(me, sting, second)
  apply(first, venom)
  wait 4s
  damage(first, 500)
  wait 4s
  despawn(second)
}
END
    exits 0 sim . --runs 2 --format csv
    # The imps live for 6s and 10s. One has venom from 1s to 4s and thorns throughout, and the other venom for 2s.
    cut -d, -f1-6 out | diff - <(printf '%s\n' measure,team,unit,skill,buff,mean win_rate,1,,,,1 win_rate,2,,,,0 \
        draw_rate,,,,,0 duration,,,,,10 time_to_kill,2,imp,,,6 damage,,,,,3 damage,,,,thorns,1 damage,,,,venom,6 \
        damage,1,hero,sting,,32 casts,1,hero,sting,,2 uptime,2,imp,,thorns,0.375 uptime,2,imp,,venom,0.3125)
}

test_a_unit_that_dies_at_once_has_no_uptime() {
    exits 0 sim . --sweep boar.max_hp=80 --format csv
    is 80,uptime,2,boar,,marked "mean == 0.25 && near(runs, 1000 * $(figure 80,draw_rate,,,, 1), 1e-6)"
}

test_sweeps() {
    exits 0 sim . --runs 3 --sweep crit=0% --sweep shot.power=10..30:10 --sweep 'bonus=-5, min(1, 2)' --format csv
    grep -e measure -e damage out | diff - <(printf '%s\n' crit,shot.power,bonus,measure,team,unit,skill,buff,mean,low,high,deviation,runs \
        0%,10,-5,damage,1,archer,shot,,5,5,5,0,3 '0%,10,"min(1, 2)",damage,1,archer,shot,,11,11,11,0,3' \
        0%,20,-5,damage,1,archer,shot,,15,15,15,0,3 '0%,20,"min(1, 2)",damage,1,archer,shot,,21,21,21,0,3' \
        0%,30,-5,damage,1,archer,shot,,25,25,25,0,3 '0%,30,"min(1, 2)",damage,1,archer,shot,,31,31,31,0,3')
    exits 0 sim . --runs 3 --sweep marked.duration=1s..2s:0.5s --format csv
    is 1.5s,uptime,2,boar,,marked 'mean == 0.375'
    is 2s,uptime,2,boar,,marked 'mean == 0.5'
}

test_every_point_of_a_sweep_has_the_row() {
    exits 0 sim . --runs 3 --sweep shot.cost=1,0 --format csv
    is 1,casts,1,archer,shot, 'mean == 0 && runs == 3'
    is 1,uptime,2,boar,,marked 'mean == 0 && runs == 3'
    is 0,casts,1,archer,shot, 'mean == 1'
}

test_cells_are_safe_in_a_spreadsheet() {
    echo 'const motto = "none"' >>game.skill
    exits 0 sim . --runs 1 --sweep 'bonus=-1+2,-3,-crit' --sweep 'motto="a,;b"' --format csv
    grep duration out | diff - <(printf '%s,"""a,;b""",duration,,,,,4,,,,1\n' "'-1+2" -3 "'-crit")
}

test_json() {
    exits 0 sim . --runs 1 --sweep crit=0% --format json
    has out '{"scenario":"one shot","runs":1,"results":[{"sweep":{"crit":"0%"},"measure":"win_rate","team":1,'
    has out '"measure":"damage","team":1,"unit":"archer","skill":"shot","buff":null,"mean":40,"low":null,"high":null,"deviation":null,"runs":1}'
}

test_bad_sweeps() {
    local sweep
    for sweep in crit crit= =1 crit=1,,2 crit=3..1 crit=1..2:0 crit=1s..2 crit=1..1e9; do exits 2 sim . --sweep "$sweep"; done
    exits 2 sim . --sweep crit=1 --sweep crit=2
    exits 1 sim . --sweep power=1
    has err "did you mean \`shot.power\`?"
    exits 1 sim . --sweep shot.powr=1
    has err "did you mean \`power\`?"
    exits 1 sim . --runs 1 --sweep shot.power=1,2s
    has err "\`shot.power\` was 2s"
    [ ! -s out ]
}

test_a_fault_names_the_lowest_seed() {
    local threads seed=0
    echo 'scenario "risky" { var zero = 0; zero = 1 / zero when random() < 5% }' >>game.skill
    while cantrip run . --only risky --seed $seed >/dev/null; do seed=$((seed + 1)); done
    for threads in 1 7; do
        exits 1 sim . --only risky --threads $threads
        has err 'game.skill:17:41: error: at 0s, a number is not finite'
        has err "\`--seed $seed\`"
    done
}

test_fights_that_fail_or_do_not_end() {
    printf '%s\n' 'scenario "slow" { wait forever when random() < 50% }' 'test "lucky" { expect random() < 75% }' >>game.skill
    exits 0 sim . --only slow --limit 10s --format csv
    is unfinished_rate,,,, 'low < 0.5 && 0.5 < high'
    is duration,,,, "near(mean, 10 * $(figure unfinished_rate,,,, 1), 1e-6)"
    exits 0 sim . --only lucky --format csv
    is failure_rate,,,, 'low < 0.25 && 0.25 < high'
}

test_a_stand_in_answers_in_every_thread() {
    printf '%s\n' 'extern fn delay() -> time' 'scenario "asks" { var gap = 2s; fn delay() -> time = gap; wait delay() }' >>game.skill
    exits 0 sim . --only asks --threads 3 --format csv
    is duration,,,, 'low == 2 && high == 2'
}

test_wrong_calls() {
    exits 2 sim . --runs 0
    exits 2 sim . --threads 0
    exits 2 sim . --only nothing
    echo 'scenario "two shots" { }' >>game.skill
    exits 2 sim .
    has err "choose one of \"one shot\", \"two shots\" with \`--only\`"
}

test_progress_is_only_for_a_terminal() {
    cc -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -D_DARWIN_C_SOURCE "$root/tests/terminal/drive.c" -o drive
    ./drive $'\r[' '/1000000000, ' 's left' $'!\x03' -- cantrip sim . --runs 1000000000 >out || lacks out 'never came'
    has out 's left'
    exits 0 sim . --runs 20000
    [ ! -s err ]
}

run_test_functions set_up "$@"
