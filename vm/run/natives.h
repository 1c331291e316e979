/* What the files of natives share. Each native checks its cells, which may hold any bits, and calls the part of the VM
 * that does the work. */
#ifndef CT_NATIVES_H
#define CT_NATIVES_H

#include "../space/space.h"

/* The interpreter has these inline. */
#define cti_native_now cti_native_never_called
#define cti_native_self cti_native_never_called
#define cti_native_unit_self cti_native_never_called
#define cti_native_caster cti_native_never_called
#define cti_native_target cti_native_never_called
#define cti_native_owner cti_native_never_called
#define cti_native_stacks cti_native_never_called
#define cti_native_alive cti_native_never_called
#define cti_native_loop_is_over cti_native_never_called
#define cti_native_cause_cast cti_native_never_called
#define cti_native_cause_skill cti_native_never_called
#define cti_native_cause_buff cti_native_never_called

/* The amalgamation makes this static. It finds the other cti_ names by itself, but not those that a macro makes. */
#ifndef CT_PRIVATE
#define CT_PRIVATE
#endif

#define CT_DECLARE_NATIVE(NAME, number, name, in, out, effect) CT_PRIVATE NativeFunction cti_native_##name;
CT_NATIVES(CT_DECLARE_NATIVE)

#define NATIVE(name) void cti_native_##name(NativeCall *call)
#define GETTER(name, member, value) \
    NATIVE(name) { call->out->member = (value); }
#define VEC_GETTER(name, value) \
    NATIVE(name) { cti_write_vec(call->out, value); }
#define UNIT_HANDLE(unit) cti_unit_value(call->world, unit).bits

static inline uint32_t unit_in(const NativeCall *call, int i) {
    return cti_resolve(call->world, POOL_UNITS, call->in[i].bits);
}
static inline Unit *unit_at(const NativeCall *call, int i) { return cti_unit(call->world, unit_in(call, i)); }
static inline Details *details_at(const NativeCall *call, int i) { return cti_details(call->world, unit_in(call, i)); }
static inline ct_vec vec_in(const NativeCall *call, int i) { return cti_read_vec(call->in + i); }

static inline uint32_t id_in(const NativeCall *call, int i, Table table) {
    return cti_is_id(call->world->pack, table, call->in[i].bits) ? (uint32_t)call->in[i].bits : 0;
}

/* A member of an enum, or its first if the cell holds none. */
static inline uint32_t choice_in(const NativeCall *call, int i, uint32_t last) {
    return call->in[i].bits <= last ? (uint32_t)call->in[i].bits : 0;
}

/* The live thing in the first cell, if it is of this kind (0: any); otherwise zeros. */
static inline Live *live_in(const NativeCall *call, LiveKind kind) {
    Live *live = cti_live(call->world, cti_resolve(call->world, POOL_LIVES, call->in[0].bits));
    return !kind || live->kind == kind ? live : cti_live(call->world, 0);
}

static inline bool is_running(const Live *live) { return live->kind && !(live->flags & LIVE_ENDED); }

static inline bool fail_native(NativeCall *call, const char *text) {
    cti_fault(call->world, text);
    call->failed = true;
    return false;
}

static inline bool finite_in(NativeCall *call, int first, int count) {
    for (int i = first; i < first + count; i++)
        if (!cti_is_finite(call->in[i].num)) return fail_native(call, NOT_FINITE);
    return true;
}

/* A native that gives a list pushes its items between these two. NULL after a fault. */
ct_value *cti_begin_list(NativeCall *call);
void cti_end_list(NativeCall *call, ct_value *list);

#endif
