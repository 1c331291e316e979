/* `cantrip bake` checks the call, and hands it to cantrip-bake. */
#include "command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

Status check_bake_call(const Call *call) {
    const char *model = call->paths.items[0], *output = call->options[OPTION_SOURCE];
    const char *scale = call->options[OPTION_SCALE];
    if (call->paths.count > 1) return wrong_call(call, "name one model");
    if (!has_extension(model, ".fbx") && !has_extension(model, ".gltf") && !has_extension(model, ".glb"))
        return wrong_call(call, "%s is not a .fbx, .gltf or .glb file", model);
    if (!output) return wrong_call(call, "name the source to write: `-o OUT.skill`");
    if (!has_extension(output, ".skill") && kind_of_file(output) != FILE_SPECIAL)
        return wrong_call(call, "the output is source text, so its name ends in .skill, unlike %s", output);
    if (call->options[OPTION_MOTIONS_ONLY] && !call->options[OPTION_RIG])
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
    TAKES(SOURCE) | TAKES(RIG) | TAKES(NODES) | TAKES(ANIMATION) | TAKES(NAME) | TAKES(MOTIONS_ONLY) | TAKES(SCALE),
    hand_over,
    "A MODEL is a .fbx, .gltf or .glb file. The work is done by cantrip-bake, which `make bake` builds with Assimp."};
