/* Gives each function a key by which a save finds it again in a later pack.
 *
 * A fingerprint is a hash of code before it is optimised, with a name in place of each id, so that nothing but a change
 * to the code itself alters it. It covers the pieces of a declaration and the game's own fns that it calls. A node that
 * it runs counts only by name, since that has a frame, and so a key, of its own. */
#include "lowerer.h"

#include <string.h>

uint64_t fold_word(uint64_t fingerprint, uint64_t word) {
    uint64_t mixed = (fingerprint ^ word) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return mixed ^ mixed >> 29;
}

uint64_t fold_text(uint64_t fingerprint, const char *text) {
    return fold_word(fingerprint, text ? cti_checksum(text, strlen(text)) : 0);
}

void emit_numbered(const Lowerer *lowerer, uint32_t to, uint64_t bits, uint64_t meaning) {
    emit(lowerer, OP_CONSTANT, to, 0, 0, (uint32_t)(meaning >> 32) | 1)->value.bits = bits;
}

void emit_id(const Lowerer *lowerer, uint32_t to, const Symbol *symbol) {
    emit_numbered(lowerer, to, symbol->id, fold_text(0, symbol->name));
}

static uint64_t fold_type(uint64_t fingerprint, Type *type) {
    if (type->fingerprint) return fold_word(fingerprint, type->fingerprint);
    uint64_t own = fold_word(fold_word(fold_text(type->kind, type->name), type->capacity), type->width);
    if (type->element) own = fold_type(own, type->element);
    for (uint32_t i = 0; type->kind == CT_TYPE_RECORD && i < type->fields.count; i++)
        own = fold_type(fold_text(own, type->fields.items[i].name), type->fields.items[i].type);
    return fold_word(fingerprint, type->fingerprint = own);
}

static uint64_t fold_symbol(const Lowerer *lowerer, uint64_t fingerprint, SymbolKind kind, uint32_t id) {
    const Symbols *numbered = &lowerer->program->numbered[kind];
    if (!id || id > numbered->count) return fingerprint;
    const Symbol *symbol = numbered->items[id - 1];
    return fold_text(symbol->signature ? fold_type(fingerprint, symbol->signature) : fingerprint, symbol->name);
}

static uint64_t fold_string(const Lowerer *lowerer, uint64_t fingerprint, uint32_t id) {
    return fold_text(fingerprint, string_at(lowerer->builder, id));
}

uint64_t fold_cue(const Lowerer *lowerer, uint64_t fingerprint, uint32_t cue) {
    const CueRow *row = row_at(lowerer->builder, CT_TABLE_CUES, cue);
    uint32_t track = row->track ? ((const TrackRow *)row_at(lowerer->builder, CT_TABLE_TRACKS, row->track))->name : 0;
    return fold_string(lowerer, fold_symbol(lowerer, fingerprint, SYMBOL_CLIP, row->clip), track);
}

static uint64_t fold_function(uint64_t fingerprint, const Function *function) {
    bool by_name = function->is_declared && function->flags & (CT_FUNCTION_FRAME | CT_FUNCTION_OF_LIBRARY);
    return by_name ? fold_text(fingerprint, function->name) : fold_word(fingerprint, function->fingerprint);
}

static uint64_t fold_routine(const Lowerer *lowerer, uint64_t fingerprint, uint32_t id) {
    return id ? fold_function(fingerprint, lowerer->builder->functions.items[id - 1]) : fingerprint;
}

static uint64_t fold_modifier(const Lowerer *lowerer, uint64_t fingerprint, const ModifierRow *row) {
    fingerprint = fold_symbol(lowerer, fingerprint, SYMBOL_ATTRIBUTE, row->attribute);
    fingerprint = fold_string(lowerer, fold_word(fold_word(fingerprint, row->operation), row->is_live), row->tuning);
    for (uint32_t i = 0; i < row->skills.count; i++)
        fingerprint = fold_symbol(lowerer, fingerprint, SYMBOL_SKILL,
                                  *(const uint32_t *)row_at(lowerer->builder, CT_TABLE_LISTS, row->skills.first + i));
    return fold_routine(lowerer, fingerprint, row->routine);
}

/* The world's variables are not around the code that uses them, and one more moves the rest. */
static uint64_t fold_world_slot(const Lowerer *lowerer, uint64_t fingerprint, uint32_t cell) {
    const Slot *slots = lowerer->world->layout.items;
    uint32_t low = 0;
    for (uint32_t high = lowerer->world->layout.count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(slots[middle].first <= cell ? &low : &high) = middle;
    }
    return fold_word(fold_type(fold_text(fingerprint, slots[low].name), slots[low].type), cell - slots[low].first);
}

static uint64_t fold_k(const Lowerer *lowerer, uint64_t fingerprint, const Op *op) {
    const Builder *builder = lowerer->builder;
    if (op->op == OP_CALL) return fold_function(fingerprint, op->callee);
    if (op->op == OP_MARK) return fingerprint;
    switch (op->op < OP_COUNT ? cti_opcodes[op->op].k : K_PLAIN) {
    case CT_TABLE_CONSTANTS: return fold_word(fingerprint, op->k ? op->k : op->value.bits);
    case CT_TABLE_STRINGS: return fold_string(lowerer, fingerprint, op->k);
    case CT_TABLE_ATTRIBUTES: return fold_symbol(lowerer, fingerprint, SYMBOL_ATTRIBUTE, op->k);
    case CT_TABLE_EVENTS: return fold_symbol(lowerer, fingerprint, SYMBOL_EVENT, op->k);
    case CT_TABLE_ACTIONS: return fold_symbol(lowerer, fingerprint, SYMBOL_ACTION, op->k);
    case CT_TABLE_QUERIES: return fold_symbol(lowerer, fingerprint, SYMBOL_FN, op->k);
    case CT_TABLE_PARTS: return fold_symbol(lowerer, fingerprint, SYMBOL_PART, op->k);
    case CT_TABLE_FUNCTIONS: return fold_routine(lowerer, fingerprint, op->k);
    case CT_TABLE_CUES: return fold_cue(lowerer, fingerprint, op->k);
    case CT_TABLE_MEMBERS:
        return fold_string(lowerer, fingerprint, ((const MemberRow *)row_at(builder, CT_TABLE_MEMBERS, op->k))->name);
    case CT_TABLE_MODIFIERS: return fold_modifier(lowerer, fingerprint, row_at(builder, CT_TABLE_MODIFIERS, op->k));
    case CT_TABLE_HANDLERS: {
        const HandlerRow *row = row_at(builder, CT_TABLE_HANDLERS, op->k);
        fingerprint = fold_symbol(lowerer, fold_word(fingerprint, row->audience), SYMBOL_EVENT, row->event);
        return fold_routine(lowerer, fingerprint, row->routine);
    }
    case CT_TABLE_NOTES:
    case CT_TABLE_TIMELINES: return fingerprint; /* its entries were folded in as they were lowered */
    case K_SLOT:
        return op->b == CT_WORLD_DEPTH ? fold_world_slot(lowerer, fingerprint, op->k) : fold_word(fingerprint, op->k);
    default: return fold_word(fingerprint, op->k);
    }
}

uint64_t fingerprint_of(const Lowerer *lowerer, const Function *function) {
    uint64_t fingerprint = fold_word(fold_word(function->fingerprint, function->flags), function->parameters);
    for (const Slot *slot = function->layout.items, *end = slot ? slot + function->layout.count : NULL; slot != end;
         slot++)
        if (!slot->is_lasting) fingerprint = fold_type(fold_text(fingerprint, slot->name), slot->type);
    for (uint32_t i = 0; i < function->ops.count; i++) {
        const Op *op = &function->ops.items[i];
        uint64_t operands =
            op->op == OP_LABEL ? UINT64_MAX : (uint64_t)op->op << 48 ^ (uint64_t)op->a << 32 ^ op->b << 16 ^ op->c;
        fingerprint = fold_k(lowerer, fold_word(fingerprint, operands), op);
    }
    return fingerprint;
}

uint64_t fingerprint_of_value(const Lowerer *lowerer, const Node *value) {
    Lowerer trial = begin_nested(lowerer, 0, value->span);
    lower_value(&trial, value);
    uint64_t fingerprint = fingerprint_of(lowerer, trial.function);
    discard(&trial);
    return fingerprint;
}

/* A function comes before the one around it. A save tells where a task waits by counting, so the count is in the key.
 */
void add_function_keys(const Lowerer *top) {
    uint32_t count = top->builder->functions.count;
    uint64_t *keys = NEW_ARRAY(top->arena, uint64_t, count + 1);
    Map taken = {0};
    for (uint32_t id = count; id; id--) {
        const Function *function = top->builder->functions.items[id - 1];
        FunctionRow *row = row_at(top->builder, CT_TABLE_FUNCTIONS, id);
        uint64_t key = fold_word(fold_text(keys[row->outer], function->name), function->fingerprint);
        for (uint32_t i = 0; i < function->ops.count; i++)
            if (cti_may_suspend(function->ops.items[i].op)) key = fold_word(key, function->ops.items[i].op);
        keys[id] = fold_word(key, map_entry(top->arena, &taken, &key, sizeof key)->number++);
        row->key_low = (uint32_t)keys[id];
        row->key_high = (uint32_t)(keys[id] >> 32);
    }
}
