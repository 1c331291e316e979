#include "debug.h"
#include "runtime.h"

ct_result cti_start_script(ct_world *world, uint32_t script) {
    ct_result result = cti_begin_input(world);
    if (result != CT_OK) return result;
    if (!cti_is_id(world->pack, CT_TABLE_SCRIPTS, script)) return CT_ERROR_ARGUMENT;
    Live model = {.kind = LIVE_SCRIPT, .definition = script, .level = 1};
    const Live *live = cti_new_live(world, &model, world->pack->scripts[script].body, NULL);
    if (live) cti_start(world, cti_root(world, live));
    return cti_end_input(world, live ? CT_OK : CT_ERROR_FULL);
}

ct_id cti_kind_of_unit(const ct_world *world, ct_unit unit) {
    return cti_details(world, cti_resolve(world, POOL_UNITS, unit.bits))->kind;
}

static uint64_t digest_of(const void *bytes, size_t size) {
    uint64_t hash = size;
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (size - at >= sizeof word)
            memcpy(&word, (const char *)bytes + at, sizeof word);
        else
            memcpy(&word, (const char *)bytes + at, size - at);
        hash = (hash << 29 | hash >> 35) * UINT64_C(0x9e3779b97f4a7c15) + word;
    }
    return hash;
}

uint64_t cti_digest(const ct_world *world) {
    const WorldState *state = world->state;
    uint64_t hash =
        cti_mix(digest_of(state, sizeof *state), digest_of(world->cells, state->cells_high * sizeof(ct_value)));
    for (PoolId pool = 0; pool < POOL_COUNT; pool++)
        hash = cti_mix(hash, digest_of(world->records[pool], state->pools[pool].high * cti_record_size(pool)));
    uint32_t units = state->pools[POOL_UNITS].high;
    hash = cti_mix(hash, digest_of(world->values, units * world->row * sizeof(double)));
    for (uint32_t live = 1; live < state->pools[POOL_LIVES].high; live++)
        hash = cti_mix(hash, digest_of(cti_extras(world, cti_live(world, live)), sizeof(Extras)));
    return cti_mix(hash, digest_of(world->details, units * sizeof(Details)));
}

uint32_t cti_records_in_use(const ct_world *world) {
    uint32_t count = 0;
    for (PoolId pool = 0; pool < POOL_COUNT; pool++) count += world->state->pools[pool].used;
    return count;
}
