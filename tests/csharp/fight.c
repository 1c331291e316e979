/* Plays a fight of the roster with seeded inputs of every kind, and prints a digest of every result, reading and event,
 * and the world's checksum. checks/Fight.cs plays the same through the binding. Usage: fight <roster.ctb */
#include "cantrip.h"
#include "roster.h"

#include <inttypes.h>
#include <stdio.h>

enum { UNITS = 8, FRAMES = 3600, INPUTS = 32 };

static ct_pack *pack;
static ct_world *world;
static ct_unit units[UNITS];
static uint64_t digest, events, dice;

static void note(uint64_t word) { digest = (digest ^ digest >> 29 ^ word) * UINT64_C(1099511628211); }
static void note_number(double number) { note((ct_value){.num = number}.bits); }

static uint32_t roll(uint32_t sides) {
    dice = dice * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(dice >> 33) % sides;
}

static ct_id any(ct_kind kind) { return 1 + roll(ct_count(pack, kind)); }

static void hear(ct_world *from, const ct_event *event, void *user) {
    (void)from, (void)user;
    const uint64_t words[] = {
        event->type,  event->kind,  (uint64_t)event->time, event->id,     event->unit.bits,        event->source.bits,
        event->skill, event->buff,  event->track,          event->reason, (uint64_t)event->length, event->effect.bits,
        event->line,  event->column};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) note(words[i]);
    note_number(event->progress);
    for (size_t i = 0; i < event->data_size / sizeof(ct_value); i++) note(((const ct_value *)event->data)[i].bits);
    events++;
}

static ct_result give_input(ct_unit *slot) {
    ct_unit unit = *slot, other = units[roll(UNITS)];
    ct_id skill = any(CT_KIND_SKILL);
    uint32_t small = roll(3);
    ct_vec place = {(double)roll(64) / 8, 0, 0};
    place.z = (double)roll(64) / 8;
    ct_cast_options aim = {sizeof aim, small ? (ct_unit){0} : other, (ct_aim)small, place};
    ct_apply_options dose = {sizeof dose, other, .duration = small * CT_SECOND, .stacks = small, .level = 2};
    ct_server_time late = {sizeof late, .started = ct_now(world) - CT_SECOND / 4, .now = ct_now(world)};
    if (!ct_is_alive(world, unit)) {
        ct_despawn(world, unit);
        ct_spawn_options options = {sizeof options, (int32_t)small, place, dice, {1, 0, 0}};
        return ct_spawn(world, any(CT_KIND_UNIT), &options, slot);
    }
    switch (roll(INPUTS)) {
    case 0: return ct_set_velocity(world, unit, small ? (ct_vec){0, 0, 0} : place);
    case 1: return ct_steer(world, unit, place);
    case 2: return ct_teleport(world, unit, place);
    case 3: return ct_set_position(world, unit, place);
    case 4: return ct_set_facing(world, unit, place);
    case 5: return ct_stop(world, unit, 0);
    case 6: return ct_let_go(world, unit, 0);
    case 7: return ct_learn_skill(world, unit, skill, small);
    case 8: return ct_set_slot(world, unit, 1 + small, skill);
    case 9: return ct_take_talent(world, unit, any(CT_KIND_TALENT), NULL);
    case 10: return ct_refund_talent(world, unit, any(CT_KIND_TALENT), NULL);
    case 11: return ct_reset_talents(world, unit, 0);
    case 12: return ct_attach(world, unit, any(CT_KIND_PART), NULL, 0);
    case 13: return ct_enable(world, unit, any(CT_KIND_PART), small);
    case 14: return ct_detach(world, unit, any(CT_KIND_PART));
    case 15: return ct_apply(world, unit, any(CT_KIND_BUFF), &dose);
    case 16: return ct_remove(world, unit, any(CT_KIND_BUFF));
    case 17: return ct_set_parent(world, unit, other);
    case 18: return ct_set_attribute(world, unit, ROSTER_ATTRIBUTE_MANA, 500);
    case 19: return ct_follow(world, unit, skill, &late, &aim);
    default: ct_set_skill(world, unit, skill, 1 + small); return ct_cast(world, unit, skill, &aim, NULL);
    }
}

static void read_unit(ct_unit unit) {
    double hp;
    ct_vec position, facing;
    if (ct_get_attribute(world, unit, ROSTER_ATTRIBUTE_HP, &hp) != CT_OK) return;
    ct_get_position(world, unit, &position);
    ct_get_facing(world, unit, &facing);
    note_number(hp), note_number(position.x), note_number(position.z), note_number(facing.x);
    note(ct_is_busy(world, unit));
}

int main(void) {
    static char bytes[1 << 20];
    size_t size = fread(bytes, 1, sizeof bytes, stdin);
    ct_world_options options = {.size = sizeof options, .seed = 11, .step = CT_SECOND / 50, .fuel = 5000};
    if (ct_pack_load(bytes, size, NULL, &pack) != CT_OK || ct_world_create(pack, &options, &world) != CT_OK) return 1;
    ct_on_clip(world, 0, 0, &(ct_clip_callbacks){sizeof(ct_clip_callbacks), hear, hear, hear, NULL});
    ct_listen(world, CT_EVENT_NOTICE, 0, true);
    ct_listen(world, CT_EVENT_FAULT, 0, true);
    for (int frame = 0; frame < FRAMES; frame++) {
        note((uint64_t)give_input(&units[frame % UNITS]));
        note((uint64_t)ct_advance(world, CT_SECOND / 60));
        for (const ct_event *event; (event = ct_poll(world));) hear(world, event, NULL);
        read_unit(units[frame % UNITS]);
    }
    printf("%" PRIu64 " events, digest %016" PRIx64 ", checksum %016" PRIx64 "\n", events, digest, ct_checksum(world));
    ct_world_destroy(world);
    ct_pack_destroy(pack);
    return 0;
}
