/* The instruction set. These two tables feed the emitter, the optimiser, the verifier, the listing and the manual.
 *
 * Registers are untyped 64-bit cells on a scratch stack, and none survives a wait. What must last lives in the slots of
 * a task's frame, which nested functions reach by depth. Numbers never change, and new ones go at the end of a group.
 */
#ifndef CT_FORMAT_OPCODES_H
#define CT_FORMAT_OPCODES_H

#include "layout.h"

typedef struct Instruction {
    uint8_t op, flags;
    uint16_t a, b, c;
    uint32_t k;
} Instruction;

/* It was part of a function of the library, and the game's script ignores what that returns. */
enum InstructionFlag { CT_RESULT_IS_IGNORED = 1 };

/* What a, b and c can be. A run is several registers in a row. */
typedef enum Operand {
    OPERAND_NONE,
    OPERAND_IN,
    OPERAND_OUT,
    OPERAND_IN_C, /* runs as long as c says */
    OPERAND_OUT_C,
    OPERAND_EDIT_C,
    OPERAND_IN_K, /* runs as long as k says */
    OPERAND_EDIT_K,
    OPERAND_RESULTS, /* a run as long as the results of what k names */
    OPERAND_COUNT,
    OPERAND_DEPTH, /* how many frames out, or CT_WORLD_DEPTH */
    OPERAND_PLAIN
} Operand;

/* What k can be: a row of the table with that number, or one of these. */
enum { K_NONE = CT_TABLE_COUNT, K_PLAIN, K_JUMP, K_SLOT, K_NATIVE };
#define K_ROW(table) CT_TABLE_##table

/* In rising order of what the optimiser and the verifier must allow for. */
typedef enum Effect {
    EFFECT_PURE,   /* can be folded, or dropped if unused */
    EFFECT_READS,  /* can be dropped if unused */
    EFFECT_KEPT,   /* may jump, fault, roll dice or ask the game, but is allowed in a quiet function */
    EFFECT_WRITES, /* changes the world */
    EFFECT_HOLDS,  /* adds to the frame that it runs on */
    EFFECT_WAITS
} Effect;

enum {
    CT_WORLD_DEPTH = 0xffff,
    /* How a node ends. The compiler uses larger numbers for `break` and the like that leave a frame. */
    CT_OUTCOME_FAILURE = 0,
    CT_OUTCOME_SUCCESS = 1,
    CT_MAX_OUTCOME = 254,
    CT_OUTCOME_RUNNING = 255, /* of LEAD and WATCH */
    /* The run that APPLY takes: target, buff, source, duration, stacks, pierced states; then the buff's arguments. */
    CT_APPLY_CELLS = 6,
    /* That of LAUNCH and PLACE: the kind, source and unit; where from, which way and where to; and whether there is
     * such an end. Then the arguments. */
    CT_LAUNCH_CELLS = 13
};

/* clang-format off */
/* X(NAME, number, name, inputs, what a becomes). Each is `a = f(b, c)`, defined for every bit pattern. */
#define CT_ARITHMETIC(X) \
    X(ADD, 0, add, 2, "b + c") \
    X(SUBTRACT, 1, subtract, 2, "b - c") \
    X(MULTIPLY, 2, multiply, 2, "b * c") \
    X(DIVIDE, 3, divide, 2, "b / c") \
    X(MOD, 4, mod, 2, "the remainder of b / c, with the sign of c") \
    X(NEGATE, 5, negate, 1, "-b") \
    X(MIN, 6, min, 2, "the lesser of b and c") \
    X(MAX, 7, max, 2, "the greater of b and c") \
    X(ABS, 8, abs, 1, "b without its sign") \
    X(FLOOR, 9, floor, 1, "b rounded down") \
    X(CEIL, 10, ceil, 1, "b rounded up") \
    X(ROUND, 11, round, 1, "b rounded to the nearest, halves away from 0") \
    X(SQRT, 12, sqrt, 1, "the square root of b") \
    X(POW, 13, pow, 2, "b to the power c") \
    X(SIN, 14, sin, 1, "the sine of b degrees") \
    X(COS, 15, cos, 1, "the cosine of b degrees") \
    X(ATAN2, 16, atan2, 2, "the angle in degrees whose tangent is b / c") \
    X(LESS, 17, less, 2, "b < c, as nums") \
    X(AT_MOST, 18, at_most, 2, "b <= c, as nums") \
    X(EQUAL, 19, equal, 2, "b == c, as nums") \
    X(NEAR, 20, near, 2, "b == c within one part in 10^9") \
    X(NOT, 21, is_zero, 1, "whether b's bits are all 0") \
    X(SAME, 22, same, 2, "whether b and c have the same bits") \
    X(EARLIER, 23, earlier, 2, "b < c, as times") \
    X(TIME_ADD, 24, time_add, 2, "b + c, as times, stopping at forever") \
    X(TIME_SUBTRACT, 25, time_subtract, 2, "b - c, as times, stopping at forever") \
    X(TIME_MOD, 26, time_mod, 2, "the remainder of b / c, as times") \
    X(TO_NUM, 27, to_num, 1, "the flicks in b") \
    X(TO_TIME, 28, to_time, 1, "b flicks, rounded to the nearest") \
    X(UNION, 29, bits_or, 2, "the bits in b or in c") \
    X(WITHOUT, 30, bits_without, 2, "the bits in b and not in c") \
    X(SCALED, 31, scaled, 2, "b flicks, or forever if they are a multiple of time c and that is forever")

/* X(NAME, number, a, b, c, k, effect, what it does) */
#define CT_OPCODES(X) \
    X(MOVE, 48, OUT, IN, NONE, K_NONE, PURE, "a = b") \
    X(MOVE_RUN, 49, OUT_C, IN_C, COUNT, K_NONE, READS, "copies c registers from b to a") \
    X(CONSTANT, 50, OUT, NONE, NONE, K_ROW(CONSTANTS), PURE, "a = constant k") \
    X(ZERO, 51, OUT_C, NONE, COUNT, K_NONE, READS, "clears c registers from a") \
    X(LOAD, 52, OUT, DEPTH, NONE, K_SLOT, READS, "a = slot k of the frame b out") \
    X(STORE, 53, IN, DEPTH, NONE, K_SLOT, WRITES, "slot k of the frame b out = a") \
    X(LOAD_RUN, 54, OUT_C, DEPTH, COUNT, K_SLOT, READS, "LOAD, for c cells") \
    X(STORE_RUN, 55, IN_C, DEPTH, COUNT, K_SLOT, WRITES, "STORE, for c cells") \
    X(LOAD_AT, 56, OUT, DEPTH, IN, K_SLOT, READS, "LOAD, from slot k + offset c") \
    X(STORE_AT, 57, IN, DEPTH, IN, K_SLOT, WRITES, "STORE, to slot k + offset c") \
    X(PICK, 58, OUT, IN_K, IN, K_PLAIN, READS, "a = the register at offset c in the run of k at b") \
    X(PUT, 59, EDIT_K, IN, IN, K_PLAIN, KEPT, "the register at offset c in the run of k at a = b") \
    X(INDEX, 60, OUT, IN, IN, K_PLAIN, KEPT, "a = the offset of element b of c, each k wide; faults outside") \
    X(GET_MEMBER, 61, OUT, IN, IN, K_ROW(MEMBERS), READS, "a = cell c of variable k of live thing b, or 0") \
    X(SET_MEMBER, 62, IN, IN, IN, K_ROW(MEMBERS), WRITES, "cell c of variable k of live thing b = a") \
    X(GET_FIELD, 63, OUT, NONE, NONE, K_PLAIN, READS, "a = cell k of the event being handled") \
    X(SET_FIELD, 64, IN, NONE, NONE, K_PLAIN, WRITES, "cell k of the event being handled = a") \
    X(ATTRIBUTE, 65, OUT, IN, NONE, K_ROW(ATTRIBUTES), READS, "a = attribute k of unit b") \
    X(FINITE, 66, IN, NONE, NONE, K_NONE, KEPT, "faults unless a is a finite num") \
    X(JUMP, 67, NONE, NONE, NONE, K_JUMP, KEPT, "goes to k; going back costs fuel") \
    X(JUMP_IF, 68, IN, NONE, NONE, K_JUMP, KEPT, "goes forward to k if a") \
    X(JUMP_UNLESS, 69, IN, NONE, NONE, K_JUMP, KEPT, "goes forward to k unless a") \
    X(CALL, 70, RESULTS, IN_C, COUNT, K_ROW(FUNCTIONS), KEPT, "a = function k of b") \
    X(NATIVE, 71, RESULTS, IN_C, COUNT, K_NATIVE, KEPT, "a = native k of b") \
    X(QUERY, 72, RESULTS, IN_C, COUNT, K_ROW(QUERIES), KEPT, "a = the game's answer to query k of b") \
    X(RETURN, 73, IN_C, NONE, COUNT, K_NONE, KEPT, "ends in success, with the results at a") \
    X(END, 74, NONE, NONE, NONE, K_PLAIN, KEPT, "ends with outcome k") \
    X(SETTLE, 75, NONE, NONE, NONE, K_NONE, WRITES, "delivers pending notices, unless inside a handler") \
    X(PROCEED, 76, NONE, NONE, NONE, K_PLAIN, WRITES, "settles, then stops if cancelled; k is 1 on a persist track") \
    X(RUN, 77, DEPTH, IN_C, COUNT, K_ROW(FUNCTIONS), WRITES, "runs node k of b, from the frame a out, to its end") \
    X(OUTCOME, 78, OUT, NONE, NONE, K_NONE, READS, "a = how the last RUN, JOIN, ACTION, LEAD or WATCH ended") \
    X(START, 79, DEPTH, IN_C, COUNT, K_ROW(FUNCTIONS), HOLDS, "starts node k of b as a task of the frame a out") \
    X(FORK, 80, NONE, IN_C, COUNT, K_ROW(FUNCTIONS), HOLDS, "starts node k of b as a task that JOIN waits for") \
    X(JOIN, 81, NONE, NONE, NONE, K_NONE, WAITS, "waits until the forks decide") \
    X(WAIT, 82, IN, NONE, NONE, K_NONE, WAITS, "waits for time a on the task's clock") \
    X(WAIT_STEP, 83, NONE, NONE, NONE, K_NONE, WAITS, "waits for the next step") \
    X(SLEEP, 84, NONE, NONE, NONE, K_NONE, WAITS, "waits for WAKE") \
    X(WAKE, 85, DEPTH, NONE, NONE, K_NONE, HOLDS, "wakes the frame a out") \
    X(STAY, 86, NONE, NONE, NONE, K_NONE, WAITS, "keeps what the frame holds until it is closed") \
    X(PLAY, 87, NONE, NONE, NONE, K_ROW(TIMELINES), WAITS, "plays timeline k, and ends as it does") \
    X(ACTION, 88, NONE, IN_C, COUNT, K_ROW(ACTIONS), WAITS, "waits while the game does action k of b") \
    X(CUE, 89, NONE, IN_C, COUNT, K_ROW(CUES), WRITES, "plays clip k of b with no length") \
    X(OPEN, 90, PLAIN, IN_C, COUNT, K_ROW(CUES), HOLDS, "opens clip k of b; if a is 1, for the entry being played") \
    X(ATTACH, 91, NONE, IN_C, COUNT, K_ROW(FUNCTIONS), HOLDS, "starts node k of b as a task of the clip just opened") \
    X(LISTEN, 92, IN, IN, NONE, K_ROW(HANDLERS), HOLDS, "holds handler k for unit a at priority b") \
    X(MODIFY, 93, IN, NONE, NONE, K_ROW(MODIFIERS), HOLDS, "holds modifier k on unit a") \
    X(HOOK, 94, PLAIN, NONE, NONE, K_ROW(FUNCTIONS), HOLDS, "holds function k as a hook of kind a") \
    X(EVERY, 95, IN, IN, NONE, K_ROW(FUNCTIONS), HOLDS, "runs function k after time b, then with period a") \
    X(EMIT, 96, NONE, IN_C, COUNT, K_ROW(EVENTS), WRITES, "raises notice k of b") \
    X(ASK, 97, EDIT_C, NONE, COUNT, K_ROW(EVENTS), WRITES, "lets handlers change or refuse event k of a") \
    X(APPLY, 98, OUT, IN_C, COUNT, K_PLAIN, WRITES, "a = whether the buff at b landed; if k is 1, the frame holds it") \
    X(NOTE, 99, NONE, IN_C, COUNT, K_ROW(NOTES), KEPT, "reports note k of b") \
    X(WANTED, 100, OUT, IN, NONE, K_ROW(EVENTS), WRITES, "a = whether anyone would hear notice k about unit b") \
    X(DRAIN, 101, OUT, IN, IN, K_ROW(ATTRIBUTES), WRITES, "a = what really goes when c is taken from pool k of unit b") \
    X(LAUNCH, 102, OUT, IN_C, COUNT, K_PLAIN, WRITES, "a = the projectile at b, launched; if k is 1, the frame holds it") \
    X(PLACE, 103, OUT, IN_C, COUNT, K_PLAIN, WRITES, "the same for a field") \
    X(BIND, 104, IN, NONE, NONE, K_NONE, WRITES, "the next clip is played by unit a") \
    X(GATHER, 105, OUT, IN_C, COUNT, K_NATIVE, KEPT, "a = where the whole list from native k of b now lies") \
    X(GATHERED, 106, OUT, IN, NONE, K_NONE, READS, "a = the cell at b. A gathered list is its count, its items and a 0") \
    X(DISCARD, 107, IN, NONE, NONE, K_NONE, KEPT, "drops what this function has gathered since list a, or all if a is 0") \
    X(TUNE, 108, OUT, IN, NONE, K_ROW(STRINGS), READS, "a = b, after the modifiers of the running skill's number named k") \
    X(LEAD, 109, NONE, IN_C, COUNT, K_ROW(FUNCTIONS), HOLDS, "starts node k of b; if it runs on, closes any led before") \
    X(WATCH, 110, IN, NONE, NONE, K_NONE, WAITS, "waits for what it leads, for WAKE, or for time a; 0 is the next step") \
    X(AWAIT_START, 111, NONE, NONE, NONE, K_NONE, WAITS, "if its unit is new, waits for the end of the instant") \
    X(INSTALL, 112, OUT, IN_C, COUNT, K_ROW(PARTS), WRITES, "a = part k, attached to unit b, with the arguments after") \
    X(MARK, 113, NONE, NONE, NONE, K_PLAIN, KEPT, "tells a tool that is watching that its mark k is reached")

enum { CT_MAX_LISTED = 64 }; /* the capacity of the lists that natives return */

/* X(NAME, number, name, cells in, cells out, effect). The library binds to these by name, and documents them. */
#define CT_NATIVES(X) \
    X(NOW, 0, now, 0, 1, READS) \
    X(CASTER, 1, caster, 0, 1, READS) \
    X(TARGET, 2, target, 0, 1, READS) \
    X(OWNER, 3, owner, 0, 1, READS) \
    X(LEVEL, 4, level, 0, 1, READS) \
    X(STACKS, 5, stacks, 0, 1, READS) \
    X(SELF, 6, self, 0, 1, READS) \
    X(CAUSE_CAST, 7, cause_cast, 0, 1, READS) \
    X(RANDOM, 8, random, 0, 1, KEPT) \
    X(COMMIT, 9, commit, 0, 1, WRITES) \
    X(SET_ROUND, 10, set_round, 1, 0, WRITES) \
    X(LOOP_IS_OVER, 11, loop_is_over, 0, 1, READS) \
    X(RELEASE, 12, release, 0, 0, WRITES) \
    X(HOLD_STATE, 13, hold_state, 2, 1, HOLDS) \
    X(HOLD_SHIELD, 14, hold_shield, 0, 0, HOLDS) \
    X(SPAWN, 15, spawn, 8, 1, WRITES) \
    X(DESPAWN, 16, despawn, 1, 0, WRITES) \
    X(END_LIFE, 17, end_life, 1, 0, WRITES) \
    X(ALIVE, 18, alive, 1, 1, READS) \
    X(UNIT_KIND, 19, unit_kind, 1, 1, READS) \
    X(UNIT_SELF, 20, unit_self, 1, 1, READS) \
    X(TEAM, 21, team, 1, 1, READS) \
    X(SET_TEAM, 22, set_team, 2, 0, WRITES) \
    X(POSITION, 23, position, 1, 3, READS) \
    X(SET_POSITION, 24, set_position, 4, 0, WRITES) \
    X(UNITS_IN, 25, units_in, 21, 1 + CT_MAX_LISTED, READS) \
    X(VALUE, 26, value, 2, 1, READS) \
    X(BASE, 27, base, 2, 1, READS) \
    X(SET_BASE, 28, set_base, 3, 0, WRITES) \
    X(DRAIN, 29, drain, 3, 1, WRITES) \
    X(HAS_STATE, 30, has_state, 2, 1, READS) \
    X(IS_BLOCKED, 31, is_blocked, 2, 1, READS) \
    X(CAST, 32, cast, 7, 1, WRITES) \
    X(CHECK_CAST, 33, check_cast, 7, 1, READS) \
    X(LET_GO, 34, let_go, 2, 0, WRITES) \
    X(STOP, 35, stop, 2, 0, WRITES) \
    X(BUSY, 36, busy, 1, 1, READS) \
    X(CASTS, 37, casts, 1, 1 + CT_MAX_LISTED, READS) \
    X(SKILL_LEVEL, 38, skill_level, 2, 1, READS) \
    X(SET_LEVEL, 39, set_level, 3, 0, WRITES) \
    X(KNOWN, 40, known, 2, 1, READS) \
    X(COOLDOWN, 41, cooldown, 2, 1, READS) \
    X(CHARGES, 42, charges, 2, 1, READS) \
    X(REDUCE_COOLDOWN, 43, reduce_cooldown, 3, 0, WRITES) \
    X(BUFFS, 44, buffs, 1, 1 + CT_MAX_LISTED, READS) \
    X(FIND_BUFF, 45, find_buff, 2, 1, READS) \
    X(COUNT_STACKS, 46, count_stacks, 2, 1, READS) \
    X(REMOVE_KIND, 47, remove_kind, 2, 1, WRITES) \
    X(LIVE_END, 48, live_end, 1, 0, WRITES) \
    X(LIVE_RUNNING, 49, live_running, 1, 1, READS) \
    X(LIVE_KIND, 50, live_kind, 1, 1, READS) \
    X(LIVE_OWNER, 51, live_owner, 1, 1, READS) \
    X(LIVE_CASTER, 52, live_caster, 1, 1, READS) \
    X(LIVE_TARGET, 53, live_target, 1, 1, READS) \
    X(SET_LIVE_TARGET, 54, set_live_target, 2, 0, WRITES) \
    X(LIVE_LEVEL, 55, live_level, 1, 1, READS) \
    X(LIVE_ELAPSED, 56, live_elapsed, 1, 1, READS) \
    X(CAST_HELD, 57, cast_held, 1, 1, READS) \
    X(CAST_COMMITTED, 58, cast_committed, 1, 1, READS) \
    X(BUFF_STACKS, 59, buff_stacks, 1, 1, READS) \
    X(SET_BUFF_STACKS, 60, set_buff_stacks, 2, 0, WRITES) \
    X(BUFF_REMAINING, 61, buff_remaining, 1, 1, READS) \
    X(SET_BUFF_REMAINING, 62, set_buff_remaining, 2, 0, WRITES) \
    X(BUFF_PROGRESS, 63, buff_progress, 1, 1, READS) \
    X(BUFF_ACTIVE, 64, buff_active, 1, 1, READS) \
    X(KIND_TAG_CELL, 65, kind_tag_cell, 3, 1, READS) \
    X(BUFF_HAS_STATE, 66, buff_has_state, 2, 1, READS) \
    X(COMMIT_IF_NEVER, 67, commit_if_never, 0, 1, WRITES) \
    X(RESTORE, 68, restore, 3, 1, WRITES) \
    X(CAUSE_SKILL, 69, cause_skill, 0, 1, READS) \
    X(CAUSE_BUFF, 70, cause_buff, 0, 1, READS) \
    X(FACING, 71, facing, 1, 3, READS) \
    X(SET_FACING, 72, set_facing, 4, 0, WRITES) \
    X(VELOCITY, 73, velocity, 1, 3, READS) \
    X(SET_VELOCITY, 74, set_velocity, 4, 0, WRITES) \
    X(WALK, 75, walk, 6, 0, WRITES) \
    X(STEERING, 76, steering, 1, 3, READS) \
    X(SET_STEERING, 77, set_steering, 4, 0, WRITES) \
    X(RADIUS, 78, radius, 1, 1, READS) \
    X(SET_RADIUS, 79, set_radius, 2, 0, WRITES) \
    X(MOVE, 80, move, 4, 1, WRITES) \
    X(TELEPORT, 81, teleport, 4, 0, WRITES) \
    X(TAKE_REINS, 82, take_reins, 2, 1, HOLDS) \
    X(IS_FORCED, 83, is_forced, 1, 1, READS) \
    X(DISJOINT, 84, disjoint, 1, 0, WRITES) \
    X(TURN_TOWARDS, 85, turn_towards, 7, 3, READS) \
    X(CURVE_LENGTH, 86, curve_length, 12, 1, READS) \
    X(ALONG_CURVE, 87, along_curve, 13, 3, READS) \
    X(TOUCHES, 88, touches, 12, 1, READS) \
    X(SOCKET, 89, socket, 2, 3, READS) \
    X(SOCKET_ROTATION, 90, socket_rotation, 2, 4, READS) \
    X(HOLD_POSE, 91, hold_pose, 3, 0, HOLDS) \
    X(ACTOR, 92, actor, 0, 1, READS) \
    X(PROGRESS, 93, progress, 0, 1, READS) \
    X(CLIP_TIME, 94, clip_time, 0, 1, READS) \
    X(OPEN_HITBOX, 95, open_hitbox, 15, 0, HOLDS) \
    X(OPEN_HURTBOX, 96, open_hurtbox, 13, 0, HOLDS) \
    X(RESHAPE, 97, reshape, 13, 0, WRITES) \
    X(HIT_POINT, 98, hit_point, 0, 3, READS) \
    X(HIT_GROUP, 99, hit_group, 0, 1, READS) \
    X(LIVE_HITS, 100, live_hits, 1, 1, READS) \
    X(FLY, 101, fly, 30, 0, WRITES) \
    X(SPREAD, 102, spread, 13, 0, WRITES) \
    X(ANNOUNCE_PULSE, 103, announce_pulse, 0, 0, WRITES) \
    X(FIELD_PULSES, 104, field_pulses, 1, 1, READS) \
    X(FIELD_UNIT, 105, field_unit, 1, 1, READS) \
    X(INSIDE, 106, inside, 1, 1 + CT_MAX_LISTED, WRITES) \
    X(LIVE_POINT, 107, live_point, 1, 3, READS) \
    X(SET_LIVE_POINT, 108, set_live_point, 4, 0, WRITES) \
    X(LIVE_DIRECTION, 109, live_direction, 1, 3, READS) \
    X(SET_LIVE_DIRECTION, 110, set_live_direction, 4, 0, WRITES) \
    X(FLIGHT_SPEED, 111, flight_speed, 1, 1, READS) \
    X(SET_FLIGHT_SPEED, 112, set_flight_speed, 2, 0, WRITES) \
    X(TRAVELLED, 113, travelled, 1, 1, READS) \
    X(RETURNING, 114, returning, 1, 1, READS) \
    X(CHASE, 115, chase, 2, 0, WRITES) \
    X(REDIRECT, 116, redirect, 4, 0, WRITES) \
    X(SEND_BACK, 117, send_back, 1, 0, WRITES) \
    X(FORGET, 118, forget, 1, 0, WRITES) \
    X(PLAYHEAD, 119, playhead, 1, 1, READS) \
    X(JUMP, 120, jump, 2, 0, WRITES) \
    X(SET_PLAY_SPEED, 121, set_play_speed, 2, 0, WRITES) \
    X(SET_ROUNDS, 122, set_rounds, 2, 0, WRITES) \
    X(HOLD_TIMELINE, 123, hold_timeline, 0, 0, HOLDS) \
    X(PICK_TARGET, 124, pick_target, 3, 1, READS) \
    X(CAST_AIM, 125, cast_aim, 1, 1, READS) \
    X(QUEUED, 126, queued, 1, 1, READS) \
    X(REPLACE_CAST, 127, replace_cast, 2, 0, WRITES) \
    X(CAST_CHARGE, 128, cast_charge, 1, 1, READS) \
    X(SET_CAST_CHARGE, 129, set_cast_charge, 2, 0, WRITES) \
    X(LEARN, 130, learn, 3, 0, WRITES) \
    X(SET_SLOT, 131, set_slot, 3, 1, WRITES) \
    X(SKILL_IN_SLOT, 132, skill_in_slot, 2, 1, READS) \
    X(LEND_SKILL, 133, lend_skill, 3, 0, HOLDS) \
    X(TALENT_RANK, 134, talent_rank, 2, 1, READS) \
    X(CHECK_TALENT, 135, check_talent, 3, 1, READS) \
    X(CHANGE_TALENT, 136, change_talent, 3, 1, WRITES) \
    X(POINTS_SPENT, 137, points_spent, 2, 1, READS) \
    X(RESET_TALENTS, 138, reset_talents, 2, 0, WRITES) \
    X(HERE, 139, here, 0, 3, READS) \
    X(RANGE, 140, range, 2, 1, READS) \
    X(UNIT_TIME, 141, unit_time, 1, 1, READS) \
    X(TAKE_OVER, 142, take_over, 0, 0, WRITES) \
    X(DROP_LED, 143, drop_led, 1, 0, HOLDS) \
    X(THIS_TASK, 144, this_task, 0, 1, READS) \
    X(TASK_RUNS, 145, task_runs, 1, 1, READS) \
    X(END_TASK, 146, end_task, 1, 0, WRITES) \
    X(FOLLOW_TASK, 147, follow_task, 1, 1, HOLDS) \
    X(FIND_PART, 148, find_part, 2, 1, READS) \
    X(HOLD_PART, 149, hold_part, 2, 0, HOLDS) \
    X(DETACH, 150, detach, 2, 1, WRITES) \
    X(ENABLE, 151, enable, 3, 1, WRITES) \
    X(PART_ENABLED, 152, part_enabled, 1, 1, READS) \
    X(PARENT, 153, parent, 1, 1, READS) \
    X(SET_PARENT, 154, set_parent, 2, 0, WRITES) \
    X(CHILDREN, 155, children, 1, 1 + CT_MAX_LISTED, READS) \
    X(WAS_CARRIED, 156, was_carried, 1, 1, READS) \
    X(REACH_POINT, 157, reach_point, 0, 1, WRITES) \
    X(LEAVE_POINT, 158, leave_point, 1, 0, WRITES) \
    X(OBEY_POINT, 159, obey_point, 2, 0, WRITES) \
    X(CAST_FOLLOWS, 160, cast_follows, 1, 1, READS) \
    X(DECIDE, 161, decide, 3, 1, WRITES) \
    X(PASS_DECISION, 162, pass_decision, 7, 1, WRITES) \
    X(FOLLOW_SERVER, 163, follow_server, 10, 1, WRITES) \
    X(RESUMED, 164, resumed, 0, 1, READS)
/* clang-format on */

#define CT_ARITHMETIC_NUMBER(NAME, number, name, inputs, text) OP_##NAME = (number),
#define CT_OPCODE_NUMBER(NAME, number, a, b, c, k, effect, text) OP_##NAME = (number),
typedef enum Opcode { CT_ARITHMETIC(CT_ARITHMETIC_NUMBER) CT_OPCODES(CT_OPCODE_NUMBER) OP_COUNT } Opcode;

#define CT_NATIVE_NUMBER(NAME, number, name, in, out, effect) NATIVE_##NAME = (number),
typedef enum Native { CT_NATIVES(CT_NATIVE_NUMBER) NATIVE_COUNT } Native;

typedef struct OpcodeInfo {
    const char *name; /* NULL for a number that is not in use */
    uint8_t operands[3], k, effect;
} OpcodeInfo;

typedef struct NativeInfo {
    const char *name;
    uint8_t in, out, effect;
} NativeInfo;

extern const OpcodeInfo cti_opcodes[OP_COUNT];
extern const NativeInfo cti_natives[NATIVE_COUNT];

static inline bool cti_is_arithmetic(unsigned op) { return op < OP_MOVE; }

/* Whether the next instruction is never reached from this one. */
static inline bool cti_is_terminal(unsigned op) {
    return op == OP_JUMP || op == OP_RETURN || op == OP_END || op == OP_STAY || op == OP_PLAY;
}

/* Whether a task can be found waiting just after this instruction. */
static inline bool cti_may_suspend(unsigned op) {
    return op == OP_RUN || (op < OP_COUNT && cti_opcodes[op].effect == EFFECT_WAITS && !cti_is_terminal(op));
}

/* How many registers an operand covers: 0 if it is no register. */
uint32_t cti_operand_width(Operand operand, uint32_t c, uint32_t k, uint32_t results);

#endif
