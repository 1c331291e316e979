/* The inputs that a replay holds, and how each is given again.
 *
 * X(NAME, number, arguments, call). Numbers never change. The arguments are a letter each, in the order of the cells
 * that the input passes to CT_RECORD:
 *
 *   u a unit   a an action   e a cast, buff, projectile or field   i an integer or a time   n a num   v a vec, as three
 *   s a string   U S B A E T R P V X  an id of the table that CT_ID_LETTERS gives   d the cells of the last id's type
 *
 * The call has those cells in `a`, and for `d`, which takes no cell, `data` and `size`. */
#ifndef CT_REPLAY_INPUTS_H
#define CT_REPLAY_INPUTS_H

/* clang-format off */
#define CT_INPUTS(X) \
    X(START_SCRIPT, 16, "X", cti_start_script(world, ID(0))) \
    X(SPAWN, 17, "Uiviv", ct_spawn(world, ID(0), \
        OPTIONS(ct_spawn_options, .team = (int32_t)a[1].integer, .position = VEC(2), .key = a[5].bits, .facing = VEC(6)), NULL)) \
    X(DESPAWN, 18, "u", ct_despawn(world, a[0].unit)) \
    X(SET_SKILL, 19, "uSi", ct_set_skill(world, a[0].unit, ID(1), ID(2))) \
    X(LEARN, 20, "uSi", ct_learn_skill(world, a[0].unit, ID(1), ID(2))) \
    X(SET_SLOT, 21, "uiS", ct_set_slot(world, a[0].unit, ID(1), ID(2))) \
    X(CAST, 22, "uSuiv", ct_cast(world, a[0].unit, ID(1), \
        OPTIONS(ct_cast_options, .target = a[2].unit, .aim = (ct_aim)ID(3), .at = VEC(4)), NULL)) \
    X(LET_GO, 23, "uS", ct_let_go(world, a[0].unit, ID(1))) \
    X(STOP, 24, "uS", ct_stop(world, a[0].unit, ID(1))) \
    X(APPLY, 25, "uBuiiid", ct_apply(world, a[0].unit, ID(1), OPTIONS(ct_apply_options, .source = a[2].unit, \
        .duration = a[3].time, .stacks = ID(4), .level = ID(5), .arguments = data, .arguments_size = size))) \
    X(REMOVE, 26, "uB", ct_remove(world, a[0].unit, ID(1))) \
    X(EMIT, 27, "Ed", ct_emit(world, ID(0), data, size)) \
    X(SET, 28, "uAn", ct_set_attribute(world, a[0].unit, ID(1), a[2].num)) \
    X(SET_POSITION, 29, "uv", ct_set_position(world, a[0].unit, VEC(1))) \
    X(TELEPORT, 30, "uv", ct_teleport(world, a[0].unit, VEC(1))) \
    X(SET_FACING, 31, "uv", ct_set_facing(world, a[0].unit, VEC(1))) \
    X(SET_VELOCITY, 32, "uv", ct_set_velocity(world, a[0].unit, VEC(1))) \
    X(STEER, 33, "uv", ct_steer(world, a[0].unit, VEC(1))) \
    X(TAKE_TALENT, 34, "uT", ct_take_talent(world, a[0].unit, ID(1), NULL)) \
    X(REFUND_TALENT, 35, "uT", ct_refund_talent(world, a[0].unit, ID(1), NULL)) \
    X(RESET_TALENTS, 36, "uR", ct_reset_talents(world, a[0].unit, ID(1))) \
    X(ATTACH, 37, "uPd", ct_attach(world, a[0].unit, ID(1), data, size)) \
    X(DETACH, 38, "uP", ct_detach(world, a[0].unit, ID(1))) \
    X(ENABLE, 39, "uPi", ct_enable(world, a[0].unit, ID(1), a[2].bits)) \
    X(SET_VARIABLE, 40, "uVd", ct_set_variable(world, a[0].unit, ID(1), data, size)) \
    X(SET_PARENT, 41, "uu", ct_set_parent(world, a[0].unit, a[1].unit)) \
    X(FINISH_ACTION, 42, "ai", ct_finish_action(world, (ct_action){a[0].bits}, a[1].bits)) \
    X(FOLLOW, 43, "uSiiiiuiv", ct_follow(world, a[0].unit, ID(1), \
        OPTIONS(ct_server_time, .started = a[2].time, .now = a[3].time, .world_time = a[4].time, .manual = a[5].bits), \
        OPTIONS(ct_cast_options, .target = a[6].unit, .aim = (ct_aim)ID(7), .at = VEC(8)))) \
    X(DECIDE, 44, "uSiiiii", ct_decide(world, a[0].unit, ID(1), OPTIONS(ct_decision, .verdict = (ct_verdict)ID(2), \
        .to = a[3].time, .serial = ID(4), .started = a[5].time, .waited = a[6].time)))

#define CT_ID_LETTERS(X) \
    X('U', UNITS) X('S', SKILLS) X('B', BUFFS) X('A', ATTRIBUTES) X('E', EVENTS) X('T', TALENTS) X('R', TALENT_TREES) \
    X('P', PARTS) X('V', VARIABLES) X('X', SCRIPTS)
/* clang-format on */

#define CT_INPUT_NUMBER(NAME, number, arguments, call) INPUT_##NAME = (number),
typedef enum InputKind { CT_INPUTS(CT_INPUT_NUMBER) } InputKind;

#endif
