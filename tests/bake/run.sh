#!/usr/bin/env bash
# Tests `cantrip bake` on models that it makes itself. Each test_ function runs in a folder of its own, and stops at its
# first line that fails.
. tests/common.sh
. tests/bake/models.sh
root=$PWD
swordsman=$root/graphs/models/swordsman.gltf

mkdir "$work/bin" && PATH=$PATH:$work/bin
cc -x c -o "$work/bin/floats" - <<'END' || exit 1
#include <stdio.h>
int main(void) { for (float x; scanf("%f", &x) == 1;) fwrite(&x, sizeof x, 1, stdout); }
END

keys() { sed -n 's/^ *\(.* key(.*\)/\1/p' out.skill; }
nodes() { sed -n 's/^ *node "\(.*\)" {.*/\1/p' out.skill; }
lines() { printf '%s\n' "$@"; }

# bake MODEL OPTION...: writes out.skill in silence, and it compiles in silence.
bake() {
    cantrip bake "$@" -o out.skill >said 2>&1 || { cat said && false; }
    cantrip check out.skill >>said 2>&1 || true
    diff /dev/null said
}

# refuses STATUS REASON ARGUMENT...: and it leaves the old output whole.
refuses() {
    local status=0
    echo old >old.skill
    cantrip bake "${@:3}" -o old.skill >out 2>err || status=$?
    [ "$status" = "$1" ] || { echo "bake ${*:3}: exit status $status, not $1" && cat err && false; }
    has err "$2"
    diff <(echo old) <(cat out old.skill)
}

# plays MOTION SECONDS POSE: the VM puts the nodes of out.skill where POSE, for bake/places.awk, says that they are.
plays() {
    cat >play.skill <<END
use std
unit actor { rig: $(sed -n 's/^rig \(.*\) {$/\1/p' out.skill); skills: act }
skill act { timeline { 0s..$2s animation("$1") } }
test "it follows the model" {
  let hero = spawn(actor)
  cast(hero, act)
$(awk -v seconds="$2" "function pose(t) { $3 } $(cat "$root/tests/bake/places.awk")")
}
END
    has play.skill expect
    cantrip test out.skill play.skill
}

swing='f = "0 4 6 7 8 9 10 13 18"; t *= 30
    move(0, 1.3, 0); turn("y", line(t, f, "0 -30 -26 -15 0 15 26 32 20"))
    move(-0.2, 0.1, 0); turn("y", line(t, f, "-30 -55 -50 -30 0 30 46 52 40")); node("Arm")
    move(0, 0, 0.3); turn("y", line(t, f, "0 -10 -10 -6 0 4 8 10 5"))
    move(0, 0, 0.3); node("Hand"); move(0, 0, 1); node("BladeTip")'

slider() {
    curve 0 translation LINEAR '0 1' '0 0 0  1 2 3'
    animation slide
    gltf '{"name":"A"}'
}

# ---- The swordsman ----

test_the_example_is_what_bake_gives() {
    bake "$swordsman"
    diff "$root/graphs/swordsman_rig.skill" out.skill
}

test_the_vm_plays_the_swordsman() {
    bake "$swordsman"
    plays swing 0.6 "$swing"
    plays thrust 0.5 'f = "0 5 8 10 15"; t *= 30
        move(0, line(t, f, "1 1 0.92 0.92 1"), line(t, f, "0 -0.1 0.45 0.45 0")); node("Hips")
        move(-0.2, 0.4, 0); turn("y", line(t, f, "0 -110 0 0 0"))
        move(0, 0, 0.3); turn("y", line(t, f, "0 140 0 0 0"))
        move(0, 0, 0.3); turn("y", line(t, f, "0 -30 0 0 0")); move(0, 0, 1); node("BladeTip")'
}

# ---- glTF ----

test_keys_that_interpolation_gives_are_dropped() {
    curve 0 translation LINEAR '0 0.1 0.2 0.3 0.4' '0 0 -0.000001  1 0 0  2.00002 0 0  3 0 0  3 0.001 0'
    curve 0 rotation LINEAR '0 0.4' '0 0 0 1  0 0 0 -1'
    curve 0 scale LINEAR '0.1 0.4' '2 2 2  2 2 2'
    animation a
    gltf '{"name":"A"}' >m.gltf
    bake m.gltf
    diff <(lines '0f key(position: vec(0, 0, 0), scale: vec(2, 2, 2))' '9f key(position: vec(3, 0, 0))' \
        '12f key(position: vec(3, 0.001, 0))') <(keys)
}

test_times_are_frames_where_they_can_be() {
    curve 0 translation LINEAR '0 0.0416667' '0 0 0  1 0 0' && animation film
    curve 0 translation LINEAR '0 0.1234' '0 0 0  1 0 0' && animation free
    gltf '{"name":"A"}' >m.gltf
    bake m.gltf
    diff <(lines 0f 1f 0s 0.1234s) <(keys | cut -d ' ' -f 1)
    diff <(lines '  frame_rate: 24') <(grep frame_rate out.skill)
}

test_a_whole_turn_goes_all_the_way_round() {
    curve 0 rotation LINEAR '0 0.25 0.5 0.75 1' '0 0 0 1  0 .707107 0 .707107  0 1 0 0  0 -.707107 0 .707107  0 0 0 1'
    animation spin
    gltf '{"name":"A","children":[1]},{"name":"B","translation":[0,0,1]}' >m.gltf
    bake m.gltf
    plays spin 1 'turn("y", 360 * t); move(0, 0, 1); node("B")'
}

test_a_step_jumps_at_its_key() {
    curve 0 translation STEP '0 0.2 0.4' '0 0 0  1 0 0  5 0 0'
    animation hop
    gltf '{"name":"A"}' >m.gltf
    bake m.gltf
    diff <(lines 0f 0.19999s 6f 0.39999s 12f) <(keys | cut -d ' ' -f 1)
    plays hop 0.6 'move(t < 0.2 ? 0 : t < 0.4 ? 1 : 5, 0, 0); node("A")'
}

test_a_cubic_spline_keeps_its_tangents() {
    curve 0 translation CUBICSPLINE '0 0.5' '9 9 9  0 0 0  0 4 0    6 -4 0  1 0 0  9 9 9'
    curve 0 rotation CUBICSPLINE '0 0.5' '0 0 0 0  0 0 0 1  0 2 0 0    0 2 0 0  0 1 0 1  0 0 0 0'
    animation leap
    gltf '{"name":"A","children":[1]},{"name":"B","translation":[0,0,1]}' >m.gltf
    bake m.gltf
    plays leap 0.5 'move(8 * t ^ 3, 4 * t - 8 * t ^ 2, 0); node("A")
        turn("y", 90 * atan2(2 * t, 1) / atan2(1, 1)); move(0, 0, 1); node("B")'
    [ "$(keys | wc -l)" -lt 250 ]
}

test_matrices_mirrors_and_small_units() {
    curve 1 translation LINEAR '0 1' '0 0 0  0.001234 0 0'
    animation a
    gltf '{"name":"A","matrix":[0,0,-1000,0, 0,-1000,0,0, 1000,0,0,0, 1,2,3,1],"children":[1]},
        {"name":"B","children":[2]},{"name":"C","translation":[0,0.0004567,0.001]}' >m.gltf
    bake m.gltf
    plays a 1 'move(1, 2, 3); turn("y", 90); grow(1, -1, 1); move(1.234 * t, 0.4567, 1); node("C")'
}

test_a_glb_gives_the_same() {
    slider >m.gltf
    glb m.gltf >m.glb
    bake m.gltf
    mv out.skill first
    rm keys.bin
    bake m.glb
    diff <(sed 1d first) <(sed 1d out.skill)
    has out.skill '30f key(position: vec(1, 2, 3))'
}

test_names_become_unique_and_keep_their_curves() {
    curve 2 translation LINEAR '0 1' '0 0 0  1 0 0' && animation ''
    animation a && animation a
    gltf '{"name":"A"},{},{"name":"A"},{"name":"A 2"},{"name":""}' 0,1,2,3,4 >m.gltf
    bake m.gltf
    diff <(lines A node 'A 3' 'A 2' 'node 2') <(nodes)
    diff <(lines animation a 'a 2') <(sed -n 's/^motion "\(.*\)" for.*/\1/p' out.skill)
    plays animation 1 'node("A"); move(t, 0, 0); node("A 3")'
}

test_names_stay_text() {
    local file=$'7 "Odd"\nunit x.gltf'
    gltf '{"name":"\" } unit x { \\"},{"name":"a\nb\t*/ //"},{"name":"右手"},{"name":"a\r\u0000b"}' 0,1,2,3 >"$file"
    bake "$file"
    diff <(lines "\\\" } unit x { \\\\" 'a\nb\t*/ //' 右手 'a%0D%00b') <(nodes)
    has out.skill 'rig model_7_odd_unit_x_rig {'
    mv "$file" 剑客-Rig.GLTF
    bake 剑客-Rig.GLTF
    has out.skill 'rig 剑客_rig {'
}

# ---- FBX ----

test_fbx_pivots_are_folded_into_their_node() {
    fbx_node 1 0 Arm 'Lcl Translation=0,100,0' PreRotation=0,0,90 PostRotation=30,0,0 RotationPivot=20,0,10 \
        RotationOffset=0,5,0 ScalingPivot=0,10,0 'Lcl Scaling=2,2,2' GeometricTranslation=7,7,7
    fbx_node 2 1 Hand 'Lcl Translation=0,0,30'
    fbx_curve 1 'Lcl Rotation' 0,0,0 0,80,100 0,0,0
    fbx >m.fbx
    bake m.fbx
    diff <(lines Arm Hand) <(nodes)
    lacks out.skill Assimp
    plays move 1 'move(0, 1.05, 0); move(0.2, 0, 0.1); turn("z", 90); turn("y", line(t, "0 0.5 1", "0 80 100"))
        turn("x", -30); move(-0.2, 0, -0.1); move(0, 0.1, 0); grow(2, 2, 2); move(0, -0.1, 0); node("Arm")
        move(0, 0, 0.3); node("Hand")'
}

test_an_fbx_joint_keeps_its_orientation_and_length() {
    fbx_node 1 0 Hips 'Lcl Translation=0,100,0' PreRotation=0,0,45
    fbx_node 2 1 Arm 'Lcl Translation=30,0,0' PreRotation=60,0,0 'Lcl Rotation=0,10,0' PostRotation=25,0,15
    fbx_node 3 2 Hand 'Lcl Translation=0,0,50'
    fbx_curve 1 'Lcl Translation' 0,0,0 100,90,100 0,20,40
    fbx_curve 2 'Lcl Rotation' 0,0,0 0,80,100 0,0,0
    fbx >m.fbx
    bake m.fbx
    plays move 1 'move(0, line(t, "0 0.5 1", "1 0.9 1"), 0.4 * t); turn("z", 45); move(0.3, 0, 0); turn("x", 60)
        turn("y", line(t, "0 0.5 1", "0 80 100")); turn("x", -25); turn("z", -15); move(0, 0, 0.5); node("Hand")'
}

test_fbx_axes_and_units_are_converted() {
    fbx_node 1 0 A 'Lcl Translation=10,0,0'
    fbx_node 2 1 B 'Lcl Translation=0,-10,20'
    fbx_curve 1 'Lcl Rotation' 0,0,0 0,0,0 0,45,90
    local up='UpAxis=2 FrontAxis=1 UnitScaleFactor=2.54'
    # shellcheck disable=SC2086 # a list of words
    fbx $up FrontAxisSign=-1 >right.fbx && fbx $up >left.fbx
    bake right.fbx
    lacks out.skill scale
    plays move 1 'move(0.254, 0, 0); turn("y", 90 * t); move(0, 0.508, 0.254); node("B")'
    bake left.fbx
    plays move 1 'move(0.254, 0, 0); turn("y", -90 * t); move(0, 0.508, -0.254); node("B")'
}

test_blenders_scale_of_100_is_taken_out() {
    fbx_node 1 0 Armature 'Lcl Translation=0,100,0' 'Lcl Scaling=100,100,100'
    fbx_node 2 1 Bone 'Lcl Translation=0,0.25,0'
    fbx_curve 1 'Lcl Translation' 0,50,100 100,100,100 0,0,0
    fbx >m.fbx
    bake m.fbx
    lacks out.skill scale
    plays move 1 'move(t, 1.25, 0); node("Bone")'
}

test_fbx_names_become_unique_and_keep_their_curves() {
    fbx_node 1 0 A && fbx_node 2 1 A && fbx_node 3 2 '' && fbx_node 4 3 $'\xca\xd6'
    fbx_curve 1 'Lcl Translation' 0,50,100 0,0,0 0,0,0
    fbx_curve 2 'Lcl Translation' 0,0,0 0,100,200 0,0,0
    fbx >m.fbx
    bake m.fbx
    diff <(lines A 'A 2' node %CA%D6) <(nodes)
    plays move 1 'move(t, 0, 0); node("A"); move(0, 2 * t, 0); node("A 2")'
}

test_an_fbx_of_the_swordsman_agrees() {
    # shellcheck disable=SC2046 # lists of words
    cc -w -x c -o to_fbx - $(pkg-config --cflags --libs assimp) <<'END'
#include <assimp/cexport.h>
#include <assimp/cimport.h>
#include <assimp/scene.h>
int main(int count, char **paths) {
    const struct aiScene *scene = aiImportFile(paths[1], 0);
    struct aiAnimation *swing = scene->mAnimations[0];
    double rate = swing->mTicksPerSecond; /* which older exporters take to be 1 */
    for (unsigned i = 0; i < swing->mNumChannels; i++) {
        struct aiNodeAnim *track = swing->mChannels[i];
        for (unsigned k = 0; k < track->mNumRotationKeys; k++) track->mRotationKeys[k].mTime /= rate;
    }
    swing->mDuration /= rate, swing->mTicksPerSecond = 1;
    return aiExportScene(scene, "fbxa", paths[2], 0);
}
END
    # Assimp's exporter leaves out a lone root, and calls any unit a centimetre.
    sed 's/"scenes": .*/"scenes": [{"nodes": [0, 6]}],/; s/{"name": "BladeTip".*}/&, {"name": "Hand"}/' "$swordsman" >two.gltf
    ASAN_OPTIONS=detect_leaks=0 ./to_fbx two.gltf m.fbx
    bake m.fbx --scale 100
    has out.skill 'node "Hand 2"'
    plays swing 0.6 "$swing"
}

# twins.fbx has two nodes named Twin, one inside the other. It is kept as a file, as Assimp 5.2 cannot read the binary FBX
# that it exports.
test_a_binary_fbx() {
    bake "$root/tests/bake/twins.fbx" --scale 100 --nodes 'Twin 2'
    diff <(lines Twin 'Twin 2') <(nodes)
    plays slide 1 'move(t, 0, 0); node("Twin"); move(0, 2 * t, 0); node("Twin 2")'
    head -c 3000 "$root/tests/bake/twins.fbx" >short.fbx
    refuses 1 'cannot bake short.fbx: Assimp says: ' short.fbx
}

# ---- Options ----

test_nodes_keeps_those_and_their_ancestors() {
    curve 1 translation LINEAR '0 1' '0 0 0  1 0 0' && curve 2 translation LINEAR '0 1' '0 0 0  0 1 0' && animation a
    gltf '{"name":"A","children":[1,2]},{"name":"B"},{"name":"C","children":[3,4]},{"name":"D"},{"name":"E"},{"name":"F"},
        {"name":"G"}' 5,0,6 >m.gltf
    bake m.gltf --nodes G,D
    diff <(lines A C D G) <(nodes)
    plays a 1 'node("G"); move(0, t, 0); node("D")'
    refuses 2 "no node \`Hnad\`; did you mean \`Hand\`?" "$swordsman" --nodes Arm,Hnad
}

test_one_animation_can_be_chosen_and_renamed() {
    bake "$swordsman" --animation thrust --name 'a "stab"' --rig hero_rig
    diff <(lines 'motion "a \"stab\"" for hero_rig {') <(grep ^motion out.skill)
    has out.skill 'vec(0, 0.92, 0.45)'
    refuses 2 'the model has "swing", "thrust"' "$swordsman" --animation stab
    refuses 2 'is for one animation' "$swordsman" --name stab
    refuses 2 'needs a name' "$swordsman" --rig 'a {} unit b'
    refuses 2 'reserved word' "$swordsman" --rig wait
}

test_motions_only_fits_a_rig_with_another_rest() {
    gltf '{"name":"A","translation":[9,9,9]}' >body.gltf
    curve 0 translation LINEAR '0 1' '1 2 3  1 2 3' && animation mixamo.com
    gltf '{"name":"A","translation":[1,2,3]}' >stand.gltf
    bake body.gltf
    cantrip bake stand.gltf -o stand.skill --motions-only --rig body_rig --name stand
    sed 1,2d stand.skill >>out.skill
    plays stand 0.1 'move(1, 2, 3); node("A")'
    refuses 1 'it has no animations' body.gltf --motions-only --rig body_rig
}

test_scale_multiplies_lengths() {
    slider >m.gltf
    bake m.gltf --scale 2.5
    plays slide 1 'move(2.5 * t, 5 * t, 7.5 * t); node("A")'
}

# ---- Models that cannot be baked ----

test_damaged_models_are_refused() {
    slider >m.gltf
    : >empty.fbx
    refuses 1 'it is empty' empty.fbx
    echo 'no model at all' | tee text.fbx >text.gltf
    refuses 1 'cannot bake text.fbx: ' text.fbx
    refuses 1 'its JSON is damaged at line 1' text.gltf
    glb m.gltf >whole.glb && head -c 100 whole.glb >short.glb
    refuses 1 'cut short' short.glb
    fbx >bare.fbx
    refuses 1 'it has no nodes' bare.fbx
    fbx_node 1 0 A && fbx UpAxis=0 >axes.fbx
    refuses 1 'axes are damaged' axes.fbx
    local change reason
    while IFS='|' read -r change reason; do
        sed "$change" m.gltf >changed.gltf
        refuses 1 "$reason" changed.gltf
    done <<'END'
s/"2.0"/"1.0"/|not glTF 2
s/"nodes":\[0\]/"nodes":[]/|it has no nodes
s/"nodes":\[0\]/"nodes":[7]/|a node that it does not have
s/"name":"A"/&,"children":[0]/|node "A" is in its tree twice
s/"name":"A"/&,"scale":[1,2]/|node "A" has a damaged transform
s/"name":"A"/&,"translation":[1e300,0,0]/|node "A" has a position that is not finite, or is too large
s/"node":0/"node":1/|a target that is not there
s/"output":1/"output":0/|animation "slide" has damaged keys
s/LINEAR/CUBICSPLINE/|animation "slide" has damaged keys
s/LINEAR/WOBBLY/|unknown kind of interpolation
s/5126/5122/|quantised or compressed keys
s/"byteOffset":8/"byteOffset":800/|Assimp says
s/"byteLength":32/"byteLength":64/g|is cut short
END
}

test_keys_must_be_finite_and_in_order() {
    local times values reason
    while IFS='|' read -r times values reason; do
        (curve 0 translation LINEAR "$times" "$values" && animation a && gltf '{"name":"A"}' >m.gltf)
        refuses 1 "in animation \"a\", node \"A\" has $reason" m.gltf
    done <<'END'
0 1|0 0 0  nan 0 0|a position that is not finite
0 1|0 0 0  0 -inf 0|a position that is not finite
0 nan|0 0 0  1 0 0|a key whose time is not
-1 0|0 0 0  1 0 0|a key whose time is not
1 0|0 0 0  1 0 0|keys that are out of order
END
}

test_the_deepest_rig_compiles_and_a_deeper_one_is_refused() {
    local depth chain=''
    for ((depth = 1; depth < 90; depth++)); do chain+="{\"children\":[$depth]},"; done
    gltf "$chain"'{"name":"tip","translation":[-1,0,0]}' >m.gltf
    bake m.gltf
    gltf "$chain"'{"children":[90]},{"name":"tip"}' >m.gltf
    refuses 1 'nested more than 90 deep, at "tip"' m.gltf
}

test_a_crash_in_assimp_is_explained() {
    awk 'BEGIN { printf "FBXHeaderExtension: {\n"; for (i = 0; i < 200000; i++) print "A: {" }' >deep.fbx
    refuses 1 'cannot bake deep.fbx: ' deep.fbx
}

test_only_buffers_in_the_models_folder_are_read() {
    slider >m.gltf
    mkdir -p model/parts
    cp keys.bin 'model/parts/the keys.bin'
    ln -s ../keys.bin model/link.bin
    sed 's|keys.bin|parts/the%20keys.bin|' m.gltf >model/m.gltf
    bake model/m.gltf
    has out.skill 'vec(1, 2, 3)'
    local uri
    for uri in ../keys.bin %2e%2e/keys.bin "$PWD/keys.bin" "file://$PWD/keys.bin" link.bin parts; do
        sed "s|keys.bin|$uri|" m.gltf >model/m.gltf
        refuses 1 "is not a file in the model's folder" model/m.gltf
    done
    cp m.gltf model
    refuses 1 'its buffer "keys.bin" is missing' model/m.gltf
}

test_cantrip_finds_cantrip_bake_beside_itself_or_on_the_path() {
    mkdir linked alone
    ln -s "$build/cantrip" linked
    cp "$build/cantrip" alone
    PATH=$PWD/linked cantrip bake "$swordsman" -o a.skill
    alone/cantrip bake "$swordsman" -o b.skill
    cmp a.skill b.skill
}

run_test_functions true "$@"
