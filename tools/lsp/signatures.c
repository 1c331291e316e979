/* Shows the parameters of the call that is being typed. */
#include "lsp.h"

#include <string.h>

static json_t *signature_json(const Request *request, const Symbol *callee, const OpenCall *call) {
    const char *label = describe_symbol(request->arena, callee), *at = strchr(label, '(');
    json_t *parameters = json_array();
    uint32_t count = callee->node->items.count, active = call->named.count ? count : call->position;
    for (uint32_t i = 0; at && i < count && i < callee->signature->fields.count; i++) {
        const Field *field = &callee->signature->fields.items[i];
        const char *text = describe_parameter(request->arena, field), *start = strstr(at, text);
        if (!start) break;
        at = start + strlen(text);
        json_array_append_new(parameters, !request->server->takes_label_offsets
                                              ? json_pack("{s:o}", "label", text_json(text))
                                              : json_pack("{s:[I, I]}", "label",
                                                          (json_int_t)count_units(label, (size_t)(start - label)),
                                                          (json_int_t)count_units(label, (size_t)(at - label))));
        if (same_text(field->name, call->argument)) active = i;
    }
    return json_pack("{s:o, s:o, s:o, s:I}", "label", text_json(label), "documentation",
                     markup_json(request, "", doc_of(callee)), "parameters", parameters, "activeParameter",
                     (json_int_t)active);
}

json_t *describe_call(const Request *request) {
    OpenCall call = has_extension(request->source->path, ".xml")
                        ? (OpenCall){0}
                        : find_open_call(request->arena, request->program, request->source, request->offset);
    if (!call.callee) return NULL;
    const Mention *chosen = mention_at(request->insight, request->source, call.name.start);
    json_t *signatures = json_array();
    size_t active = 0;
    for (const Symbol *overload = call.callee; overload; overload = overload->next) {
        if (chosen && chosen->symbol == overload) active = json_array_size(signatures);
        json_array_append_new(signatures, signature_json(request, overload, &call));
    }
    return json_pack("{s:o, s:I, s:O}", "signatures", signatures, "activeSignature", (json_int_t)active,
                     "activeParameter", json_object_get(json_array_get(signatures, active), "activeParameter"));
}
