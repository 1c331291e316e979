/* Reads FBX. Assimp gives a node with pivots as a chain of helpers, such as `Arm_$AssimpFbx$_PreRotation`, which here
 * become its parts. */
#include "bake.h"

#include <assimp/cimport.h>
#include <assimp/scene.h>
#include <math.h>
#include <string.h>

#define HELPER_MARK "_$AssimpFbx$_"

/* Assimp merges the curves of nodes that have one name. A file gives each name with the word `Model`, and Assimp keeps
 * any other word there, so each becomes a serial number of the same length: `Model::Arm` arrives as `#0001::Arm`. */
static void number_nodes(Bytes bytes) {
    static const char DIGITS[] = "0123456789abcdefghijklmnopqrstuv";
    bool is_binary = strncmp(bytes.items, "Kaydara FBX Binary", 18) == 0;
    const char *pattern = is_binary ? "\0\1ModelS" : "\"Model::";
    for (uint32_t at = 0, serial = 0; at + 8 <= bytes.count; at++) {
        if (memcmp(bytes.items + at, pattern, 8) != 0) continue;
        char *word = bytes.items + at + (is_binary ? 2 : 1);
        word[0] = '#';
        for (int i = 1; i <= 4; i++) word[i] = DIGITS[serial >> (20 - 5 * i) & 31];
        serial++;
    }
}

static const char *without_number(const char *name) {
    return *name == '#' && strlen(name) >= 7 && strncmp(name + 5, "::", 2) == 0 ? name + 7 : name;
}

static double setting(const struct aiScene *scene, const char *name, double otherwise) {
    const struct aiMetadata *settings = scene->mMetaData;
    for (unsigned i = 0; settings && i < settings->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &settings->mValues[i];
        if (!same_text(settings->mKeys[i].data, name)) continue;
        if (entry->mType == AI_INT32) return *(const int32_t *)entry->mData;
        if (entry->mType == AI_FLOAT) return *(const float *)entry->mData;
        if (entry->mType == AI_DOUBLE) return *(const double *)entry->mData;
    }
    return otherwise;
}

/* What turns the file's axes into y up and z forward. Some releases of Assimp put it in the root, which is not used. */
static bool read_axes(const Model *model, const struct aiScene *scene, Pose *pose) {
    static const char *const AXES[] = {"CoordAxis", "UpAxis", "FrontAxis"};
    Value columns[4] = {0};
    double handedness = 1;
    int sources[3];
    for (int i = 0; i < 3; i++) {
        double axis = setting(scene, AXES[i], -1);
        double sign = setting(scene, format_text(model->arena, "%sSign", AXES[i]), 1) < 0 ? -1 : 1;
        if (!(axis >= 0 && axis <= 2) || dot(columns[(int)axis], columns[(int)axis]) != 0)
            return refuse(model, "it is not FBX, or its axes are damaged");
        sources[i] = (int)axis;
        columns[sources[i]].at[i] = sign;
        handedness *= sign;
    }
    if (sources[1] != (sources[0] + 1) % 3) handedness = -handedness;
    /* A mirror is made an even scale of -1, which composes exactly. */
    for (int i = 0; i < 3; i++) columns[i] = scaled(columns[i], handedness);
    *pose = decompose(columns);
    pose->of[SCALE] = scaled(pose->of[SCALE], handedness);
    return true;
}

static Pose rest_of(const struct aiNode *node) {
    const struct aiMatrix4x4 *m = &node->mTransformation;
    return decompose(
        (Value[]){{{m->a1, m->b1, m->c1}}, {{m->a2, m->b2, m->c2}}, {{m->a3, m->b3, m->c3}}, {{m->a4, m->b4, m->c4}}});
}

static const char *name_of(Arena *arena, const struct aiString *name) {
    return clean_name(arena, name->data, name->length);
}

/* `parts` are what lies between `parent` and this one. */
static bool read_node(Model *model, const struct aiNode *source, uint32_t parent, Parts parts) {
    const char *name = name_of(model->arena, &source->mName);
    parts.capacity = parts.count; /* so that siblings never share what follows */
    /* A geometric transform moves only the node's mesh. */
    if (!strstr(name, HELPER_MARK "Geometric"))
        APPEND(model->arena, parts, (Part){.track = name, .rest = rest_of(source)});
    if (!strstr(name, HELPER_MARK)) {
        if (!add_node(model, without_number(name), parent, parts)) return false;
        parent = model->nodes.count - 1;
        parts = (Parts){0};
    }
    for (unsigned i = 0; i < source->mNumChildren; i++)
        if (!read_node(model, source->mChildren[i], parent, parts)) return false;
    return true;
}

/* Where a node has a pre- or post-rotation but no pivot, as a joint does, Assimp 5 puts its whole pose in one track,
 * though the helpers are still there. That track has the post-rotation itself, where FBX means its inverse. */
static void overrule_helpers(Parts parts) {
    Keys rotations = parts.items[parts.count - 1].curves[ROTATION].keys;
    for (Part *helper = parts.items; helper < parts.items + parts.count - 1; helper++) {
        if (!helper->track) continue;
        for (uint32_t i = 0; i < rotations.count && strstr(helper->track, HELPER_MARK "PostRotation"); i++) {
            Pose pose = {{[ROTATION] = rotations.items[i].value}};
            rotations.items[i].value = compose(compose(pose, helper->rest), helper->rest).of[ROTATION];
        }
        helper->rest = IDENTITY;
    }
}

static void read_animation(Model *model, const struct aiAnimation *source) {
    Animation *animation = add_animation(model, name_of(model->arena, &source->mName));
    double rate = source->mTicksPerSecond;
    if (rate >= 10 && rate <= 240 && rate == floor(rate)) animation->frame_rate = (unsigned)rate;
    Map tracks = {0};
    for (unsigned i = 0; i < source->mNumChannels; i++) {
        const char *name = name_of(model->arena, &source->mChannels[i]->mNodeName);
        map_entry(model->arena, &tracks, name, strlen(name))->pointer = source->mChannels[i];
    }
    for (uint32_t n = 0; n < model->nodes.count; n++) {
        Parts own = model->nodes.items[n].parts;
        for (uint32_t i = 0; i < own.count; i++) {
            const struct aiNodeAnim *track = own.items[i].track ? map_find(&tracks, own.items[i].track) : NULL;
            if (!track) continue;
            Part *part = &animated_parts(model, animation, n)->items[i];
            for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
                part->curves[channel].keys = import_keys(model->arena, track, channel, rate);
            if (i == own.count - 1) overrule_helpers(animation->parts[n]);
        }
    }
}

static bool has_even_scale(Parts parts, double size) {
    return is_near(SCALE, pose_at(parts, 0).of[SCALE], scaled(IDENTITY.of[SCALE], size), 0);
}

/* Lengths are converted, and scales left alone. But Blender keeps metres under a top node with a scale of 100: there it
 * is that scale which is converted. */
static void convert_to_metres(Model *model, double unit) {
    Part shrink = {.rest = IDENTITY};
    shrink.rest.of[SCALE] = scaled(IDENTITY.of[SCALE], unit);
    bool is_in_metres = false;
    for (uint32_t n = 0; n < model->nodes.count; n++) {
        ModelNode *node = &model->nodes.items[n];
        bool is_top = node->parent == NO_PARENT;
        if (is_top) is_in_metres = has_even_scale(node->parts, 1 / unit);
        if (is_top || !is_in_metres) scale_positions(model, n, unit);
        if (!is_top || !is_in_metres) continue;
        APPEND(model->arena, node->parts, shrink);
        for (uint32_t i = 0; i < model->animations.count; i++)
            if (model->animations.items[i].parts[n].count)
                APPEND(model->arena, model->animations.items[i].parts[n], shrink);
    }
}

static bool read_scene(Model *model, const struct aiScene *scene) {
    Parts axes = {NEW(model->arena, Part), 1, 1};
    double unit = setting(scene, "UnitScaleFactor", 1) / 100;
    if (!(unit > 1e-9 && unit < 1e9)) return refuse(model, "its unit of length is damaged");
    if (!read_axes(model, scene, &axes.items->rest)) return false;
    for (unsigned i = 0; scene->mRootNode && i < scene->mRootNode->mNumChildren; i++)
        if (!read_node(model, scene->mRootNode->mChildren[i], NO_PARENT, axes)) return false;
    for (unsigned i = 0; i < scene->mNumAnimations; i++) read_animation(model, scene->mAnimations[i]);
    convert_to_metres(model, unit);
    return true;
}

bool read_fbx(Model *model, Bytes bytes) {
    number_nodes(bytes);
    const struct aiScene *scene = import_scene(model, &(MemoryFile){"model.fbx", bytes}, 1);
    if (!scene) return false;
    bool is_read = read_scene(model, scene);
    aiReleaseImport(scene);
    return is_read;
}
