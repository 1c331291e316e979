/* Calls Assimp on files in memory, so that no model can make it open another file. */
#include "bake.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <string.h>

typedef struct Folder {
    Arena *arena;
    const MemoryFile *files;
    size_t count;
} Folder;

typedef struct Stream {
    struct aiFile file; /* first, so that a pointer to it is one to the whole */
    Bytes bytes;
    size_t at;
} Stream;

static size_t read_stream(struct aiFile *file, char *into, size_t size, size_t count) {
    Stream *stream = (Stream *)file;
    size_t left = size ? (stream->bytes.count - stream->at) / size : 0;
    if (count > left) count = left;
    if (count) memcpy(into, stream->bytes.items + stream->at, size * count);
    stream->at += size * count;
    return count;
}

static size_t place_in_stream(struct aiFile *file) { return ((Stream *)file)->at; }
static size_t size_of_stream(struct aiFile *file) { return ((Stream *)file)->bytes.count; }

static enum aiReturn seek_stream(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    Stream *stream = (Stream *)file;
    size_t at = offset + (origin == aiOrigin_SET ? 0 : origin == aiOrigin_CUR ? stream->at : stream->bytes.count);
    if (at > stream->bytes.count) return aiReturn_FAILURE;
    stream->at = at;
    return aiReturn_SUCCESS;
}

static struct aiFile *open_stream(struct aiFileIO *system, const char *path, const char *mode) {
    const Folder *folder = (const Folder *)(void *)system->UserData;
    const char *slash = strrchr(path, '/');
    for (size_t i = 0; i < folder->count && *mode == 'r'; i++) {
        if (!same_text(folder->files[i].name, slash ? slash + 1 : path)) continue;
        Stream *stream = NEW(folder->arena, Stream);
        stream->file = (struct aiFile){.ReadProc = read_stream,
                                       .TellProc = place_in_stream,
                                       .FileSizeProc = size_of_stream,
                                       .SeekProc = seek_stream};
        stream->bytes = folder->files[i].bytes;
        return &stream->file;
    }
    return NULL;
}

static void close_stream(struct aiFileIO *system, struct aiFile *file) { (void)system, (void)file; }

const struct aiScene *import_scene(const Model *model, const MemoryFile *files, size_t count) {
    static const char *const SWITCHED_OFF[] = {AI_CONFIG_IMPORT_FBX_READ_MATERIALS, AI_CONFIG_IMPORT_FBX_READ_TEXTURES,
                                               AI_CONFIG_IMPORT_FBX_READ_CAMERAS, AI_CONFIG_IMPORT_FBX_READ_LIGHTS,
                                               AI_CONFIG_IMPORT_FBX_OPTIMIZE_EMPTY_ANIMATION_CURVES};
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    for (size_t i = 0; i < COUNT_OF(SWITCHED_OFF); i++) aiSetImportPropertyInteger(settings, SWITCHED_OFF[i], 0);
    /* Without this, Assimp leaves pivots out of animations. */
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, 1);
    Folder folder = {model->arena, files, count};
    struct aiFileIO system = {open_stream, close_stream, (char *)&folder};
    explain_crashes(format_text(
        model->arena, "cantrip: error: cannot bake %s: it is damaged, and Assimp crashed on it\n", model->path));
    const struct aiScene *scene = aiImportFileExWithProperties(files[0].name, 0, &system, settings);
    explain_crashes(NULL);
    aiReleasePropertyStore(settings);
    if (scene) return scene;
    const char *reason = aiGetErrorString();
    refuse(model, "Assimp says: %s", clean_name(model->arena, reason, strcspn(reason, "\n")));
    return NULL;
}

static Key vector_key(const struct aiVectorKey *key) {
    return (Key){.seconds = key->mTime, .value = {{key->mValue.x, key->mValue.y, key->mValue.z, 0}}};
}

static Key rotation_key(const struct aiQuatKey *key) {
    return (Key){.seconds = key->mTime, .value = {{key->mValue.x, key->mValue.y, key->mValue.z, key->mValue.w}}};
}

Keys import_keys(Arena *arena, const struct aiNodeAnim *track, Channel channel, double ticks_per_second) {
    const unsigned counts[] = {track->mNumPositionKeys, track->mNumRotationKeys, track->mNumScalingKeys};
    Keys keys = {NEW_ARRAY(arena, Key, counts[channel]), counts[channel], counts[channel]};
    for (uint32_t i = 0; i < keys.count; i++) {
        keys.items[i] = channel == ROTATION
                            ? rotation_key(&track->mRotationKeys[i])
                            : vector_key(&(channel == SCALE ? track->mScalingKeys : track->mPositionKeys)[i]);
        keys.items[i].seconds /= ticks_per_second;
    }
    return keys;
}
