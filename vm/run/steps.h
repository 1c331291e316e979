/* Steps: the form of the code that the interpreter runs. translate/ makes them as a pack is loaded, and nothing stores
 * them, so they can change freely. A step does the work of several instructions, and reads its operands where they are.
 */
#ifndef CT_STEPS_H
#define CT_STEPS_H

#include "../format/opcodes.h"

typedef enum Whence {
    FROM_R, /* a register */
    FROM_A, /* the accumulator: the num that the last step worked out, which the processor still holds */
    FROM_M, /* memory, from one of the bases below */
    FROM_K, /* the step's own constant */
    WHENCE_COUNT
} Whence;

/* A call copies this many arguments even if it has fewer. */
enum { CT_ARGUMENTS_COPIED = 4 };

/* The slots of the two frames that a function uses most, and the attributes of the last few units that it has found. */
enum { FRAME_BASES = 2, UNIT_BASES = 4, BASE_COUNT = FRAME_BASES + UNIT_BASES };

/* clang-format off */
/* X(operation, left, right, where the result goes besides the accumulator). One that goes nowhere else is not
 * checked. */
#define CT_USUAL_FORMS(X, NAME, to) \
    X(NAME, R, R, to) X(NAME, R, K, to) X(NAME, A, R, to) X(NAME, A, K, to) X(NAME, M, K, to)
#define CT_UNORDERED_FORMS(X, NAME, to) \
    CT_USUAL_FORMS(X, NAME, to) X(NAME, M, R, to) X(NAME, M, A, to) X(NAME, M, M, to)
#define CT_ORDERED_FORMS(X, NAME, to) \
    CT_UNORDERED_FORMS(X, NAME, to) X(NAME, R, A, to) X(NAME, R, M, to) X(NAME, A, M, to) X(NAME, K, R, to) \
    X(NAME, K, A, to) X(NAME, K, M, to)
#define CT_UPDATING_FORMS(X, NAME) X(NAME, M, R, M) X(NAME, M, A, M) X(NAME, M, K, M) X(NAME, M, M, M)
#define CT_CALCULATIONS(X) \
    CT_UNORDERED_FORMS(X, ADD, R) CT_UNORDERED_FORMS(X, ADD, A) CT_UPDATING_FORMS(X, ADD) \
    CT_ORDERED_FORMS(X, SUBTRACT, R) CT_UPDATING_FORMS(X, SUBTRACT) \
    CT_UNORDERED_FORMS(X, MULTIPLY, R) CT_UNORDERED_FORMS(X, MULTIPLY, A) \
    CT_USUAL_FORMS(X, DIVIDE, R) X(DIVIDE, R, A, R) X(DIVIDE, K, R, R) X(DIVIDE, K, A, R) \
    CT_USUAL_FORMS(X, QUOTIENT, R) X(QUOTIENT, R, A, R) \
    X(MOD, R, R, R) X(MOD, R, K, R) X(MOD, A, K, R) X(MOD, A, K, M) \
    CT_USUAL_FORMS(X, MIN, R) CT_USUAL_FORMS(X, MAX, R)

/* X(test, left, right, unused). Each is two steps, which jump if it holds and unless it does. */
#define CT_TESTS(X) \
    CT_ORDERED_FORMS(X, LESS, R) CT_ORDERED_FORMS(X, AT_MOST, R) CT_UNORDERED_FORMS(X, EQUAL, R) \
    X(SAME, R, R, R) X(SAME, R, K, R) X(SAME, M, K, R) X(LOOP_IS_OVER, R, R, R) X(LISTENED, R, R, R) \
    X(ALIVE, M, R, R) X(WANTED, M, R, R)

/* Natives that are so small and so common that the interpreter has them inline. */
#define CT_INLINE_NATIVES(X) \
    X(NOW) X(CASTER) X(TARGET) X(OWNER) X(STACKS) X(SELF) X(UNIT_SELF) X(ALIVE) X(LOOP_IS_OVER) X(CAUSE_CAST) \
    X(CAUSE_SKILL) X(CAUSE_BUFF)

/* FIND sets a base to the unit in a register. The rest are instructions, in cases that are known to be simple. */
#define CT_SPECIAL_STEPS(X) \
    X(FIND) X(FIND_CASTER) X(FIND_OWNER) X(FETCH) X(PUT_BACK) X(SET) X(UNIT_MEMBER) X(TIME_ADD_K) X(LOOP) \
    X(RETURN_ONE) X(WATCH_STEP) X(DRAIN_FOUND) X(APPLY_AS_USUAL)

/* Steps that often come together, and run with one dispatch. The later ones stay in place, for jumps to them. */
#define CT_TRIPLES(X) \
    X(CONSTANT, CONSTANT, CONSTANT) X(MOVE, MOVE, MOVE) X(FETCH, FETCH, FETCH) X(GET_FIELD, GET_FIELD, GET_FIELD) \
    X(CAUSE_CAST, CAUSE_SKILL, CAUSE_BUFF) X(OUTCOME, PROCEED, JUMP_UNLESS) X(TIME_ADD_K, GATHERED, JUMP_UNLESS) \
    X(CASTER, CONSTANT, CALL) X(OWNER, CONSTANT, CALL) X(TARGET, CASTER, APPLY_AS_USUAL) X(SETTLE, PROCEED, END)
#define CT_PAIRS(X) \
    X(MOVE, MOVE) X(MOVE, CONSTANT) X(CONSTANT, MOVE) X(CONSTANT, CONSTANT) X(FETCH, FETCH) X(CONSTANT, GET_MEMBER) \
    X(FIND, FIND) X(FIND, IF_ALIVE_M_R) X(FIND, UNLESS_ALIVE_M_R) X(TARGET, FIND) \
    X(CASTER, CONSTANT) X(OWNER, CONSTANT) X(CASTER, APPLY_AS_USUAL) X(DRAIN_FOUND, UNLESS_AT_MOST_M_K) \
    X(SETTLE, PROCEED) X(SETTLE, LOOP) X(PROCEED, END) X(OUTCOME, IF_SAME_R_K) \
    X(MULTIPLY_R_K_A, QUOTIENT_A_K_R) X(MULTIPLY_A_K_A, QUOTIENT_A_K_R) \
    X(MIN_A_K_R, MAX_A_K_R) X(MAX_A_K_R, MIN_A_K_R) X(MAX_R_K_R, MIN_A_K_R)
/* clang-format on */

/* Steps are numbered as opcodes are, and go on from there. */
#define CT_STEP_NUMBER(NAME) OP_##NAME,
#define CT_CALCULATION_NUMBER(NAME, left, right, to) OP_##NAME##_##left##_##right##_##to,
#define CT_TEST_NUMBERS(NAME, left, right, to) OP_IF_##NAME##_##left##_##right, OP_UNLESS_##NAME##_##left##_##right,
#define CT_PAIR_NUMBER(A, B) OP_##A##_THEN_##B,
#define CT_TRIPLE_NUMBER(A, B, C) OP_##A##_THEN_##B##_THEN_##C,
/* clang-format off */
enum {
    BEFORE_STEPS = OP_COUNT - 1,
    CT_INLINE_NATIVES(CT_STEP_NUMBER)
    OP_QUOTIENT, /* floor(b / c). This and the next are steps only in their forms */
    OP_LISTENED, /* WANTED, for a notice that nothing in the pack handles */
    
    CT_SPECIAL_STEPS(CT_STEP_NUMBER) CT_CALCULATIONS(CT_CALCULATION_NUMBER) CT_TESTS(CT_TEST_NUMBERS)
    CT_PAIRS(CT_PAIR_NUMBER) CT_TRIPLES(CT_TRIPLE_NUMBER)
    STEP_COUNT
};
/* clang-format on */

/* An operand in memory is an index in `a`, `b` or `c`, from the base at the same place in `bases`. */
typedef struct Step {
    const void *address; /* of the interpreter's code for it, where the C compiler can say */
    union {
        struct {
            uint32_t k;
            uint32_t next; /* the instruction at which a task that this suspends goes on */
        };
        ct_value value;
        const struct Step *to; /* a loop's top, a callee's heading, or a heading's first step */
    };
    union {
        int32_t leap;    /* of a jump forwards, in bytes */
        uint32_t origin; /* the instruction that it reports a fault at */
    };
    uint16_t op, a, b, c;
    uint8_t bases[3];
    bool of_library;
} Step;

/* Code is entered at the start of a function and after each wait. A heading comes before each such place. It is not
 * run. It has the step to go on with in `to`, the function's registers in `a`, the depths of its frame bases in
 * `bases`, how many of those there are in `b`, and whether it has a frame of its own in `c`. */

/* Each step's address by its number, or NULL if the interpreter goes by numbers. */
const void *const *cti_step_addresses(void);

#endif
