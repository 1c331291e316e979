/* Adds what has been typed to the project's trees, and compiles them. */
#include "repl.h"

const char *name_of_input(Arena *arena, uint32_t input) { return format_text(arena, "<input %u>", input); }

/* A name that is typed again is a new variable, and what is running keeps the old one. */
const char *slot_of_variable(Arena *arena, const char *name, uint32_t input) {
    return format_text(arena, "%s of %s", name, name_of_input(arena, input));
}

static uint32_t first_error_at(const Diagnostics *diagnostics) { return diagnostics->list.items->span.start; }

static Source *source_of_input(Diagnostics *diagnostics, const char *text, uint32_t input) {
    return make_source(diagnostics, name_of_input(diagnostics->arena, input), text, input);
}

Node *read_typed(Diagnostics *diagnostics, const char *text, uint32_t input) {
    Arena *arena = diagnostics->arena;
    uint32_t errors = diagnostics->errors;
    const Source *source = source_of_input(diagnostics, text, input);
    if (diagnostics->errors > errors) return NULL;
    Diagnostics as_expression = {.arena = arena}, as_statements = {.arena = arena};
    Node *block = read_dsl(&as_statements, source), *value = read_as_expression(&as_expression, source);
    if (!as_statements.errors) return block;
    /* The reading that gets further is more likely what was meant. */
    if (as_expression.errors && first_error_at(&as_expression) <= first_error_at(&as_statements))
        read_dsl(diagnostics, source);
    else if (as_expression.errors || !value)
        read_as_expression(diagnostics, source);
    if (as_expression.errors || !value) return NULL;
    Node *statement = new_node(arena, NODE_DO, value->span);
    statement->value = value;
    block->items.count = 0;
    APPEND(arena, block->items, statement);
    return block;
}

bool is_declaration(const Node *item) {
    return item->kind == NODE_DECLARATION || item->kind == NODE_USE || item->kind == NODE_PROPERTY ||
           item->kind == NODE_TABLE || (item->kind == NODE_LIST && item->word) || is_group(item, GROUP_RELATIONS) ||
           (item->kind == NODE_LET && item->op == BINDING_CONST);
}

bool declares_same(const Node *a, const Node *b) {
    for (int i = 0; i < 2; i++) {
        const Node *list = i ? b : a;
        if (list->kind != NODE_LIST) continue;
        EACH_ITEM (name, list->items)
            if (declares_same(&(Node){.kind = NODE_LET, .name = name->name}, i ? a : b)) return true;
        return false;
    }
    if ((a->kind != NODE_DECLARATION && a->kind != NODE_LET) || (b->kind != NODE_DECLARATION && b->kind != NODE_LET))
        return false;
    bool is_free = has_free_name(a->word) || has_free_name(b->word);
    return same_text(a->name, b->name) && (!is_free || same_text(a->word, b->word));
}

typedef struct Edit {
    const Session *session;
    Stage *stage;

    Arena *arena;
    Node **nodes; /* by piece: what it became, or NULL if it is to be dropped */
} Edit;

/* They would have no extern left to stand in for. */
static void remove_stand_ins(Nodes *statements, const Node *newer) {
    uint32_t kept = 0;
    EACH_ITEM (statement, *statements)
        if (statement->kind != NODE_DECLARATION || !declares_same(statement, newer))
            statements->items[kept++] = statement;
    statements->count = kept;
}

static void remove_like(Nodes *items, const Node *newer) {
    uint32_t kept = 0;
    EACH_ITEM (item, *items) {
        bool is_script =
            item->kind == NODE_DECLARATION && (same_text(item->word, "test") || same_text(item->word, "scenario"));
        if (is_script && item->body && newer->kind == NODE_DECLARATION) remove_stand_ins(&item->body->items, newer);
        if (item->kind == NODE_LIST && item->word) {
            uint32_t names = 0;
            EACH_ITEM (name, item->items)
                if (!declares_same(&(Node){.kind = NODE_LET, .name = name->name}, newer))
                    item->items.items[names++] = name;
            item->items.count = names;
        } else if (declares_same(item, newer)) {
            continue;
        }
        items->items[kept++] = item;
    }
    items->count = kept;
}

/* What stands in for an extern outlasts a reload. */
static bool is_in_files(Nodes trees, const Node *declaration) {
    EACH_ITEM (tree, trees)
        EACH_ITEM (item, tree->items)
            if (!tree->span.source->is_library && declares_same(item, declaration) && !find_word(item, "extern"))
                return true;
    return false;
}

static void add_declaration(const Edit *edit, Nodes trees, uint32_t index) {
    const Piece *pieces = edit->stage->setup.pieces.items;
    Node *declaration = edit->nodes[index];
    if (pieces[index].input <= edit->stage->setup.read_after && is_in_files(trees, declaration)) {
        printf("%s is now as the files have it.\n",
               declaration->name ? declaration->name : declaration->items.items[0]->name);
        edit->nodes[index] = NULL;
        return;
    }
    EACH_ITEM (tree, trees)
        if (!tree->span.source->is_library) remove_like(&tree->items, declaration);
    for (uint32_t i = 0; i < index; i++)
        if (pieces[i].kind == PIECE_DECLARATION && edit->nodes[i] && edit->nodes[i]->kind != NODE_LIST &&
            declares_same(edit->nodes[i], declaration))
            edit->nodes[i] = NULL;
}

static void make_lasting(Arena *arena, Node *script, uint32_t input) {
    script->is_shown = true;
    EACH_ITEM (statement, script->body->items)
        if (statement->kind == NODE_LET && statement->op <= BINDING_VAR)
            statement->lasting = slot_of_variable(arena, statement->name, input);
}

static Node *script_of(Arena *arena, Node *block, const Piece *piece) {
    Node *script = new_named(arena, NODE_DECLARATION, piece->name, (Span){block->span.source, 0, 0});
    script->word = "scenario";
    script->body = block;
    uint32_t kept = 0;
    EACH_ITEM (item, block->items) {
        item->is_shown = item->kind == NODE_DO && !item->body;
        if (!is_declaration(item)) block->items.items[kept++] = item;
    }
    block->items.count = kept;
    make_lasting(arena, script, piece->input);
    return script;
}

Node *find_script(Nodes trees, const Piece *piece) {
    Node *found = NULL;
    EACH_ITEM (tree, trees)
        EACH_ITEM (item, tree->items)
            if (item->kind == NODE_DECLARATION && item->body && same_text(item->word, piece->text) &&
                same_text(item->name, piece->name))
                found = item;

    return found;
}

static Node *variable_of(Program *program, const Piece *piece) {
    Node *type =
        read_as_expression(program->diagnostics, source_of_input(program->diagnostics, piece->text, piece->input));
    if (!type) return NULL;
    Node *let = new_named(program->arena, NODE_LET, piece->name, type->span);
    let->op = (int)piece->binding;
    let->right = type;
    let->lasting = slot_of_variable(program->arena, piece->name, piece->input);
    APPEND(program->arena, program->lasting, let);
    return let;
}

static void add_pieces(void *context, Program *program, Nodes *trees) {
    const Edit *edit = context;
    Arena *arena = program->arena;
    program->strings = edit->session->strings;
    Pieces pieces = edit->stage->setup.pieces;
    Node *typed = read_dsl(program->diagnostics, source_of_input(program->diagnostics, "use std", 0));
    for (uint32_t i = 0; i < pieces.count; i++) {
        const Piece *piece = &pieces.items[i];
        if (piece->kind == PIECE_VARIABLE) edit->nodes[i] = variable_of(program, piece);
        if (piece->kind != PIECE_SCRIPT && piece->kind != PIECE_DECLARATION) continue;
        Node *block = read_typed(program->diagnostics, piece->text, piece->input);
        edit->nodes[i] = piece->kind == PIECE_SCRIPT ? script_of(arena, block, piece) : block->items.items[piece->item];
        if (piece->kind == PIECE_DECLARATION) add_declaration(edit, *trees, i);
    }
    for (uint32_t i = 0; i < pieces.count; i++)
        if (edit->nodes[i] && pieces.items[i].kind != PIECE_VARIABLE) APPEND(arena, typed->items, edit->nodes[i]);
    APPEND(arena, *trees, typed);
    for (uint32_t i = 0; i < pieces.count; i++)
        if (pieces.items[i].kind == PIECE_PLAYED && (edit->nodes[i] = find_script(*trees, &pieces.items[i])))
            make_lasting(arena, edit->nodes[i], pieces.items[i].input);
}

static const Diagnostic *error_in(const Diagnostics *diagnostics, const Node *node) {
    const Node *whole = node->is_shown ? node->body : node;
    for (uint32_t i = 0; i < diagnostics->list.count; i++) {
        const Diagnostic *error = &diagnostics->list.items[i];
        if (error->is_error && error->span.source == whole->span.source &&
            (node->is_shown || (error->span.start >= node->span.start && error->span.start <= node->span.end)))
            return error;
    }
    return NULL;
}

/* Returns whether it dropped one for an error, so that compiling again may help. */
static bool drop_pieces(const Edit *edit, const Diagnostics *diagnostics, uint32_t newest, Texts *notes) {
    Pieces *pieces = &edit->stage->setup.pieces;
    uint32_t kept = 0;
    bool may_help = false;
    for (uint32_t i = 0; i < pieces->count; i++) {
        Piece piece = pieces->items[i];
        const Node *node = edit->nodes[i];
        bool may_go = piece.kind == PIECE_DECLARATION ? !newest : piece.kind != PIECE_PLAYED && piece.input != newest;
        const Diagnostic *error = node && may_go ? error_in(diagnostics, node) : NULL;
        if (error)
            APPEND(edit->arena, *notes,
                   format_text(edit->arena, "%s is dropped: %s",
                               piece.kind == PIECE_VARIABLE ? piece.name
                               : node->name                 ? node->name
                                                            : name_of_input(edit->arena, piece.input),
                               error->message));
        may_help |= error != NULL;
        if (node && !error) pieces->items[kept++] = piece;
    }
    pieces->count = kept;
    return may_help;
}

Compilation compile_setup(Session *session, Stage *stage, uint32_t newest) {
    Call call = *session->call;
    call.arena = &stage->arena;
    Texts notes = {0};
    for (;;) {
        Edit edit = {session, stage, &stage->arena, NEW_ARRAY(&stage->arena, Node *, stage->setup.pieces.count)};
        uint32_t count = stage->setup.pieces.count;
        stage->marks = (Marks){0};
        Compilation compilation =
            compile_project(&call, &stage->project, &stage->arena,
                            (CompileOptions){.editor = {add_pieces, &edit}, .marks = &stage->marks});
        PieceKind last = count ? stage->setup.pieces.items[count - 1].kind : PIECE_VARIABLE;
        stage->script = last == PIECE_SCRIPT || last == PIECE_PLAYED ? edit.nodes[count - 1] : NULL;
        if (drop_pieces(&edit, &compilation.diagnostics, newest, &notes)) continue;
        for (uint32_t i = 0; !compilation.diagnostics.errors && i < notes.count; i++) puts(notes.items[i]);
        return compilation;
    }
}
