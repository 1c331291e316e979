#include "film.h"
#include "vm/replay/tape.h"

#include <stdlib.h>

const char UNRELATED[] = "use std\n"
                         "attribute aa_grit = 7\n"
                         "attribute aa_vim = hp / 2\n"
                         "tag aa_arcane, aa_holy\n"
                         "state aa_dazed\n"
                         "event aa_cheered(who: unit)\n"
                         "clip aa_glow(words: string)\n"
                         "extern fn aa_tide() -> num\n"
                         "extern action aa_swim()\n"
                         "var aa_count = 3\n"
                         "unit aa_bystander { skills: aa_wave }\n"
                         "buff aa_daze { states: aa_dazed; modify aa_grit += aa_tide() }\n"
                         "part aa_hat { var brim = 1 }\n"
                         "talents aa_arts { talent aa_poise { } }\n"
                         "projectile aa_pebble { speed: 1; range: 1 }\n"
                         "field aa_puddle { shape: sphere(1) }\n"
                         "skill aa_wave {\n"
                         "  timeline { track aa_hands { 0f..3f aa_glow(\"a new string\") } }\n"
                         "  apply(caster, aa_daze, pierce: aa_dazed); emit aa_cheered(caster); aa_swim()\n"
                         "}\n";

ct_pack *load_edited(const char *path, const char *before, const char *after, CompileOptions options) {
    Arena arena = {0};
    Bytes bytes = file_bytes(&arena, path);
    const char *text = copy_text(&arena, bytes.items, bytes.count);
    assert_contains(text, before);
    const char *at = strstr(text, before);
    text = format_text(&arena, "%.*s%s%s", (int)(at - text), text, after, at + strlen(before));
    ct_pack *pack = load_bytes(compile_source(&arena, text, strlen(text), options));
    arena_free(&arena);
    return pack;
}

Bytes film_of(Arena *arena, const ct_world *world) {
    size_t size, written;
    assert_same(ct_get_recording(world, NULL, 0, &size), CT_ERROR_FULL);
    Bytes film = {arena_allocate(arena, size), (uint32_t)size, (uint32_t)size};
    assert_ok(ct_get_recording(world, film.items, size, &written));
    assert_int_equal(written, size);
    return film;
}

ct_world *open_film(const ct_pack *pack, Bytes film) {
    const char *problem = "";
    ct_replay_options options = {.size = sizeof options, .problem = &problem};
    ct_world *world;
    if (ct_replay_open(pack, film.items, film.count, &options, &world) != CT_OK) fail_msg("no replay: %s", problem);
    return world;
}

void expect_match(const ct_world *world, ct_result result) {
    const ct_playback *playback = ct_get_playback(world);
    if (playback->differs) fail_msg("aspects %u differ at %jd", playback->differs, (intmax_t)playback->time);
    assert_same(result, CT_ENDED);
    assert_true(playback->has_ended);
    assert_same(playback->played, playback->length);
}

ct_playback play_film(const ct_pack *pack, Bytes film) {
    static char missing[64];
    ct_world *world = open_film(pack, film);
    ct_result result = ct_advance(world, 3600 * CT_SECOND);
    ct_playback playback = *ct_get_playback(world);
    assert_same(result, playback.differs ? CT_DIFFERS : CT_ENDED);
    if (playback.differs) assert_same(ct_now(world), playback.time);
    if (playback.missing) {
        snprintf(missing, sizeof missing, "%s", playback.missing);
        playback.missing = missing;
    }
    ct_world_destroy(world);
    return playback;
}

void reseal_film(Bytes film) {
    for (int byte = 0; byte < 8; byte++) film.items[24 + byte] = (char)((uint64_t)film.count >> 8 * byte);
    uint64_t checksum = cti_checksum(film.items + CT_CHECKSUM_END, film.count - CT_CHECKSUM_END);
    for (int byte = 0; byte < 8; byte++) film.items[8 + byte] = (char)(checksum >> 8 * byte);
}

/* A forged replay may ask for a world of any size. */
static void *allocate_modestly(void *user, size_t size) {
    (void)user;
    return size < (size_t)1 << 25 ? malloc(size) : NULL;
}

static void release_modestly(void *user, void *memory, size_t size) {
    (void)user, (void)size;
    free(memory);
}

static void spoil(Dice *dice, Bytes *film) {
    uint32_t at = REPLAY_HEADER_SIZE + (uint32_t)roll(dice, film->count - REPLAY_HEADER_SIZE);
    switch (roll(dice, 8)) {
    case 0: memmove(film->items + at, film->items + at + 1, --film->count - at); break;
    case 1: film->items[at] = (char)roll(dice, 256); break;
    case 2: film->items[at] = (char)roll(dice, 48); break;
    case 3: film->items[at] = film->items[roll(dice, film->count)]; break;
    default: film->items[at] = (char)(film->items[at] ^ 1 << roll(dice, 4)); break;
    }
}

void try_forgeries(const ct_pack *pack, Bytes film, uint64_t count) {
    ct_replay_options options = {.size = sizeof options, .allocator = {allocate_modestly, release_modestly, NULL}};
    uint64_t refused = 0, differed = 0;
    for (uint64_t seed = 1; seed <= count; seed++) {
        Dice dice = {seed};
        Bytes forged = {memcpy(test_malloc(film.count), film.items, film.count), film.count, film.count};
        for (uint64_t changes = 1 + roll(&dice, 2); changes; changes--) spoil(&dice, &forged);
        reseal_film(forged);
        ct_world *world;
        refused += ct_replay_open(pack, forged.items, forged.count, &options, &world) != CT_OK;
        test_free(forged.items);
        /* By steps, since a forged one may be very short. */
        ct_result result = world ? CT_OK : CT_ENDED;
        for (int round = 0; round < 20 && result != CT_ENDED; round++) {
            result = ct_advance(world, world->step < CT_SECOND ? 30 * world->step : CT_SECOND);
            differed += result == CT_DIFFERS;
        }
        ct_world_destroy(world);
    }
    assert_true(refused && differed);
}
