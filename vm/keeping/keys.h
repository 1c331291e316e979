/* The names of the fields of a save. A key is stored by its place in this list, so new ones go at the end. */
#ifndef CT_KEEPING_KEYS_H
#define CT_KEEPING_KEYS_H

/* clang-format off */
#define CT_KEYS(X) \
    X(id) X(name) X(value) X(kind) X(age) X(unit) X(x) X(y) X(z) X(generation) X(hold) X(attribute) X(variable) \
    X(type) X(key) X(spare) X(level) X(target) X(clips_begun) X(events_raised) X(committed) X(paid_this_round) \
    X(let_go) X(shield_fell) X(dormant) X(never_acted) X(only_held) X(enabled) X(hits) X(aim) X(point) X(direction) \
    X(strength) X(owner) X(caster) X(root) X(skill) X(stacks) X(pierced) X(effect) X(keeper) X(alive) X(removed) \
    X(has_dormant) X(own_clock) X(team) X(born) X(position) X(facing) X(steering) X(velocity) X(way) X(counted) \
    X(is_halted) X(jumps) X(evasions) X(clock_rate) X(clock_local) X(clock_world) X(last_posture) \
    X(last_posture_ended) X(random) X(casts_begun) X(launches) X(notices) X(own_level) X(slot) X(needs_slot) \
    X(is_usable) X(base) X(forgotten) X(radius) X(pace) X(tag) X(motion) X(talent) X(cast) X(buff) X(part) X(timer) \
    X(tail) X(next_key) X(parent) X(child) X(moving) X(tested) X(due) X(seed) X(units_spawned) X(lives_begun) \
    X(inputs) X(openings) X(first_unstarted) X(has_late_work) X(instants) X(instants_until) X(units) X(effects) \
    X(tasks) X(boxes) X(now) X(called) X(forked) X(on_unit_clock) X(lost_body) X(playing) X(releasing) X(released) \
    X(has_body) X(persisting) X(parked) X(decided) X(timed) X(steered) X(origin) X(opened) X(anchor) X(reached) \
    X(reached_rank) X(awaited) X(landing) X(rounds) X(pauses) X(owed_from) X(owed_until) X(traits) X(held) X(hook) \
    X(clip) X(since) X(amount) X(box) X(loops) X(in_force) X(lingering) X(task) X(closed) X(brief) X(track) \
    X(arguments) X(actor) X(entry) X(length) X(wait) X(owed) X(edges) X(serial) X(forks) X(outcome) X(at) X(charges) \
    X(order) X(first) X(delay) X(phase) X(outer) X(depth) X(state) X(at_its_end) X(placed) X(swapped) X(own) \
    X(replaces) X(begun) X(has_end) X(arrived) X(new_leg) X(spent) X(returning) X(has_order) X(expiring) X(pose) \
    X(before) X(holder_before) X(form) X(centre) X(size) X(w) X(pulses) X(interval) X(path) X(returns) X(lost) \
    X(seeks) X(pierce) X(bounces) X(speed) X(turn_rate) X(seek_range) X(travelled) X(flown) X(swept) X(flown_since) \
    X(contact) X(end) X(leg_start) X(bend_out) X(bend_in) X(leg_end) X(mark) X(side) X(memory) X(group) X(socket) \
    X(field) X(item) X(lasts) X(rotation) X(fingerprint) X(pack) X(goal) X(least_goal) X(clock_shift) X(stall_end) \
    X(stands) X(waited) \
    X(of_kind)
/* clang-format on */

#define CT_KEY_NUMBER(name) KEY_##name,
typedef enum Key { KEY_NONE, CT_KEYS(CT_KEY_NUMBER) KEY_COUNT } Key;

#endif
