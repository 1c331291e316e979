/* Runs the optimiser's passes until they find no more to do. */
#include "ir.h"

enum { MOST_ROUNDS = 6, MOST_WEIGHT = 1 << 23 };

void close_gaps(Function *function) {
    uint32_t kept = 0;
    while (kept < function->ops.count && function->ops.items[kept].op != OP_DELETED) kept++;
    for (uint32_t i = kept; i < function->ops.count; i++)
        if (function->ops.items[i].op != OP_DELETED) function->ops.items[kept++] = function->ops.items[i];
    function->ops.count = kept;
}

/* Leaves out the registers that are no longer used. The loader makes its best steps only of the first 64. */
static void renumber_registers(Arena *scratch, Function *function) {
    uint32_t parameters = function->flags & CT_FUNCTION_FRAME ? 0 : function->parameters, count = 0;
    uint32_t *numbers = NEW_ARRAY(scratch, uint32_t, function->registers + 1);
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < function->ops.count; i++)
            for (int operand = 0; operand < 3; operand++) {
                Use use = use_of(&function->ops.items[i], operand);
                for (uint32_t r = 0; !pass && r < use.count; r++) numbers[*use.first + r] = true;
                if (pass && use.count) *use.first = numbers[*use.first];
            }
        for (uint32_t r = 0; !pass && r < function->registers; r++)
            if (numbers[r] || r < parameters) numbers[r] = count++;
    }
    function->registers = count > function->results ? count : function->results;
}

static bool has_calls(const Function *function) {
    for (uint32_t i = 0; i < function->ops.count; i++)
        if (function->ops.items[i].op == OP_CALL) return true;
    return false;
}

/* What one pass costs: it looks at every register at each label, and at each that an instruction covers. */
static uint64_t weight_of(Function *function) {
    uint64_t weight = (uint64_t)function->labels * function->registers;
    for (uint32_t i = 0; i < function->ops.count; i++) weight += 1 + use_of(&function->ops.items[i], 0).count;
    return weight;
}

uint64_t optimise(Arena *arena, Function *function) {
    uint64_t weight = weight_of(function);
    if (weight > MOST_WEIGHT) return 0;
    Arena scratch = {0};
    Ops given = function->ops;
    /* Values go straight to their variables before copies are seen through, which would keep both alive. */
    drop_dead_code(&scratch, function);
    if (has_calls(function) && inline_calls(&scratch, function)) {
        weight = weight_of(function);
        drop_dead_code(&scratch, function);
    }
    bool changed = true;
    for (int round = 0; changed && round < MOST_ROUNDS; round++) {
        changed = propagate_values(&scratch, function);
        changed |= simplify_jumps(&scratch, function);
        if (changed) drop_dead_code(&scratch, function);
    }
    if (function->labels && bring_operands_near(&scratch, function)) drop_dead_code(&scratch, function);
    renumber_registers(&scratch, function);
    Ops made = function->ops;
    if (made.count > given.capacity) given = (Ops){NEW_ARRAY(arena, Op, made.count), 0, made.count};
    for (given.count = 0; given.count < made.count; given.count++) given.items[given.count] = made.items[given.count];
    function->ops = given;
    arena_free(&scratch);
    return weight * MOST_ROUNDS;
}
