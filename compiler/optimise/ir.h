/* Code between lowering and the pack: the VM's own instructions, with labels for jumps and values for constants. */
#ifndef CANTRIP_IR_H
#define CANTRIP_IR_H

#include "compiler/source/source.h"
#include "vm/format/opcodes.h"

enum { OP_LABEL = OP_COUNT, OP_DELETED };

typedef struct Function Function;

typedef struct Op {
    uint32_t op, a, b, c, k; /* k is a label in jumps and in OP_LABEL; in a CONSTANT, what an id stands for */
    uint32_t results;        /* of CALL, NATIVE and QUERY */
    bool is_unread;          /* a CALL whose results nothing reads */
    bool is_last_use_of_c;   /* of a MIN or a MAX */
    bool is_ignored;         /* see CT_RESULT_IS_IGNORED */
    union {
        ct_value value;   /* CONSTANT */
        Function *callee; /* CALL */
    };
    Span place; /* no source for the library's code */
} Op;

typedef ARRAY(Op) Ops;

/* A label of this function or of one around it. */
typedef struct Target {
    Function *function;
    uint32_t label;
} Target;

/* A way out of a function: its outcome, and where that sends the function around it. */
typedef struct Exit {
    uint32_t outcome, label;
    Target beyond;
} Exit;

/* What lies in a run of a frame's slots. */
typedef struct Slot {
    const char *name;
    struct Type *type;
    uint32_t first, flags;
    bool is_lasting; /* see Symbol */
} Slot;

struct Function {
    const char *name;
    Span span;
    Function *outer;
    Ops ops;
    uint32_t flags, labels, parameters, results, registers, slots;
    bool gathers;             /* it keeps lists on the stack, above its own registers */
    bool repeats;             /* it runs again and again, as a pulse does */
    uint32_t copied;          /* how much code has been added by inlining it where it is worth more than usual */
    uint32_t id;              /* once it is in the pack */
    ARRAY(uint32_t) children; /* the ids of those whose `outer` it is */

    ARRAY(Slot) layout;
    RowSpan layout_rows;
    uint64_t fingerprint; /* of its code, with names in place of ids */
    bool is_declared;     /* it is a whole declaration, and not a piece of one */

    /* While it is being lowered */
    uint32_t next_register;
    uint32_t expansions; /* in all of a declaration: see `count_expansion` */
    Span place;
    ARRAY(Exit) exits;
};

static inline bool is_jump(uint32_t op) { return op >= OP_JUMP && op <= OP_JUMP_UNLESS; }

static inline Effect effect_of(const Op *op) {
    if (op->op == OP_CALL && !(op->callee->flags & CT_FUNCTION_QUIET)) return EFFECT_WRITES;
    return op->op == OP_NATIVE || (op->op == OP_GATHER && cti_natives[op->k].effect > EFFECT_KEPT)
               ? cti_natives[op->k].effect
           : op->op < OP_COUNT ? cti_opcodes[op->op].effect
                               : EFFECT_KEPT;
}

/* Inlines, folds constants and drops dead code. What a fight does is the same with or without it. Returns
 * the steps of effort that it took. */
uint64_t optimise(Arena *arena, Function *function);

ct_value compute(uint32_t op, ct_value b, ct_value c);

/* Runs a function now. False if it needs a world, faults, or takes too long. */
bool evaluate(const Function *function, ct_value *results, uint32_t *steps);

/* ---- The optimiser's passes. Each returns whether it changed anything ---- */

bool inline_calls(Arena *arena, Function *function);
bool propagate_values(Arena *scratch, Function *function);
bool simplify_jumps(Arena *scratch, Function *function);
bool drop_dead_code(Arena *scratch, Function *function);
bool bring_operands_near(Arena *scratch, Function *function);

/* Takes out the instructions that a pass has deleted. */
void close_gaps(Function *function);

/* A register operand of an instruction: which of a, b and c, and what it covers. */
typedef struct Use {
    uint32_t *first, count;
    bool reads, writes;
} Use;

static inline Use use_of(Op *op, int operand) {
    uint32_t *field = operand == 0 ? &op->a : operand == 1 ? &op->b : &op->c;
    Operand kind = op->op < OP_COUNT ? cti_opcodes[op->op].operands[operand] : OPERAND_NONE;
    if (kind <= OPERAND_OUT) return (Use){field, kind != OPERAND_NONE, kind != OPERAND_OUT, kind == OPERAND_OUT};
    bool edits = kind == OPERAND_EDIT_C || kind == OPERAND_EDIT_K,
         writes = kind == OPERAND_OUT_C || kind == OPERAND_RESULTS;
    return (Use){field, cti_operand_width(kind, op->c, op->k, op->results), !writes, writes || edits};
}

static inline bool covers(Use use, uint32_t r) { return r - *use.first < use.count; }

#endif
