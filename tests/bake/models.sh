# shellcheck shell=bash
# Writes small glTF and FBX models for tests/bake/run.sh.

# ---- glTF: call `curve` for each channel and `animation` after each group of them, and then `gltf` ----

accessors='' accessor_count=0 samplers='' channels='' channel_count=0 animations=''

accessor() {
    local type=$1 width=$2 offset=0
    shift 2
    [ ! -e keys.bin ] || offset=$(wc -c <keys.bin)
    echo "$@" | floats >>keys.bin
    accessors+="${accessors:+,}{\"bufferView\":0,\"byteOffset\":$((offset)),\"componentType\":5126,"
    accessors+="\"count\":$(($# / width)),\"type\":\"$type\"}"
    accessor_count=$((accessor_count + 1))
}

# curve NODE PATH INTERPOLATION TIMES VALUES
# shellcheck disable=SC2086 # lists of numbers
curve() {
    accessor SCALAR 1 $4
    if [ "$2" = rotation ]; then accessor VEC4 4 $5; else accessor VEC3 3 $5; fi
    samplers+="${samplers:+,}{\"input\":$((accessor_count - 2)),\"output\":$((accessor_count - 1)),\"interpolation\":\"$3\"}"
    channels+="${channels:+,}{\"sampler\":$channel_count,\"target\":{\"node\":$1,\"path\":\"$2\"}}"
    channel_count=$((channel_count + 1))
}

animation() {
    animations+="${animations:+,}{\"name\":\"$1\",\"samplers\":[$samplers],\"channels\":[$channels]}"
    samplers='' channels='' channel_count=0
}

# gltf NODES [ROOTS]
gltf() {
    printf '{"asset":{"version":"2.0"},"scenes":[{"nodes":[%s]}],"nodes":[%s]' "${2:-0}" "$1"
    if [ -n "$animations" ]; then
        local size=$(($(wc -c <keys.bin)))
        printf ',"animations":[%s],"accessors":[%s],' "$animations" "$accessors"
        printf '"bufferViews":[{"buffer":0,"byteLength":%d}],"buffers":[{"uri":"keys.bin","byteLength":%d}]' $size $size
    fi
    echo '}'
}

word() { printf '%b' "$(printf '\\0%03o' $(($1 & 255)) $(($1 >> 8 & 255)) $(($1 >> 16)) 0)"; }

# glb GLTF: the same model, with keys.bin inside it.
glb() {
    local json size=$(($(wc -c <keys.bin)))
    json=$(sed 's/"uri":"keys.bin",//' "$1")
    while ((${#json} % 4)); do json+=' '; done
    printf glTF && word 2 && word $((28 + ${#json} + size))
    word ${#json} && printf 'JSON%s' "$json"
    word $size && printf 'BIN\0' && cat keys.bin
}

# ---- FBX: call `fbx_node` and `fbx_curve`, and then `fbx`. Its one animation is "move", of 1s at 30 frames ----

objects='' connections='' last_id=1000

# fbx_node ID PARENT NAME [PROPERTY=X,Y,Z]...
fbx_node() {
    local property type
    objects+="Model: $1, \"Model::$3\", \"LimbNode\" {"$'\nVersion: 232\nProperties70: {\nP: "RotationActive", "bool", "", "",1\n'
    connections+="C: \"OO\",$1,$2"$'\n'
    for property in "${@:4}"; do
        type=Vector3D
        [[ $property != Lcl* ]] || type=${property%=*}
        objects+="P: \"${property%=*}\", \"$type\", \"\", \"A\",${property#*=}"$'\n'
    done
    objects+=$'}\n}\n'
}

# fbx_curve NODE PROPERTY XS YS ZS: each is the values at 0s, 0.5s and 1s, with commas.
fbx_curve() {
    local group=$((last_id += 4)) index=0 axis values=("${@:3}")
    objects+="AnimationCurveNode: $group, \"AnimCurveNode::\", \"\" {"$'\nProperties70: {\n}\n}\n'
    connections+="C: \"OO\",$group,901"$'\n'"C: \"OP\",$group,$1, \"$2\""$'\n'
    for axis in X Y Z; do
        objects+="AnimationCurve: $((group + index + 1)), \"AnimCurve::\", \"\" {
KeyTime: *3 {
a: 0,23093079000,46186158000
}
KeyValueFloat: *3 {
a: ${values[index]}
}
}
"
        connections+="C: \"OP\",$((group + index + 1)),$group, \"d|$axis\""$'\n'
        index=$((index + 1))
    done
}

# fbx [SETTING=NUMBER]...: without them, y is up and the unit is the centimetre.
fbx() {
    local setting
    printf 'FBXHeaderExtension: {\nFBXVersion: 7400\n}\nGlobalSettings: {\nProperties70: {\n'
    echo 'P: "TimeMode", "enum", "", "",6'
    for setting; do
        echo "P: \"${setting%=*}\", \"$([[ $setting == Unit* ]] && echo double || echo int)\", \"\", \"\",${setting#*=}"
    done
    cat <<END
}
}
Objects: {
${objects}AnimationStack: 900, "AnimStack::move", "" {
Properties70: {
P: "LocalStop", "KTime", "Time", "",46186158000
}
}
AnimationLayer: 901, "AnimLayer::base", "" {
}
}
Connections: {
${connections}C: "OO",901,900
}
END
}
