/* Lowers `while`, `for` and `sequence loop`. */
#include "lowerer.h"

static Lowerer inside_loop(const Lowerer *outer, const Node *loop) {
    Lowerer inner = *outer;
    inner.on_break = new_label(outer);
    inner.on_continue = new_label(outer);
    inner.in_slots = loop->effects & (WAITS | NESTS);
    return inner;
}

static Symbol *keep_for_loop(const Lowerer *lowerer, Type *type, uint32_t value) {
    Symbol *variable = hidden_variable(lowerer, type);
    allocate(lowerer, variable);
    write_variable(lowerer, variable, value);
    return variable;
}

void lower_while(const Lowerer *outer, const Node *loop) {
    Lowerer inner = inside_loop(outer, loop);
    Target again = new_label(outer);
    put_label(outer, again);
    jump_when(outer, loop->value, false, inner.on_break);
    lower_block(&inner, loop->body, false);
    put_label(outer, inner.on_continue);
    set_place(outer, loop->span);
    emit_jump(outer, OP_JUMP, 0, again);
    put_label(outer, inner.on_break);
}

/* Whether an expression is a call of a native that makes a list, or of a fn that only passes such a list on. */
static bool can_gather(const Node *call) {
    if (call->kind != NODE_CALL || !call->type->element) return false;
    const Symbol *callee = call->symbol;
    return callee->implementation == BY_NATIVE ||
           (callee->implementation == IN_SCRIPT && callee->node->value && can_gather(callee->node->value));
}

/* Leaves the whole list on the stack, however long it is, and returns the register that says where. */
static uint32_t gather(const Lowerer *lowerer, const Node *call) {
    const Symbol *callee = call->symbol;
    uint32_t width, arguments = lower_arguments(lowerer, call->items, 0, &width);
    set_place(lowerer, call->span);
    if (callee->implementation == BY_NATIVE) {
        emit(lowerer, OP_DISCARD,
             lowerer->gatherer == lowerer->function ? read_variable(lowerer, lowerer->gathered)
                                                    : constant(lowerer, (ct_value){0}),
             0, 0, 0);
        lowerer->function->gathers = true;
        return emit(lowerer, OP_GATHER, reserve(lowerer, 1), arguments, width, callee->number)->a;
    }
    Symbol *originals = NEW_ARRAY(lowerer->arena, Symbol, callee->parameters.count);
    for (uint32_t i = 0; i < callee->parameters.count; i++) {
        Symbol *parameter = callee->parameters.items[i];
        originals[i] = *parameter;
        parameter->function = lowerer->function;
        parameter->index = arguments + callee->signature->fields.items[i].offset;
    }
    uint32_t list = gather(lowerer, callee->node->value);
    for (uint32_t i = 0; i < callee->parameters.count; i++) *callee->parameters.items[i] = originals[i];
    return list;
}

/* What a `for` goes through. A list is copied first, so the body may change the original. */
typedef struct Course {
    const Symbol *index, *bound; /* the end of a range, a whole list, or where a gathered list lies */
    Type *list;
    bool is_gathered;
} Course;

static Course begin_course(const Lowerer *outer, Lowerer *inner, const Node *loop) {
    const Node *over = loop->value;
    Type *num = &outer->program->types.num;
    Course course = {.list = over->type, .is_gathered = over->type && !(loop->effects & WAITS) && can_gather(over)};
    Type *kept = course.list && !course.is_gathered ? course.list : num;
    uint32_t first = course.list ? constant(outer, (ct_value){0}) : reserve(outer, 1),
             last = course.is_gathered ? gather(outer, over) : reserve(outer, kept->width);
    if (!course.list) lower_stored(outer, over->left, first);
    if (!course.is_gathered) lower_stored(outer, course.list ? over : over->right, last);
    course.index = keep_for_loop(inner, num, course.is_gathered ? last : first);
    course.bound = keep_for_loop(inner, kept, last);
    if (!course.is_gathered) return course;
    inner->gathered = course.bound;
    inner->gatherer = inner->function;
    if (over->effects & WRITES) emit_aftermath(outer);
    return course;
}

/* The index is a place on the stack, a whole number as a time is. What natives list are handles, so only the end is 0.
 */
static void take_gathered(const Lowerer *lowerer, const Course *course, const Symbol *variable, Target end) {
    uint32_t at = read_variable(lowerer, course->index);
    write_variable(lowerer, course->index, operate(lowerer, OP_TIME_ADD, at, constant(lowerer, (ct_value){.bits = 1})));
    uint32_t item = operate(lowerer, OP_GATHERED, read_variable(lowerer, course->index), 0);
    emit_jump(lowerer, OP_JUMP_UNLESS, item, end);
    write_variable(lowerer, variable, item);
}

static void take_next(const Lowerer *lowerer, const Course *course, const Symbol *variable, Target end) {
    Place items = place_of_variable(lowerer, course->bound); /* a list starts with its count */
    uint32_t at = read_variable(lowerer, course->index);
    emit_jump(lowerer, OP_JUMP_UNLESS, operate(lowerer, OP_LESS, at, read_place(lowerer, items, 1)), end);
    write_variable(lowerer, variable,
                   course->list
                       ? read_place(lowerer, element_of(lowerer, items, course->list, at), course->list->element->width)
                       : at);
    write_variable(lowerer, course->index, operate(lowerer, OP_ADD, at, number(lowerer, 1)));
}

/* Each round of a `parallel for` or a `race for` is a task, with its own copy of the loop's variable. */
static void fork_round(const Lowerer *group, const Node *loop) {
    uint32_t item = read_variable(group, loop->symbol);
    Lowerer fork = begin_nested(group, CT_FUNCTION_FRAME, loop->body->span);
    allocate_parameter(&fork, loop->symbol);
    lower_statements(&fork, loop->body->items, loop->body->effects);
    emit(group, OP_FORK, 0, item, loop->symbol->type->width, finish_and_add(&fork));
}

void lower_for(const Lowerer *outer, const Node *loop) {
    Lowerer inner = inside_loop(outer, loop);
    Course course = begin_course(outer, &inner, loop);
    allocate(&inner, loop->symbol);
    Target again = new_label(outer);
    put_label(outer, again);
    (course.is_gathered ? take_gathered : take_next)(outer, &course, loop->symbol, inner.on_break);
    if (loop->word)
        fork_round(&inner, loop);
    else
        lower_block(&inner, loop->body, false);
    put_label(outer, inner.on_continue);
    set_place(outer, loop->span);
    emit_jump(outer, OP_JUMP, 0, again);
    put_label(outer, inner.on_break);
}

static void set_round(const Lowerer *lowerer, const Node *loop, bool paid) {
    if (loop->effects & COMMITS) emit_native(lowerer, NATIVE_SET_ROUND, 0, constant(lowerer, (ct_value){.bits = paid}));
}

void lower_looping_sequence(const Lowerer *outer, const Node *loop) {
    Lowerer inner = inside_loop(outer, loop);
    inner.on_let_go = inner.on_break;
    inner.looped = NULL;
    Lowerer round = inner;
    if (find_word(loop, "atomic")) round.on_let_go = (Target){0};
    Target again = new_label(outer), took_time = new_label(outer);
    put_label(outer, again);
    const Symbol *began = keep_for_loop(&inner, &outer->program->types.time, ask_native(outer, NATIVE_NOW));
    lower_block(&round, loop->body, true);
    put_label(outer, inner.on_continue);
    set_place(outer, loop->span);
    emit_jump(outer, OP_JUMP_UNLESS,
              operate(outer, OP_SAME, read_variable(outer, began), ask_native(outer, NATIVE_NOW)), took_time);
    check_boundary(&inner);
    emit(outer, OP_WAIT_STEP, 0, 0, 0, 0);
    put_label(outer, took_time);
    check_boundary(&inner);
    set_round(outer, loop, false);
    emit_jump(outer, OP_JUMP, 0, again);
    put_label(outer, inner.on_break);
    set_round(outer, loop, true);
}
