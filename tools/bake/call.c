/* `cantrip bake` checks the call, and hands it to cantrip-bake. */
#include "tools/command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const Option RIG_OPTION = {"--rig", "NAME", .help = "the rig's name (default: knight_rig for Knight.fbx)"};
const Option NODES_OPTION = {"--nodes", "A,B", .help = "only these nodes and their ancestors"};
const Option ANIMATION_OPTION = {"--animation", "NAME", .help = "only this animation"};
const Option NAME_OPTION = {"--name", "NAME", .help = "what to call the motion, if there is just one"};
const Option MOTIONS_ONLY_OPTION = {"--motions-only", .help = "leave out the rig, which another file declares"};
const Option SCALE_OPTION = {"--scale", "N", .help = "multiply all lengths, which are in metres, by N"};

Status check_bake_call(const Call *call) {
    const char *model = call->paths.items[0], *output = given(call, &SOURCE_OPTION);
    const char *scale = given(call, &SCALE_OPTION);
    if (call->paths.count > 1) return wrong_call(call, "name one model");
    if (!has_extension(model, ".fbx") && !has_extension(model, ".gltf") && !has_extension(model, ".glb"))
        return wrong_call(call, "%s is not a .fbx, .gltf or .glb file", model);
    if (!output) return wrong_call(call, "name the source to write: `-o OUT.skill`");
    if (!has_extension(output, ".skill") && kind_of_file(output) != FILE_SPECIAL)
        return wrong_call(call, "the output is source text, so its name ends in .skill, unlike %s", output);
    if (given(call, &MOTIONS_ONLY_OPTION) && !given(call, &RIG_OPTION))
        return wrong_call(call, "`--motions-only` needs `--rig NAME`, to say which rig the motions are for");
    if (scale) {
        char *end;
        double factor = strtod(scale, &end);
        if (*end || !(factor >= 1e-6 && factor <= 1e6))
            return wrong_call(call, "`--scale` is a number from 0.000001 to 1000000, not `%s`", scale);
    }
    FileKind kind = kind_of_file(model);
    if (kind == FILE_PLAIN) return STATUS_OK;
    return wrong_call(call, "cannot read %s: %s", model, kind == FILE_MISSING ? strerror(errno) : "it is not a file");
}

static Status hand_over(const Call *call) {
    Status status = check_bake_call(call);
    if (status != STATUS_OK) return status;
    become_program(call->arena, call->arguments[0], "cantrip-bake", call->arguments + 1);
    if (errno != ENOENT) return complain("cannot run cantrip-bake: %s", strerror(errno));
    return complain(
        "baking needs the program cantrip-bake, beside cantrip or on PATH\n"
        "Run `make bake` in Cantrip's sources: it installs Assimp (libassimp-dev on Debian) and builds it.");
}

const Command BAKE_COMMAND = {
    "bake",
    "MODEL -o OUT.skill",
    "Write a model's rig and animations as source text",
    OPTIONS(&SOURCE_OPTION, &RIG_OPTION, &NODES_OPTION, &ANIMATION_OPTION, &NAME_OPTION, &MOTIONS_ONLY_OPTION,
            &SCALE_OPTION),
    hand_over,
    "A MODEL is a .fbx, .gltf or .glb file. The work is done by cantrip-bake, which `make bake` builds with Assimp."};
