/* cantrip-bake: a reader (fbx.c, gltf.c) makes a Model, fit.c turns its curves into few keys, and write.c into text. */
#ifndef CANTRIP_BAKE_H
#define CANTRIP_BAKE_H

#include "tools/command.h"
#include "vm/cantrip.h"

#include <jansson.h>

enum { MOST_DEPTH = 90 }; /* of nodes; the compiler limits how deeply blocks nest */
enum { MOST_BYTES = 1 << 30 };
#define NO_PARENT UINT32_MAX

/* ---- pose.c ---- */

typedef enum Channel { POSITION, ROTATION, SCALE, CHANNEL_COUNT } Channel;

/* x, y, z and, for a rotation, w. */
typedef struct Value {
    double at[4];
} Value;

typedef struct Pose {
    Value of[CHANNEL_COUNT];
} Pose;

extern const Pose IDENTITY;

double dot(Value a, Value b);
Value scaled(Value value, double factor);
Value plus(Value a, Value b);
Value normalised(Value value);

/* Straight, or along the shorter arc for a rotation. */
Value blend(Channel channel, Value from, Value to, double part);

/* Exact unless `outer` has an uneven scale and `inner` a rotation. */
Pose compose(Pose outer, Pose inner);

/* From where a matrix sends x, y, z and the origin. Shear is lost. */
Pose decompose(const Value columns[4]);

/* ---- model.c ---- */

typedef struct Key {
    double seconds;
    ct_time time; /* set by check_model */
    Value value;
    Value in, out; /* the tangents of a cubic curve, per second */
} Key;

typedef ARRAY(Key) Keys;
typedef enum Interpolation { LINEAR, STEP, CUBIC } Interpolation;

typedef struct Curve {
    Keys keys; /* none if the channel is at rest */
    Interpolation interpolation;
} Curve;

/* A node's pose is the product of its parts. glTF has one; FBX adds one for each pivot and offset. */
typedef struct Part {
    const char *track; /* FBX: what Assimp calls it */
    Pose rest;
    Curve curves[CHANNEL_COUNT];
} Part;

typedef ARRAY(Part) Parts;

typedef struct ModelNode {
    const char *name;
    uint32_t parent, depth;
    Parts parts;
    bool is_left_out;
} ModelNode;

typedef struct Animation {
    const char *name;
    Parts *parts; /* for each node: what takes the place of its own, or none */
    unsigned frame_rate;
    bool is_left_out;
} Animation;

typedef struct Model {
    Arena *arena;
    const char *path;
    ARRAY(ModelNode) nodes; /* depth first */
    ARRAY(Animation) animations;
} Model;

/* Prints why the model cannot be baked, and returns false. */
bool refuse(const Model *model, const char *format, ...) PRINTF_LIKE(2, 3);

bool add_node(Model *model, const char *name, uint32_t parent, Parts parts);

/* Call it once all the nodes are there. The result moves when another is added. */
Animation *add_animation(Model *model, const char *name);

/* A node's parts in an animation, which start as a copy of its own. */
Parts *animated_parts(Model *model, Animation *animation, uint32_t node);

/* Makes names unique and times exact, and refuses numbers that are not finite. */
bool check_model(Model *model);

Pose pose_at(Parts parts, ct_time time);

/* Multiplies the positions in one node's parts, at rest and in every animation. */
void scale_positions(Model *model, uint32_t node, double factor);

/* A time that is not on a frame is a multiple of this: five decimals of a second. */
#define TIME_GRAIN (CT_SECOND / 100000)

/* ---- names.c ---- */

/* Valid UTF-8, in which a byte that source text cannot hold has become %XX. */
const char *clean_name(Arena *arena, const char *name, size_t size);
const char *quoted_name(Arena *arena, const char *name);

/* Gives `unnamed` to empty names, and numbers the second and later of the same name. */
void make_unique(Arena *arena, const char **names[], uint32_t count, const char *unnamed);

const char *default_rig_name(Arena *arena, const char *path);
bool is_rig_name(const char *name);

/* ---- import.c ---- */

typedef struct MemoryFile {
    const char *name;
    Bytes bytes;
} MemoryFile;

struct aiScene;
struct aiNodeAnim;

/* Has Assimp read the first file. It can open the others, and nothing else. NULL if it refuses. */
const struct aiScene *import_scene(const Model *model, const MemoryFile *files, size_t count);
Keys import_keys(Arena *arena, const struct aiNodeAnim *track, Channel channel, double ticks_per_second);

/* ---- gltf_file.c ---- */

typedef struct Gltf {
    json_t *json;
    ARRAY(MemoryFile) files; /* a place for the document, then the buffers under the names that `json` now has */
} Gltf;

/* The caller frees the JSON, whatever the result. */
bool open_gltf(const Model *model, Bytes bytes, Gltf *gltf);

/* ---- fbx.c and gltf.c ---- */

bool read_fbx(Model *model, Bytes bytes);
bool read_gltf(Model *model, Bytes bytes);

/* ---- fit.c ---- */

/* `decimals` is how many a position keeps. */
Value rounded(Channel channel, Value value, int decimals);
bool is_near(Channel channel, Value a, Value b, int decimals);

/* Rounded keys, between which `blend` follows the parts. There is one if the channel does not move. */
Keys fit_keys(Arena *arena, Parts parts, Channel channel, int decimals);

/* ---- write.c ---- */

typedef struct Style {
    const char *rig;
    bool has_rig;
    double scale;
} Style;

Bytes write_source(const Model *model, Style style);

#endif
