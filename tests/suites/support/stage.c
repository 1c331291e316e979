#include "stage.h"

Stage stage;

int open_theatre(void **state) {
    (void)state;
    stage.pack = load_file("tests/suites/content/embedding.skill", (CompileOptions){0});
    return 0;
}

int close_theatre(void **state) {
    (void)state;
    ct_pack_destroy(stage.pack);
    return 0;
}

int clear_stage(void **state) {
    (void)state;
    ct_world_destroy(stage.world);
    forget_events(&stage.heard);
    size_t leaked = stage.ledger.bytes_held;
    stage = (Stage){.pack = stage.pack};
    assert_int_equal(leaked, 0);
    return 0;
}

void reset_stage(ct_world_options options) {
    clear_stage(NULL);
    options.size = sizeof options;
    options.allocator = allocator_of(&stage.ledger);
    assert_ok(ct_world_create(stage.pack, &options, &stage.world));
    stage.hero = spawn_on_team(ID(UNIT, hero), 1);
    stage.foe = spawn_on_team(ID(UNIT, dummy), 2);
}

int set_stage(void **state) {
    (void)state;
    reset_stage((ct_world_options){0});
    return 0;
}

ct_unit spawn_on_team(ct_id kind, int32_t team) {
    ct_unit unit;
    assert_ok(ct_spawn(stage.world, kind, &(ct_spawn_options){.size = sizeof(ct_spawn_options), .team = team}, &unit));
    return unit;
}

double value_of(ct_unit unit, ct_id attribute) {
    double value;
    assert_ok(ct_get_attribute(stage.world, unit, attribute, &value));
    return value;
}

uint32_t stacks_of(ct_unit unit, ct_id buff) {
    uint32_t stacks;
    assert_ok(ct_get_stacks(stage.world, unit, buff, &stacks));
    return stacks;
}

ct_result press(ct_id skill) { return ct_cast(stage.world, stage.hero, skill, NULL, NULL); }

ct_result give(ct_id buff) { return ct_apply(stage.world, stage.hero, buff, NULL); }

void hear(ct_event_type type, ct_id kind) {
    assert_ok(ct_on_event(stage.world, type, kind, record_event, &stage.heard));
}
