/* cantrip-bake takes the arguments that follow `cantrip bake`. */
#include "bake.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool read_model(Model *model) {
    Bytes bytes;
    if (!read_file(model->arena, model->path, MOST_BYTES, &bytes)) return refuse(model, "%s", strerror(errno));
    if (!bytes.count) return refuse(model, "it is empty");
    if (bytes.count > MOST_BYTES) return refuse(model, "it is larger than 1 GiB");
    return (has_extension(model->path, ".fbx") ? read_fbx : read_gltf)(model, bytes) && check_model(model);
}

static Status choose_nodes(const Call *call, Model *model) {
    const char *rest = given(call, &NODES_OPTION);
    for (uint32_t n = 0; n < model->nodes.count; n++) model->nodes.items[n].is_left_out = rest != NULL;
    while (rest) {
        size_t length = strcspn(rest, ",");
        Suggestion suggestion = {.typed = copy_text(call->arena, rest, length)};
        uint32_t n = 0;
        for (; n < model->nodes.count && !same_text(model->nodes.items[n].name, suggestion.typed); n++)
            offer_name(&suggestion, model->nodes.items[n].name);
        if (n == model->nodes.count) return report_unknown(call, "node", &suggestion);
        for (; n != NO_PARENT; n = model->nodes.items[n].parent) model->nodes.items[n].is_left_out = false;
        rest = rest[length] ? rest + length + 1 : NULL;
    }
    return STATUS_OK;
}

static Status choose_animations(const Call *call, Model *model) {
    const char *wanted = given(call, &ANIMATION_OPTION), *name = given(call, &NAME_OPTION), *names = "";
    uint32_t count = 0;
    for (uint32_t i = 0; i < model->animations.count; i++) {
        Animation *animation = &model->animations.items[i];
        names = format_text(call->arena, "%s%s%s", names, i ? ", " : "", quoted_name(call->arena, animation->name));
        animation->is_left_out = wanted && !same_text(animation->name, wanted);
        count += !animation->is_left_out;
        if (name) animation->name = clean_name(call->arena, name, strlen(name));
    }
    if (!model->animations.count && (wanted || name || given(call, &MOTIONS_ONLY_OPTION)))
        return complain("cannot bake %s: it has no animations", model->path);
    if (wanted && !count) return wrong_call(call, "there is no animation `%s`; the model has %s", wanted, names);
    if (name && count > 1)
        return wrong_call(call, "`--name` is for one animation, so choose with `--animation` among %s", names);
    return STATUS_OK;
}

static Status bake(const Call *call) {
    Status status = check_bake_call(call);
    if (status != STATUS_OK) return status;
    const char *rig = given(call, &RIG_OPTION), *scale = given(call, &SCALE_OPTION);
    if (rig && !is_rig_name(rig))
        return wrong_call(call, "`--rig` needs a name such as `knight_rig` that is not a reserved word, not `%s`", rig);
    Model model = {.arena = call->arena, .path = call->paths.items[0]};
    if (!read_model(&model)) return STATUS_FAULT;
    status = choose_nodes(call, &model);
    if (status == STATUS_OK) status = choose_animations(call, &model);
    if (status != STATUS_OK) return status;

    Style style = {rig ? rig : default_rig_name(call->arena, model.path), !given(call, &MOTIONS_ONLY_OPTION),
                   scale ? strtod(scale, NULL) : 1};
    for (uint32_t n = 0; n < model.nodes.count; n++) scale_positions(&model, n, style.scale);
    return write_output(call->arena, given(call, &SOURCE_OPTION), write_source(&model, style));
}

int main(int count, char **arguments) {
    Arena arena = {0};
    Call call = {.arena = &arena, .arguments = arguments};
    Command command = BAKE_COMMAND;
    command.run = bake;
    Status status = count ? run_command(&call, &command, arguments + 1) : STATUS_WRONG_CALL;
    arena_free(&arena);
    return exit_status(status);
}
