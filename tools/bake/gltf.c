/* Reads glTF. Assimp decodes the keys, but the nodes and each curve's target and kind are taken from the JSON: Assimp
 * knows a target only by its name, which need not be unique, and its older releases take every curve for linear. */
#include "bake.h"

#include <assimp/cimport.h>
#include <assimp/scene.h>
#include <stdlib.h>
#include <string.h>

static const char *const PATHS[] = {"translation", "rotation", "scale", NULL};
enum { GLTF_FLOAT = 5126 };

/* A curve that waits for its keys. */
typedef struct Request {
    Curve *curve;
    Channel channel;
    size_t animation; /* in the document that Assimp gets */
    uint32_t count;
} Request;

typedef struct GltfReader {
    Model *model;
    Gltf file;
    uint32_t *places; /* for each node of the file: 1 + its index in the model, or 0 */
    json_t *animations;
    ARRAY(Request) requests;
    uint32_t most_cubic_keys;
} GltfReader;

static json_t *item_of(const json_t *owner, const char *list, const json_t *index) {
    return json_is_integer(index) && json_integer_value(index) >= 0
               ? json_array_get(json_object_get(owner, list), (size_t)json_integer_value(index))
               : NULL;
}

static const char *text_of(const json_t *owner, const char *key) {
    return json_string_value(json_object_get(owner, key));
}
static json_int_t integer_of(const json_t *owner, const char *key) {
    return json_integer_value(json_object_get(owner, key));
}

static const char *name_of(Arena *arena, const json_t *owner) {
    return clean_name(arena, text_of(owner, "name"), json_string_length(json_object_get(owner, "name")));
}

/* ---- Nodes ---- */

/* Leaves `numbers` as they are if there is no list. */
static bool read_numbers(const json_t *list, double *numbers, size_t count) {
    if (!list) return true;
    for (size_t i = 0; i < count; i++) {
        if (!json_is_number(json_array_get(list, i))) return false;
        numbers[i] = json_number_value(json_array_get(list, i));
    }
    return json_array_size(list) == count;
}

static bool read_rest(const json_t *node, Pose *rest) {
    *rest = IDENTITY;
    if (json_object_get(node, "matrix")) {
        double cells[16];
        Value columns[4] = {0};
        if (!read_numbers(json_object_get(node, "matrix"), cells, 16)) return false;
        for (size_t i = 0; i < 4; i++) memcpy(columns[i].at, &cells[4 * i], 3 * sizeof *cells);
        *rest = decompose(columns);
    }
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
        if (!read_numbers(json_object_get(node, PATHS[channel]), rest->of[channel].at, channel == ROTATION ? 4 : 3))
            return false;
    return true;
}

static bool read_nodes(GltfReader *reader, const json_t *indices, uint32_t parent) {
    Model *model = reader->model;
    for (size_t i = 0; i < json_array_size(indices); i++) {
        const json_t *index = json_array_get(indices, i), *node = item_of(reader->file.json, "nodes", index);
        if (!json_is_object(node)) return refuse(model, "it refers to a node that it does not have");
        const char *name = name_of(model->arena, node);
        uint32_t *place = &reader->places[json_integer_value(index)];
        if (*place) return refuse(model, "node %s is in its tree twice", quoted_name(model->arena, name));
        Parts parts = {NEW(model->arena, Part), 1, 1};
        if (!read_rest(node, &parts.items->rest))
            return refuse(model, "node %s has a damaged transform", quoted_name(model->arena, name));
        if (!add_node(model, name, parent, parts)) return false;
        *place = model->nodes.count;
        if (!read_nodes(reader, json_object_get(node, "children"), *place - 1)) return false;
    }
    return true;
}

/* The default scene, or the first; a file with none gives all its nodes. */
static bool read_scene(GltfReader *reader) {
    const json_t *json = reader->file.json, *nodes = json_object_get(json, "nodes");
    const json_t *scene = item_of(json, "scenes", json_object_get(json, "scene"));
    if (!scene) scene = json_array_get(json_object_get(json, "scenes"), 0);
    size_t count = json_array_size(nodes);
    reader->places = NEW_ARRAY(reader->model->arena, uint32_t, count);
    if (scene) return read_nodes(reader, json_object_get(scene, "nodes"), NO_PARENT);
    bool *is_child = NEW_ARRAY(reader->model->arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        const json_t *children = json_object_get(json_array_get(nodes, i), "children");
        for (size_t c = 0; c < json_array_size(children); c++)
            if (item_of(json, "nodes", json_array_get(children, c)))
                is_child[json_integer_value(json_array_get(children, c))] = true;
    }
    json_t *roots = json_array();
    for (size_t i = 0; i < count; i++)
        if (!is_child[i]) json_array_append_new(roots, json_integer((json_int_t)i));
    bool is_read = read_nodes(reader, roots, NO_PARENT);
    json_decref(roots);
    return is_read;
}

/* ---- Animations ---- */

/* Why Assimp would misread an accessor, or NULL. */
static const char *fault_in_accessor(const json_t *json, const json_t *accessor, const char *type, json_int_t count) {
    const json_t *view = item_of(json, "bufferViews", json_object_get(accessor, "bufferView"));
    if (!same_text(text_of(accessor, "type"), type) || integer_of(accessor, "count") != count) return "damaged keys";
    if (integer_of(accessor, "componentType") != GLTF_FLOAT || json_object_size(json_object_get(view, "extensions")))
        return "quantised or compressed keys, which Assimp cannot read; export it without";
    return NULL;
}

/* Adds an animation of one linear curve to the document for Assimp. */
static void ask_for_keys(GltfReader *reader, Channel channel, json_int_t input, json_int_t output) {
    json_array_append_new(reader->animations,
                          json_pack("{s:[{s:I, s:I}], s:[{s:i, s:{s:i, s:s}}]}", "samplers", "input", input, "output",
                                    output, "channels", "sampler", 0, "target", "node", 0, "path", PATHS[channel]));
}

static json_int_t add_item(json_t *json, const char *list, json_t *item) {
    if (!json_is_array(json_object_get(json, list))) json_object_set_new(json, list, json_array());
    json_array_append_new(json_object_get(json, list), item);
    return (json_int_t)json_array_size(json_object_get(json, list)) - 1;
}

/* A cubic curve has three values to a key. Assimp hands over all of them if it is given as many times, here zeros. */
static void ask_for_tangents(GltfReader *reader, Channel channel, json_int_t output, json_int_t count) {
    json_t *json = reader->file.json;
    json_int_t size = 3 * count * (json_int_t)sizeof(float);
    json_int_t buffer = add_item(json, "buffers", json_pack("{s:s, s:I}", "uri", "zeros.bin", "byteLength", size));
    json_int_t view = add_item(json, "bufferViews", json_pack("{s:I, s:I}", "buffer", buffer, "byteLength", size));
    json_t *times = json_pack("{s:I, s:i, s:I, s:s}", "bufferView", view, "componentType", GLTF_FLOAT, "count",
                              3 * count, "type", "SCALAR");
    ask_for_keys(reader, channel, add_item(json, "accessors", times), output);
    if (count > reader->most_cubic_keys) reader->most_cubic_keys = (uint32_t)count;
}

/* Returns what is wrong with it, or NULL. */
static const char *read_channel(GltfReader *reader, Animation *animation, const json_t *source, const json_t *entry) {
    static const char *const KINDS[] = {[LINEAR] = "LINEAR", [STEP] = "STEP", [CUBIC] = "CUBICSPLINE", NULL};
    const json_t *json = reader->file.json, *target = json_object_get(entry, "target");
    int path = text_of(target, "path") ? index_of_word(PATHS, text_of(target, "path")) : -1;
    if (path < 0 || !json_object_get(target, "node")) return NULL; /* it moves a morph target or a material */
    if (!item_of(json, "nodes", json_object_get(target, "node"))) return "a target that is not there";
    uint32_t place = reader->places[integer_of(target, "node")];
    if (!place) return NULL; /* it moves a node of another scene */

    const json_t *sampler = item_of(source, "samplers", json_object_get(entry, "sampler"));
    const json_t *input = item_of(json, "accessors", json_object_get(sampler, "input"));
    const json_t *output = item_of(json, "accessors", json_object_get(sampler, "output"));
    int kind = text_of(sampler, "interpolation") ? index_of_word(KINDS, text_of(sampler, "interpolation")) : LINEAR;
    json_int_t count = integer_of(input, "count");
    if (kind < 0) return "an unknown kind of interpolation";
    if (count < 1 || count > 1 << 22) return "damaged keys";
    const char *fault = fault_in_accessor(json, input, "SCALAR", count);
    if (!fault)
        fault = fault_in_accessor(json, output, path == ROTATION ? "VEC4" : "VEC3", kind == CUBIC ? 3 * count : count);
    if (fault) return fault;

    Channel channel = (Channel)path;
    Curve *curve = &animated_parts(reader->model, animation, place - 1)->items->curves[channel];
    curve->interpolation = (Interpolation)kind;
    APPEND(reader->model->arena, reader->requests,
           (Request){curve, channel, json_array_size(reader->animations), (uint32_t)count});
    ask_for_keys(reader, channel, integer_of(sampler, "input"), integer_of(sampler, "output"));
    if (kind == CUBIC) ask_for_tangents(reader, channel, integer_of(sampler, "output"), count);
    return NULL;
}

static bool read_animations(GltfReader *reader) {
    Model *model = reader->model;
    const json_t *sources = json_object_get(reader->file.json, "animations");
    for (size_t i = 0; i < json_array_size(sources); i++) {
        const json_t *source = json_array_get(sources, i), *channels = json_object_get(source, "channels");
        Animation *animation = add_animation(model, name_of(model->arena, source));
        for (size_t c = 0; c < json_array_size(channels); c++) {
            const char *fault = read_channel(reader, animation, source, json_array_get(channels, c));
            if (fault) return refuse(model, "animation %s has %s", quoted_name(model->arena, animation->name), fault);
        }
    }
    return true;
}

static Keys keys_of(Arena *arena, const struct aiScene *scene, size_t index, Channel channel) {
    const struct aiAnimation *animation = index < scene->mNumAnimations ? scene->mAnimations[index] : NULL;
    if (!animation || animation->mNumChannels != 1) return (Keys){0};
    return import_keys(arena, animation->mChannels[0], channel, animation->mTicksPerSecond);
}

static bool take_keys(const Model *model, const struct aiScene *scene, Request request) {
    Keys keys = request.curve->keys = keys_of(model->arena, scene, request.animation, request.channel);
    if (keys.count != request.count) return false;
    if (request.curve->interpolation != CUBIC) return true;
    Keys values = keys_of(model->arena, scene, request.animation + 1, request.channel);
    if (values.count != 3 * keys.count) return false;
    for (size_t i = 0; i < values.count / 3; i++) {
        keys.items[i].in = values.items[3 * i].value;
        keys.items[i].value = values.items[3 * i + 1].value;
        keys.items[i].out = values.items[3 * i + 2].value;
    }
    return true;
}

/* The document has no meshes or images, so nothing in those can stand in the way. */
static bool decode_keys(GltfReader *reader) {
    static const char *const SHARED[] = {"buffers", "bufferViews", "accessors"};
    Model *model = reader->model;
    json_t *document = json_pack("{s:{s:s}, s:i, s:[{s:[i]}], s:[{s:s}], s:O}", "asset", "version", "2.0", "scene", 0,
                                 "scenes", "nodes", 0, "nodes", "name", "node", "animations", reader->animations);
    for (size_t i = 0; i < COUNT_OF(SHARED); i++)
        json_object_set(document, SHARED[i], json_object_get(reader->file.json, SHARED[i]));
    char *text = json_dumps(document, JSON_COMPACT);
    if (!text) out_of_memory();
    append_bytes(model->arena, &reader->file.files.items[0].bytes, text, strlen(text));
    free(text);
    json_decref(document);
    uint32_t size = 3 * reader->most_cubic_keys * (uint32_t)sizeof(float);
    APPEND(model->arena, reader->file.files,
           (MemoryFile){"zeros.bin", {arena_allocate(model->arena, size), size, size}});

    const struct aiScene *scene = import_scene(model, reader->file.files.items, reader->file.files.count);
    if (!scene) return false;
    bool is_whole = true;
    for (uint32_t i = 0; i < reader->requests.count && is_whole; i++)
        is_whole = take_keys(model, scene, reader->requests.items[i]);
    aiReleaseImport(scene);
    return is_whole || refuse(model, "Assimp could not read all of its keys");
}

bool read_gltf(Model *model, Bytes bytes) {
    GltfReader reader = {.model = model, .animations = json_array()};
    bool is_read = open_gltf(model, bytes, &reader.file) && read_scene(&reader) && read_animations(&reader) &&
                   (!reader.requests.count || decode_keys(&reader));
    json_decref(reader.file.json);
    json_decref(reader.animations);
    return is_read;
}
