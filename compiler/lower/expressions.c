/* Lowers expressions, and finds the values of those that are constant. */
#include "lowerer.h"

enum { MAX_VALUE_DEPTH = 2000 };

uint32_t lower_value(const Lowerer *lowerer, const Node *node) {
    uint32_t to = reserve(lowerer, node->type->width);
    lower_into(lowerer, node, to);
    return to;
}

static bool may_not_be_finite(const Node *node) {
    if (node->kind == NODE_UNARY || node->kind == NODE_FIELD) return may_not_be_finite(node->left);
    return node->kind == NODE_BINARY || (node->kind == NODE_CALL && node->symbol->implementation == BY_OPCODE);
}

void lower_stored(const Lowerer *lowerer, const Node *node, uint32_t to) {
    lower_into(lowerer, node, to);
    if ((node->type->kind != CT_TYPE_NUM && node->type->kind != CT_TYPE_VEC) || !may_not_be_finite(node)) return;
    set_place(lowerer, node->span);
    for (uint32_t i = 0; i < node->type->width; i++) emit(lowerer, OP_FINITE, to + i, 0, 0, 0);
}

void jump_when(const Lowerer *lowerer, const Node *condition, bool truth, Target target) {
    if (condition->kind == NODE_UNARY && condition->op == OPERATOR_NOT) {
        jump_when(lowerer, condition->left, !truth, target);
    } else if (condition->kind == NODE_BINARY && (condition->op == OPERATOR_AND || condition->op == OPERATOR_OR)) {
        bool decisive = condition->op == OPERATOR_OR;
        Target past = new_label(lowerer);
        jump_when(lowerer, condition->left, decisive, decisive == truth ? target : past);
        jump_when(lowerer, condition->right, truth, target);
        put_label(lowerer, past);
    } else {
        uint32_t mark = lowerer->function->next_register;
        emit_jump(lowerer, truth ? OP_JUMP_IF : OP_JUMP_UNLESS, lower_value(lowerer, condition), target);
        lowerer->function->next_register = mark;
    }
}

/* ---- Operators ---- */

/* Leaves `to` false and jumps at the first difference. */
static void compare_cells(const Lowerer *lowerer, const Type *type, uint32_t op, const uint32_t sides[2], uint32_t at,
                          uint32_t to, Target differs) {
    if (type->element) {
        compare_cells(lowerer, &lowerer->program->types.num, op, sides, at, to, differs);
        for (uint32_t i = 0; i < type->capacity; i++)
            compare_cells(lowerer, type->element, op, sides, at + 1 + i * type->element->width, to, differs);
    } else if (type->kind == CT_TYPE_RECORD || type->kind == CT_TYPE_VEC) {
        for (uint32_t i = 0; i < type->fields.count; i++)
            compare_cells(lowerer, type->fields.items[i].type, op, sides, at + type->fields.items[i].offset, to,
                          differs);
    } else {
        for (uint32_t i = at; i < at + type->width; i++) {
            emit(lowerer, type->kind == CT_TYPE_NUM ? op : OP_SAME, to, sides[0] + i, sides[1] + i, 0);
            emit_jump(lowerer, OP_JUMP_UNLESS, to, differs);
        }
    }
}

static void lower_equality(const Lowerer *lowerer, const Type *type, uint32_t op, uint32_t left, uint32_t right,
                           uint32_t to) {
    Target done = new_label(lowerer);
    if (!type->width) emit_constant(lowerer, to, (ct_value){.bits = 1});
    compare_cells(lowerer, type, op, (const uint32_t[]){left, right}, 0, to, done);
    put_label(lowerer, done);
}

static void lower_in(const Lowerer *lowerer, const Type *set, uint32_t left, uint32_t right, uint32_t to) {
    Target again = new_label(lowerer), done = new_label(lowerer);
    for (uint32_t i = 0; !set->element && i < set->width; i++) {
        emit(lowerer, OP_NOT, to, operate(lowerer, OP_WITHOUT, left + i, right + i), 0, 0);
        emit_jump(lowerer, OP_JUMP_UNLESS, to, done);
    }
    if (set->element) {
        uint32_t index = constant(lowerer, (ct_value){.num = 0});
        Place list = {.storage = IN_REGISTERS, .first = right, .end = right + set->width};
        put_label(lowerer, again);
        emit(lowerer, OP_LESS, to, index, right, 0);
        emit_jump(lowerer, OP_JUMP_UNLESS, to, done);
        lower_equality(lowerer, set->element, OP_EQUAL, left,
                       read_place(lowerer, element_of(lowerer, list, set, index), set->element->width), to);
        emit_jump(lowerer, OP_JUMP_IF, to, done);
        emit(lowerer, OP_ADD, index, index, constant(lowerer, (ct_value){.num = 1}), 0);
        emit_jump(lowerer, OP_JUMP, 0, again);
    }
    put_label(lowerer, done);
}

/* Each part is judged against the largest of all, so that what rounding leaves of a 0 is still near 0. */
static void lower_near_vecs(const Lowerer *lowerer, uint32_t left, uint32_t right, uint32_t to) {
    Target done = new_label(lowerer);
    uint32_t size = constant(lowerer, (ct_value){.num = 0}), answer = reserve(lowerer, 1);
    for (uint32_t i = 0; i < 6; i++)
        emit(lowerer, OP_MAX, size, size, operate(lowerer, OP_ABS, (i < 3 ? left : right) + i % 3, 0), 0);
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t gap = operate(lowerer, OP_ABS, operate(lowerer, OP_SUBTRACT, left + i, right + i), 0);
        emit(lowerer, OP_NEAR, answer, operate(lowerer, OP_SUBTRACT, size, gap), size, 0);
        if (i < 2) emit_jump(lowerer, OP_JUMP_UNLESS, answer, done);
    }
    put_label(lowerer, done);
    emit_copy(lowerer, to, answer, 1);
}

void lower_comparison(const Lowerer *lowerer, const Node *node, uint32_t left, uint32_t right, uint32_t to) {
    const Type *type = node->right->type;
    bool is_time = type->kind == CT_TYPE_TIME,
         inclusive = node->op == OPERATOR_AT_MOST || node->op == OPERATOR_AT_LEAST;
    if (node->op == OPERATOR_IN) {
        lower_in(lowerer, type, left, right, to);
    } else if (node->op == OPERATOR_NEAR && is_time) {
        emit(lowerer, OP_NEAR, to, operate(lowerer, OP_TO_NUM, left, 0), operate(lowerer, OP_TO_NUM, right, 0), 0);
    } else if (node->op == OPERATOR_NEAR && type->kind == CT_TYPE_VEC) {
        lower_near_vecs(lowerer, left, right, to);
    } else if (node->op <= OPERATOR_NEAR) {
        lower_equality(lowerer, type, node->op == OPERATOR_NEAR ? OP_NEAR : OP_EQUAL, left, right, to);
    } else {
        /* Times have only `<`, so `a <= b` is `not b < a`. */
        bool swaps = (node->op >= OPERATOR_GREATER) != (is_time && inclusive);
        emit(lowerer,
             is_time     ? OP_EARLIER
             : inclusive ? OP_AT_MOST
                         : OP_LESS,
             to, swaps ? right : left, swaps ? left : right, 0);
    }
    if (node->op == OPERATOR_UNEQUAL || (is_time && inclusive)) emit(lowerer, OP_NOT, to, to, 0, 0);
}

static void lower_arithmetic(const Lowerer *lowerer, const Node *node, uint32_t left, uint32_t right, uint32_t to) {
    const Type *left_type = node->left->type, *right_type = node->right->type;
    bool adds = node->op == OPERATOR_ADD, scales = node->op >= OPERATOR_MULTIPLY;
    uint32_t time = left_type->kind == CT_TYPE_TIME ? left : right, op = OP_ADD + (uint32_t)(node->op - OPERATOR_ADD);
    if (node->type->kind == CT_TYPE_TAGS) op = adds ? OP_UNION : OP_WITHOUT;
    if (node->type->kind == CT_TYPE_TIME && !scales) op = adds ? OP_TIME_ADD : OP_TIME_SUBTRACT;
    if (scales && left_type->kind == CT_TYPE_TIME) left = operate(lowerer, OP_TO_NUM, left, 0);
    if (scales && right_type->kind == CT_TYPE_TIME) right = operate(lowerer, OP_TO_NUM, right, 0);
    for (uint32_t i = 0; i < node->type->width; i++)
        emit(lowerer, op, to + i, left + i % left_type->width, right + i % right_type->width, 0);
    if (!scales || node->type->kind != CT_TYPE_TIME) return;
    emit(lowerer, OP_FINITE, to, 0, 0, 0);
    emit(lowerer, OP_SCALED, to, to, time, 0);
}

static void lower_binary(const Lowerer *lowerer, const Node *node, uint32_t to) {
    if (node->op == OPERATOR_AND || node->op == OPERATOR_OR) {
        Target done = new_label(lowerer);
        lower_into(lowerer, node->left, to);
        emit_jump(lowerer, node->op == OPERATOR_AND ? OP_JUMP_UNLESS : OP_JUMP_IF, to, done);
        lower_into(lowerer, node->right, to);
        put_label(lowerer, done);
        return;
    }
    uint32_t left = lower_value(lowerer, node->left), right = lower_value(lowerer, node->right);
    set_place(lowerer, node->span);
    (is_comparison(node->op) ? lower_comparison : lower_arithmetic)(lowerer, node, left, right, to);
}

static void lower_unary(const Lowerer *lowerer, const Node *node, uint32_t to) {
    uint32_t operand = lower_value(lowerer, node->left);
    if (node->type->kind == CT_TYPE_TIME)
        emit(lowerer, OP_TIME_SUBTRACT, to, constant(lowerer, (ct_value){0}), operand, 0);
    else
        for (uint32_t i = 0; i < node->type->width; i++)
            emit(lowerer, node->op == OPERATOR_NOT ? OP_NOT : OP_NEGATE, to + i, operand + i, 0, 0);
}

/* ---- Values ---- */

static void lower_list(const Lowerer *lowerer, const Node *list, uint32_t to) {
    const Type *type = list->type;
    if (type->kind == CT_TYPE_STATES) {
        StateSetRow set = {list_of_names(lowerer, list)};
        uint64_t names = 0;
        EACH_ITEM (state, list->items) names = fold_text(names, state->symbol->name);
        emit_numbered(lowerer, to, set.states.count ? add_row(lowerer->builder, CT_TABLE_STATE_SETS, &set) : 0, names);
        return;
    }
    emit_zeros(lowerer, to, type->width);
    if (type->element) emit_constant(lowerer, to, (ct_value){.num = list->items.count});
    for (uint32_t i = 0; i < list->items.count; i++) {
        uint32_t mark = lowerer->function->next_register,
                 item = type->element ? to + 1 + i * type->element->width : reserve(lowerer, type->width);
        lower_stored(lowerer, list->items.items[i], item);
        for (uint32_t cell = 0; !type->element && cell < type->width; cell++)
            emit(lowerer, OP_UNION, to + cell, to + cell, item + cell, 0);
        lowerer->function->next_register = mark;
    }
}

void lower_tuned(const Lowerer *lowerer, const Node *value, const char *name, bool is_tuned, uint32_t to) {
    bool is_time = value->type->kind == CT_TYPE_TIME;
    lower_stored(lowerer, value, to);
    if (!is_tuned) return;
    uint32_t plain = is_time ? operate(lowerer, OP_TO_NUM, to, 0) : to, tuned = reserve(lowerer, 1);
    emit(lowerer, OP_TUNE, tuned, plain, 0, add_string(lowerer->builder, name));
    emit(lowerer, OP_FINITE, tuned, 0, 0, 0);
    emit(lowerer, is_time ? OP_SCALED : OP_MOVE, to, tuned, is_time ? to : 0, 0);
}

static void lower_name(const Lowerer *lowerer, const Node *node, uint32_t to) {
    Symbol *symbol = node->symbol;
    if (symbol->kind == SYMBOL_VARIABLE && symbol->binding == BINDING_CONST) {
        if (!symbol->cells) symbol->cells = require_constant(lowerer, symbol->node->value);
        if (!symbol->fingerprint) symbol->fingerprint = fingerprint_of_value(lowerer, symbol->node->value);
        for (uint32_t i = 0; i < node->type->width; i++)
            emit_numbered(lowerer, to + i, symbol->cells[i].bits, symbol->fingerprint);
    } else if (symbol->kind == SYMBOL_VARIABLE && symbol->binding == BINDING_PARAM) {
        /* Each reading is a copy, so values that read each other can make any amount of code. */
        if (lowerer->function->ops.count <= MOST_OPS)
            lower_tuned(lowerer, symbol->node->value, symbol->name, symbol->is_tuned, to);
    } else if (symbol->kind == SYMBOL_VARIABLE) {
        emit_copy(lowerer, to, read_variable(lowerer, symbol), node->type->width);
    } else if (node->type->kind == CT_TYPE_TAGS) {
        if (node->type->width > 1) emit_zeros(lowerer, to, node->type->width);
        emit_numbered(lowerer, to + (symbol->id - 1) / 64, UINT64_C(1) << (symbol->id - 1) % 64,
                      fold_text(0, symbol->name));
    } else {
        emit_numbered(lowerer, to, symbol->kind == SYMBOL_MEMBER ? symbol->number : symbol->id,
                      fold_text(0, symbol->name));
    }
}

static void lower_kind_tags(const Lowerer *lowerer, const Node *node, uint32_t to) {
    uint32_t arguments = reserve(lowerer, 3);
    lower_into(lowerer, node->left, arguments);
    emit_constant(lowerer, arguments + 1, (ct_value){.bits = node->left->type->refers == SYMBOL_BUFF});
    for (uint32_t i = 0; i < node->type->width; i++) {
        emit_constant(lowerer, arguments + 2, (ct_value){.bits = i});
        emit_native(lowerer, NATIVE_KIND_TAG_CELL, to + i, arguments);
    }
}

static void lower_conversion(const Lowerer *lowerer, const Node *node, uint32_t to) {
    uint32_t width = node->left->type->width;
    if (node->type->element) {
        lower_into(lowerer, node->left, to);
        emit_zeros(lowerer, to + width, node->type->width - width);
    } else {
        emit_native(lowerer, NATIVE_POSITION, to, lower_value(lowerer, node->left));
    }
}

/* Whether it is a part of a sum, or of a condition, whose value cannot be read off the source. */
static bool is_worth_showing(const Node *node) {
    TypeKind type = node->type->kind;
    if (type != CT_TYPE_NUM && type != CT_TYPE_BOOL && type != CT_TYPE_TIME) return false;
    return node->kind == NODE_NAME || node->kind == NODE_CALL || node->kind == NODE_INDEX ||
           node->kind == NODE_ATTRIBUTE || node->kind == NODE_FIELD || node->kind == NODE_SHARED;
}

void lower_into(const Lowerer *lowerer, const Node *node, uint32_t to) {
    uint32_t mark = lowerer->function->next_register, width = node->type->width, cells, unit = 0;
    Program *program = lowerer->program;
    if (lowerer->function->ops.count > MOST_OPS) return;
    if (++program->depth > MAX_VALUE_DEPTH) {
        error_at(program->diagnostics, program->diagnostics->effort.place,
                 "with the `param`s and constants that it reads written out, this is nested more than %d deep",
                 MAX_VALUE_DEPTH);
        abandon_work(program->diagnostics);
    }
    switch (node->kind) {
    case NODE_NUMBER: emit_constant(lowerer, to, (ct_value){.num = node->number}); break;
    case NODE_TIME: emit_constant(lowerer, to, (ct_value){.time = node->flicks}); break;
    case NODE_BOOL: emit_constant(lowerer, to, (ct_value){.bits = node->op != 0}); break;
    case NODE_STRING:
        emit_numbered(lowerer, to, add_string(lowerer->builder, node->name), fold_text(0, node->name));
        break;
    case NODE_NONE: emit_zeros(lowerer, to, width); break;
    case NODE_OLD: emit_copy(lowerer, to, lowerer->old, width); break;
    case NODE_NAME: lower_name(lowerer, node, to); break;
    case NODE_LIST: lower_list(lowerer, node, to); break;
    case NODE_CALL: lower_call(lowerer, node, to); break;
    case NODE_UNARY: lower_unary(lowerer, node, to); break;
    case NODE_BINARY: lower_binary(lowerer, node, to); break;
    case NODE_CONVERT: lower_conversion(lowerer, node, to); break;
    case NODE_KIND_TAGS: lower_kind_tags(lowerer, node, to); break;
    case NODE_NATIVE:
        emit_native(lowerer, (Native)node->op, to, lower_arguments(lowerer, node->items, 0, &cells));
        break;
    /* An attribute's formula has its unit in register 0. */
    case NODE_ATTRIBUTE:
        if (node->left) unit = lower_value(lowerer, node->left);
        emit(lowerer, OP_ATTRIBUTE, to, unit, 0, node->symbol->id);
        break;
    default:
        set_place(lowerer, node->span);
        emit_copy(lowerer, to, read_place(lowerer, place_of(lowerer, node), width), width);
        break;
    }
    if (program->marks && is_worth_showing(node)) mark_value(lowerer, node, to, unit);
    program->depth--;
    lowerer->function->next_register = mark;
}

const ct_value *try_constant(const Lowerer *lowerer, const Node *node) {
    ct_value *cells = NEW_ARRAY(lowerer->arena, ct_value, node->type->width);
    if (node->kind == NODE_NUMBER || node->kind == NODE_TIME) {
        *cells = node->kind == NODE_TIME ? (ct_value){.time = node->flicks} : (ct_value){.num = node->number};
        return cells;
    }
    if (node->effects) return NULL;
    Lowerer trial = begin_nested(lowerer, 0, node->span);
    uint32_t value = reserve(&trial, node->type->width);
    lower_stored(&trial, node, value);
    emit(&trial, OP_RETURN, value, 0, node->type->width, 0);
    uint32_t steps = 0;
    bool is_constant = trial.function->ops.count <= MOST_OPS && evaluate(trial.function, cells, &steps);
    spend(lowerer->program->diagnostics, steps);
    discard(&trial);
    return is_constant ? cells : NULL;
}

const ct_value *require_constant(const Lowerer *lowerer, const Node *node) {
    const ct_value *cells = try_constant(lowerer, node);
    if (cells) return cells;
    error_at(lowerer->program->diagnostics, node->span, "this must work out to a finite constant");
    return NEW_ARRAY(lowerer->arena, ct_value, node->type->width);
}
