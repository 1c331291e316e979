/* The family tree of states, and the relation table between them. */
#include "checker.h"

enum { MAX_STATE_DEPTH = 32 };

static void place_state(Program *program, Symbol *state, Symbols *ordered) {
    if (state->index) return;
    if (state->parent) place_state(program, state->parent, ordered);
    APPEND(program->arena, *ordered, state);
    state->index = ordered->count;
}

void order_states(Program *program) {
    Symbols *states = &program->declared[SYMBOL_STATE], ordered = {0};
    for (uint32_t i = 0; i < states->count; i++) {
        Symbol *state = states->items[i];
        Checker checker = checker_for(program, state);
        if (state->node->left) state->parent = require_symbol(&checker, state->node->left, KIND(STATE), "a state");
    }
    for (uint32_t i = 0; i < states->count; i++) {
        Symbol *state = states->items[i];
        const Symbol *ancestor = state->parent;
        for (int depth = 0; ancestor && ancestor != state && depth < MAX_STATE_DEPTH; depth++)
            ancestor = ancestor->parent;
        if (!ancestor) continue;
        error_at(program->diagnostics, state->node->left->span,
                 ancestor == state ? "`%s` is its own ancestor" : "`%s` has too long a line of parents", state->name);
        state->parent = NULL;
    }
    for (uint32_t i = 0; i < states->count; i++) place_state(program, states->items[i], &ordered);
    *states = ordered;
    if (states->count > CT_MAX_STATES)
        error_at(program->diagnostics, states->items[CT_MAX_STATES]->span, "a build can have at most %d states",
                 CT_MAX_STATES);
}

const char *const RELATION_WORDS[] = {"allows", "rejects", "clears", "suppresses", NULL};

/* Indexed by [present * size + arriving]: the rule written for a cell, counting from 1 in the program's list. */
typedef struct Matrix {
    Program *program;
    size_t size;
    uint32_t *rules;
    uint8_t *marks;
} Matrix;

static const Node *rule_at(const Matrix *matrix, size_t present, size_t arriving) {
    uint32_t rule = matrix->rules[present * matrix->size + arriving];
    return rule ? matrix->program->relations.items[rule - 1] : NULL;
}

static void fill_rule(Matrix *matrix, Checker *checker, uint32_t number) {
    Node *rule = matrix->program->relations.items[number];
    if (rule->kind != NODE_RELATION || rule->guard || rule->weight) {
        error_at(checker->diagnostics, rule->span, "a relation is written `immune rejects stunned, slowed`");
        return;
    }
    rule->op = index_of_word(RELATION_WORDS, rule->word);
    if (rule->op < 0) {
        error_at(checker->diagnostics, rule->name_span, "`%s` is not a relation", rule->word);
        hint_choices(checker->diagnostics, rule->word, RELATION_WORDS);
    }
    const Symbol *subject = require_symbol(checker, rule->left, KIND(STATE), "a state");
    EACH_ITEM (name, rule->items) {
        const Symbol *object = require_symbol(checker, name, KIND(STATE), "a state");
        if (!subject || !object || rule->op < 0) continue;
        const Symbol *present = rule->op == CT_CLEAR ? object : subject,
                     *arriving = rule->op == CT_CLEAR ? subject : object;
        const Node *other = rule_at(matrix, present->index, arriving->index);
        if (other && other->op != rule->op) {
            /* A cell of a table is blamed, whichever of the two came first. */
            bool blames_other = other->span.source->grid && !rule->span.source->grid;
            const Node *second = blames_other ? rule : other;
            error_at(checker->diagnostics, blames_other ? other->span : name->span,
                     "there are two rules for `%s` arriving on a unit with `%s`", arriving->name, present->name);
            hint(checker->diagnostics, "the other says `%s`, at %s", second->word,
                 span_place(checker->arena, second->span));
        }
        matrix->rules[present->index * matrix->size + arriving->index] = number + 1;
    }
}

/* The nearest row wins, then the nearest column. Parents come first, so one pass along each axis does it. */
static void inherit(const Matrix *matrix, const Symbols *states) {
    for (int by_row = 0; by_row < 2; by_row++)
        for (size_t present = 1; present < matrix->size; present++)
            for (size_t arriving = 1; arriving < matrix->size; arriving++) {
                const Symbol *parent = states->items[(by_row ? present : arriving) - 1]->parent;
                uint32_t *cell = &matrix->rules[present * matrix->size + arriving];
                if (!*cell && parent)
                    *cell = matrix->rules[by_row ? parent->index * matrix->size + arriving
                                                 : present * matrix->size + parent->index];
            }
}

static void find_suppression_cycle(const Matrix *matrix, size_t present) {
    const Symbols *states = &matrix->program->declared[SYMBOL_STATE];
    matrix->marks[present] = IN_PROGRESS;
    for (size_t arriving = 1; arriving < matrix->size; arriving++) {
        const Node *rule = rule_at(matrix, present, arriving);
        if (!rule || rule->op != CT_SUPPRESS) continue;
        if (matrix->marks[arriving] == NOT_STARTED) find_suppression_cycle(matrix, arriving);
        if (matrix->marks[arriving] != IN_PROGRESS) continue;
        error_at(matrix->program->diagnostics, rule->span, "this makes a cycle of `suppresses`");
        hint(matrix->program->diagnostics, "`%s` suppresses `%s`, which leads back to it",
             states->items[present - 1]->name, states->items[arriving - 1]->name);
    }
    matrix->marks[present] = DONE;
}

void check_relations(Program *program) {
    const Symbols *states = &program->declared[SYMBOL_STATE];
    if (!program->relations.count || states->count > CT_MAX_STATES) return;
    size_t size = (size_t)states->count + 1;
    Matrix matrix = {program, size, NEW_ARRAY(program->arena, uint32_t, size * size),
                     NEW_ARRAY(program->arena, uint8_t, size)};
    Checker checker = checker_for(program, NULL);
    for (uint32_t i = 0; i < program->relations.count; i++) fill_rule(&matrix, &checker, i);
    inherit(&matrix, states);
    for (size_t arriving = 1; arriving < size; arriving++) {
        if (!matrix.marks[arriving]) find_suppression_cycle(&matrix, arriving);
        for (size_t present = 1; present < size; present++) {
            const Node *rule = rule_at(&matrix, present, arriving);
            if (!rule || rule->op == CT_ALLOW) continue;
            work_at(program->diagnostics, rule->span);
            APPEND(program->arena, program->cells,
                   (RelationCell){(uint32_t)present, (uint32_t)arriving, (Relation)rule->op, rule});
        }
    }
}
