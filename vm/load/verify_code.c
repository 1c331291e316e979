/* Verifies one function's instructions: operands, jumps, call shapes, and what may be done where. */
#include "pack.h"

typedef struct Check {
    const ct_pack *pack;
    uint32_t id, frame; /* the function, and the function whose frame it runs on */
    const FunctionRow *function;
} Check;

/* The function whose frame is `depth` out, or 0. */
static uint32_t function_at(const Check *check, uint32_t depth) {
    if (depth == CT_WORLD_DEPTH) return check->pack->whole.start;
    if (depth > CT_MAX_FRAME_DEPTH) return 0;
    uint32_t frame = check->frame;
    while (depth--) frame = check->pack->functions[frame].outer;
    return frame;
}

static bool k_fits(const Check *check, Instruction in, uint32_t index) {
    switch (cti_opcodes[in.op].k) {
    case K_NONE:
    case K_PLAIN: return true;
    case K_NATIVE: return in.k < NATIVE_COUNT;
    case K_JUMP: return in.k < check->function->code.count && (in.op == OP_JUMP || in.k > index);
    case K_SLOT: {
        uint32_t cells = cti_opcodes[in.op].operands[2] == OPERAND_COUNT ? in.c : 1;
        return (uint64_t)in.k + cells <= check->pack->functions[function_at(check, in.b)].slots;
    }
    case CT_TABLE_CONSTANTS: return in.k < check->pack->counts[CT_TABLE_CONSTANTS];
    default: return cti_is_id(check->pack, (Table)cti_opcodes[in.op].k, in.k);
    }
}

uint32_t cti_width_of_operand(const ct_pack *pack, const Instruction *in, int operand) {
    Operand kind = (Operand)cti_opcodes[in->op].operands[operand];
    if (kind != OPERAND_RESULTS) return cti_operand_width(kind, in->c, in->k, 0);
    return in->op == OP_CALL     ? pack->functions[in->k].results
           : in->op == OP_NATIVE ? cti_natives[in->k].out
                                 : cti_width(pack, pack->queries[in->k].result);
}

static bool registers_fit(const Check *check, Instruction in) {
    const uint32_t values[3] = {in.a, in.b, in.c};
    for (int i = 0; i < 3; i++) {
        Operand operand = cti_opcodes[in.op].operands[i];
        if (operand == OPERAND_NONE && values[i]) return false;
        if (operand == OPERAND_DEPTH && !function_at(check, values[i])) return false;
        if (operand == OPERAND_NONE || operand >= OPERAND_COUNT) continue;
        if ((uint64_t)values[i] + cti_width_of_operand(check->pack, &in, i) > check->function->registers) return false;
    }
    return true;
}

static bool is_own_routine(const Check *check, uint32_t function, uint32_t parameters, uint32_t results) {
    return function < check->id && cti_is_routine(check->pack, function, check->frame, parameters, results);
}

static bool is_node_of(const Check *check, uint32_t outer, uint32_t function, uint32_t parameters) {
    const FunctionRow *row = &check->pack->functions[function];
    return function < check->id && row->flags & CT_FUNCTION_FRAME && (!row->outer || row->outer == outer) &&
           row->parameters == parameters;
}

static bool is_node(const Check *check, uint32_t function, uint32_t parameters) {
    return is_node_of(check, check->frame, function, parameters);
}

/* A task is kept in memory by the frame around it, and so in the end by the root of its cast. A node that went
 * straight to the frame of the skill could outlast that root. */
static bool stays_in_cast(const Check *check, uint32_t depth) {
    for (uint32_t passed = 0; passed < depth; passed++)
        if (check->pack->is_cast_body[function_at(check, passed)]) return false;
    return true;
}

static bool timeline_fits(const Check *check, uint32_t timeline) {
    RowSpan entries = check->pack->timelines[timeline].entries;
    for (uint32_t i = 0; i < entries.count; i++) {
        const EntryRow *entry = &check->pack->entries[entries.first + i];
        uint32_t slots = check->function->slots;
        if (entry->routine &&
            (!is_own_routine(check, entry->routine, 0, 0) || check->pack->functions[entry->routine].outer != check->id))
            return false;
        if (entry->flags & CT_ENTRY_COMPUTED && (entry->start >= slots || entry->end >= slots)) return false;
    }
    return true;
}

static bool shape_fits(const Check *check, Instruction in) {
    const ct_pack *pack = check->pack;
    switch (in.op) {
    case OP_CALL: return in.k < check->id && cti_is_routine(pack, in.k, 0, in.c, pack->functions[in.k].results);
    case OP_GATHER: return in.c == cti_natives[in.k].in && cti_natives[in.k].out == 1 + CT_MAX_LISTED;
    case OP_LAUNCH:
    case OP_PLACE: return in.c >= CT_LAUNCH_CELLS && (!in.k || check->frame);
    case OP_NATIVE: return in.c == cti_natives[in.k].in;
    case OP_QUERY: return in.c == cti_width(pack, pack->queries[in.k].type);
    case OP_RETURN: return in.c == check->function->results;
    case OP_END: return in.k <= CT_MAX_OUTCOME && !check->function->results;
    case OP_START: return in.a != CT_WORLD_DEPTH && is_node(check, in.k, in.c);
    case OP_RUN:
        return check->frame && in.a != CT_WORLD_DEPTH && is_node_of(check, function_at(check, in.a), in.k, in.c) &&
               (!pack->functions[in.k].outer || stays_in_cast(check, in.a));
    case OP_FORK:
    case OP_LEAD: return check->frame == check->id && is_node(check, in.k, in.c);
    case OP_INSTALL: return in.c == 1 + cti_width(pack, pack->parts[in.k].type);
    case OP_ATTACH: return is_node(check, in.k, in.c);
    case OP_PLAY: return check->frame == check->id && timeline_fits(check, in.k);
    case OP_ACTION: return in.c == cti_width(pack, pack->actions[in.k].type);
    case OP_CUE:
    case OP_OPEN: {
        const ClipRow *clip = &pack->clips[pack->cues[in.k].clip];
        return in.c == cti_width(pack, clip->type) && clip->body < check->id;
    }
    case OP_LISTEN: return is_own_routine(check, pack->handlers[in.k].routine, 0, 0);
    case OP_MODIFY:
        return is_own_routine(check, pack->modifiers[in.k].routine, 0, 1) &&
               pack->functions[pack->modifiers[in.k].routine].flags & CT_FUNCTION_QUIET;
    case OP_HOOK: return in.a == CT_HOOK_STAND_IN || (in.a < CT_HOOK_COUNT && is_own_routine(check, in.k, 1, 0));
    case OP_EVERY: return is_own_routine(check, in.k, 0, 0);
    case OP_EMIT:
    case OP_ASK:
        return in.c == cti_width(pack, pack->events[in.k].type) &&
               (in.op == OP_ASK) == ((pack->events[in.k].flags & CT_EVENT_IS_ASKED) != 0);
    case OP_APPLY: return in.c >= CT_APPLY_CELLS && (!in.k || check->frame);
    case OP_DRAIN: return pack->attributes[in.k].is_pool;
    case OP_NOTE: return in.c == cti_width(pack, pack->notes[in.k].type);
    default: return true;
    }
}

static bool effect_is_allowed(const Check *check, Instruction in) {
    Effect effect = in.op == OP_NATIVE || in.op == OP_GATHER ? cti_natives[in.k].effect : cti_opcodes[in.op].effect;
    if (in.op == OP_CALL && !(check->pack->functions[in.k].flags & CT_FUNCTION_QUIET)) effect = EFFECT_WRITES;
    if (in.op == OP_RUN && check->pack->functions[in.k].flags & CT_FUNCTION_WAITS) effect = EFFECT_WAITS;
    if (effect >= EFFECT_WRITES && check->function->flags & CT_FUNCTION_QUIET) return false;
    if (effect >= EFFECT_HOLDS && !check->frame) return false;
    return effect < EFFECT_WAITS || check->function->flags & CT_FUNCTION_WAITS;
}

const char *cti_verify_code(const ct_pack *pack, uint32_t function, uint32_t *timelines) {
    const Check check = {pack, function, cti_frame_function(pack, function), &pack->functions[function]};
    const Instruction *code = pack->code + check.function->code.first;
    uint32_t earlier = *timelines;
    bool forks = false;
    for (uint32_t i = 0; i < check.function->code.count; i++) {
        Instruction in = code[i];
        if (in.op >= OP_COUNT || !cti_opcodes[in.op].name || in.flags > CT_RESULT_IS_IGNORED)
            return "an opcode is unknown";
        if (!k_fits(&check, in, i)) return "an instruction jumps or refers outside its bounds";
        if (!registers_fit(&check, in)) return "an instruction uses a register outside its frame";
        if (!shape_fits(&check, in)) return "a call does not match what it calls";
        if (in.op == OP_PLAY && (*timelines != earlier || in.k <= earlier))
            return "a timeline is not played by one function, in order";
        if (in.op == OP_PLAY) *timelines = in.k;
        forks |= in.op == OP_FORK;
        if (forks && *timelines != earlier) return "a timeline has forks"; /* a task has one count for both */
        if (!effect_is_allowed(&check, in)) return "code waits or acts where it may not";
    }
    return cti_is_terminal(code[check.function->code.count - 1].op) ? NULL : "a function runs off its end";
}
