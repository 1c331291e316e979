/* Where variables live, and reading and writing them and their parts. */
#include "lowerer.h"

uint32_t add_slot(Arena *arena, Function *frame, const char *name, Type *type) {
    if (type->width) APPEND(arena, frame->layout, (Slot){name, type, frame->slots, 0, false});
    frame->slots += type->width;
    return frame->slots - type->width;
}

void carry(const Symbol *variable) {
    for (uint32_t i = variable->function->layout.count; i-- && variable->type->width;) {
        Slot *slot = &variable->function->layout.items[i];
        if (slot->first != variable->index) continue;
        slot->flags |= CT_SLOT_IS_CARRIED;
        break;
    }
}

static void put_in_slots(const Lowerer *lowerer, Function *function, Symbol *variable) {
    variable->function = function;
    variable->in_slot = true;
    variable->index = add_slot(lowerer->arena, function, variable->name, variable->type);
}

static void put_in_registers(const Lowerer *lowerer, Symbol *variable) {
    variable->function = lowerer->function;
    variable->in_slot = false;
    variable->index = reserve(lowerer, variable->type->width);
}

/* Those of one name and type are one. */
static void put_in_world(const Lowerer *lowerer, Symbol *variable) {
    Function *world = variable->function = lowerer->world;
    variable->in_slot = true;
    for (uint32_t i = 0; i < world->layout.count; i++) {
        variable->index = world->layout.items[i].first;
        if (same_text(world->layout.items[i].name, variable->lasting) && world->layout.items[i].type == variable->type)
            return;
    }
    variable->index = add_slot(lowerer->arena, world, variable->lasting, variable->type);
    carry(variable);
    if (variable->type->width) world->layout.items[world->layout.count - 1].is_lasting = true;
}

void allocate(const Lowerer *lowerer, Symbol *variable) {
    if (variable->lasting)
        put_in_world(lowerer, variable);
    else if (lowerer->in_slots || variable->parent) /* a declaration's own can be reached through its handle */
        put_in_slots(lowerer, lowerer->function, variable);
    else
        put_in_registers(lowerer, variable);
}

void allocate_parameter(const Lowerer *lowerer, Symbol *variable) {
    if (lowerer->function->flags & CT_FUNCTION_FRAME)
        put_in_slots(lowerer, lowerer->function, variable);
    else
        put_in_registers(lowerer, variable);
    lowerer->function->parameters += variable->type->width;
}

Symbol *hidden_variable(const Lowerer *lowerer, Type *type) {
    Symbol *variable = NEW(lowerer->arena, Symbol);
    variable->type = type;
    return variable;
}

Symbol *new_slot(const Lowerer *lowerer, Type *type) {
    Symbol *variable = hidden_variable(lowerer, type);
    put_in_slots(lowerer, frame_of(lowerer), variable);
    return variable;
}

bool is_placed_around(const Lowerer *lowerer, const Symbol *variable) {
    const Function *function = lowerer->function;
    while (function && function != variable->function) function = function->outer;
    return function;
}

Place place_of_variable(const Lowerer *lowerer, const Symbol *variable) {
    if (variable->in_slot) {
        uint32_t depth = variable->function == lowerer->world ? CT_WORLD_DEPTH : depth_of(lowerer, variable->function);
        return (Place){.storage = IN_SLOTS, .first = variable->index, .depth = depth};
    }
    /* Only a trial of whether something is constant looks at another function's registers, and it is not. */
    if (variable->function != lowerer->function) return (Place){.storage = IN_SLOTS};
    return (Place){.storage = IN_REGISTERS, .first = variable->index, .end = variable->index + variable->type->width};
}

Place element_of(const Lowerer *lowerer, Place list, const Type *type, uint32_t index) {
    uint32_t count = read_place(lowerer, list, 1);
    uint32_t offset = emit(lowerer, OP_INDEX, reserve(lowerer, 1), index, count, type->element->width)->a;
    list.offset = list.has_offset ? operate(lowerer, OP_TIME_ADD, list.offset, offset) : offset;
    list.has_offset = true;
    list.first++;
    return list;
}

Place place_of(const Lowerer *lowerer, const Node *node) {
    if (node->kind == NODE_NAME && node->symbol->kind == SYMBOL_VARIABLE && node->symbol->binding <= BINDING_KEEP)
        return place_of_variable(lowerer, node->symbol);
    if (node->kind == NODE_SHARED)
        return (Place){.storage = IN_LIVE_THING,
                       .handle = lower_value(lowerer, node->left),
                       .member = member_id(lowerer, node->symbol)};
    if (node->kind != NODE_FIELD && node->kind != NODE_INDEX) {
        uint32_t value = lower_value(lowerer, node);
        return (Place){.storage = IN_REGISTERS, .first = value, .end = value + node->type->width};
    }
    Place whole = place_of(lowerer, node->left);
    if (node->kind == NODE_INDEX)
        return element_of(lowerer, whole, node->left->type, lower_value(lowerer, node->right));
    whole.first += (uint32_t)node->op;
    return whole;
}

static void move_cell(const Lowerer *lowerer, Place place, uint32_t r, bool writes) {
    if (place.storage == IN_LIVE_THING) {
        uint32_t mark = lowerer->function->next_register, cell = constant(lowerer, (ct_value){.bits = place.first});
        if (place.has_offset) cell = operate(lowerer, OP_TIME_ADD, cell, place.offset);
        emit(lowerer, writes ? OP_SET_MEMBER : OP_GET_MEMBER, r, place.handle, cell, place.member);
        lowerer->function->next_register = mark;
    } else if (place.storage == IN_REGISTERS) {
        emit(lowerer, writes ? OP_PUT : OP_PICK, writes ? place.first : r, writes ? r : place.first, place.offset,
             place.end - place.first);
    } else if (place.has_offset) {
        emit(lowerer, writes ? OP_STORE_AT : OP_LOAD_AT, r, place.depth, place.offset, place.first);
    } else {
        emit(lowerer, writes ? OP_STORE : OP_LOAD, r, place.depth, 0, place.first);
    }
}

static void move_cells(const Lowerer *lowerer, Place place, uint32_t width, uint32_t r, bool writes) {
    if (place.storage == IN_REGISTERS && !place.has_offset)
        emit_copy(lowerer, writes ? place.first : r, writes ? r : place.first, width);
    else if (place.storage == IN_SLOTS && !place.has_offset && width > 3)
        emit(lowerer, writes ? OP_STORE_RUN : OP_LOAD_RUN, r, place.depth, width, place.first);
    else
        for (uint32_t i = 0; i < width; i++, place.first++) move_cell(lowerer, place, r + i, writes);
}

uint32_t read_place(const Lowerer *lowerer, Place place, uint32_t width) {
    uint32_t to = reserve(lowerer, width);
    move_cells(lowerer, place, width, to, false);
    return to;
}

void write_place(const Lowerer *lowerer, Place place, uint32_t width, uint32_t from) {
    move_cells(lowerer, place, width, from, true);
}

uint32_t read_variable(const Lowerer *lowerer, const Symbol *variable) {
    return read_place(lowerer, place_of_variable(lowerer, variable), variable->type->width);
}

void write_variable(const Lowerer *lowerer, const Symbol *variable, uint32_t from) {
    write_place(lowerer, place_of_variable(lowerer, variable), variable->type->width, from);
}

/* A handler works on a copy of its event, so a change to a field goes back to the event too. */
static void write_back_event(const Lowerer *lowerer, const Node *target, const Node *change) {
    const Node *field = NULL;
    for (; target->kind == NODE_FIELD || target->kind == NODE_INDEX; target = target->left) field = target;
    if (!field || target->kind != NODE_NAME || !target->symbol->is_event) return;
    uint32_t cells = lower_value(lowerer, field);
    for (uint32_t i = 0; i < field->type->width; i++)
        emit(lowerer, OP_SET_FIELD, cells + i, 0, 0, (uint32_t)field->op + i);
    mark_change(lowerer, change);
}

/* `unit.attribute` changes its base, and a library property has a setter. Both take the holder and then the value. */
static void assign_through_call(Lowerer *lowerer, const Node *assign) {
    const Node *target = assign->left;
    bool is_attribute = target->kind == NODE_ATTRIBUTE;
    const Node *holder = is_attribute ? target->left : target->items.items[0];
    uint32_t width = target->type->width, head = holder->type->width + is_attribute,
             first = reserve(lowerer, head + width);
    lower_into(lowerer, holder, first);
    if (is_attribute) emit_id(lowerer, first + 1, target->symbol);
    lowerer->old = reserve(lowerer, width);
    if (assign->op && is_attribute) emit_native(lowerer, NATIVE_BASE, lowerer->old, first);
    if (assign->op && !is_attribute) emit_call(lowerer, target->symbol, lowerer->old, first);
    lower_stored(lowerer, assign->value, first + head);
    if (is_attribute)
        emit_native(lowerer, NATIVE_SET_BASE, 0, first);
    else
        emit_call(lowerer, target->symbol->setter, 0, first);
    emit_aftermath(lowerer);
}

void lower_assignment(const Lowerer *outer, const Node *assign) {
    Lowerer lowerer = *outer;
    const Node *target = assign->left;
    if (target->kind == NODE_ATTRIBUTE || target->kind == NODE_CALL) {
        assign_through_call(&lowerer, assign);
        return;
    }
    Place place = place_of(&lowerer, target);
    if (assign->op) lowerer.old = read_place(&lowerer, place, target->type->width);
    uint32_t value = reserve(&lowerer, target->type->width);
    lower_stored(&lowerer, assign->value, value);
    write_place(&lowerer, place, target->type->width, value);
    write_back_event(&lowerer, target, assign);
}

static void lower_push(const Lowerer *lowerer, Place list, const Node *call, uint32_t to) {
    const Type *type = call->items.items[0]->type;
    uint32_t item = reserve(lowerer, type->element->width);
    lower_stored(lowerer, call->items.items[1], item);
    uint32_t count = read_place(lowerer, list, 1);
    Target full = new_label(lowerer);
    emit(lowerer, OP_LESS, to, count, constant(lowerer, (ct_value){.num = type->capacity}), 0);
    emit_jump(lowerer, OP_JUMP_UNLESS, to, full);
    write_place(lowerer, list, 1, operate(lowerer, OP_ADD, count, constant(lowerer, (ct_value){.num = 1})));
    write_place(lowerer, element_of(lowerer, list, type, count), type->element->width, item);
    put_label(lowerer, full);
}

/* What lies past a list's count is kept at zero, so that lists compare cell by cell. */
static void lower_remove_at(const Lowerer *lowerer, Place list, const Node *call) {
    const Type *type = call->items.items[0]->type;
    uint32_t width = type->element->width, index = lower_value(lowerer, call->items.items[1]),
             one = constant(lowerer, (ct_value){.num = 1});
    Target again = new_label(lowerer), done = new_label(lowerer);
    put_label(lowerer, again);
    Place here = element_of(lowerer, list, type, index);
    uint32_t next = operate(lowerer, OP_ADD, index, one);
    emit_jump(lowerer, OP_JUMP_UNLESS, operate(lowerer, OP_LESS, next, read_place(lowerer, list, 1)), done);
    write_place(lowerer, here, width, read_place(lowerer, element_of(lowerer, list, type, next), width));
    emit_copy(lowerer, index, next, 1);
    emit_jump(lowerer, OP_JUMP, 0, again);
    put_label(lowerer, done);
    uint32_t zeros = reserve(lowerer, width);
    emit_zeros(lowerer, zeros, width);
    write_place(lowerer, here, width, zeros);
    write_place(lowerer, list, 1, index);
}

void lower_list_change(const Lowerer *lowerer, const Node *call, uint32_t to) {
    const Node *target = call->items.items[0];
    Place list = place_of(lowerer, target);
    if (is_intrinsic(call, INTRINSIC_PUSH)) {
        lower_push(lowerer, list, call, to);
    } else if (is_intrinsic(call, INTRINSIC_REMOVE_AT)) {
        lower_remove_at(lowerer, list, call);
    } else {
        uint32_t zeros = reserve(lowerer, target->type->width);
        emit_zeros(lowerer, zeros, target->type->width);
        write_place(lowerer, list, target->type->width, zeros);
    }
    write_back_event(lowerer, target, call);
}
