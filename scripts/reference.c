/* Usage: reference [FILE...]
 * Prints docs/library.md, from the comments of the library that is built in. A FILE takes the place of the library's
 * file of that name. */
#include "compiler/check/insight.h"
#include "compiler/compiler.h"
#include "tools/command.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

static const char HEAD[] =
    "# The library\n"
    "\n"
    "<!-- `make reference` writes this page from the comments in stdlib/. Change those, and not this. -->\n"
    "\n"
    "`use std` brings in these names. Their source is in [stdlib/](../stdlib), and is built into the compiler.\n"
    "\n"
    "- An argument with `=` is optional. For `= ...`, the meaning says what happens without it.\n"
    "- `unit.team` is a property of any value of the type `unit`. Those marked ✎ can be assigned to.\n"
    "- Braces hold the properties that something is declared with, such as a [clip's](language.md#timelines) `body`.\n"
    "- An [event](language.md#events) is about the unit in its first field. A handler of one that is asked can\n"
    "  `refuse` it, or change its `var` fields. A notice tells of what has happened.\n"
    "- A list such as `unit[64]` holds at most that many. A `for` directly over the call sees them all, unless its\n"
    "  body waits.\n";

/* A section has one table for each of these, in this order. */
typedef enum Shelf { VALUES, FUNCTIONS, CLIPS, NODES, PROPERTIES, QUESTIONS, NOTICES, TYPES, SHELF_COUNT } Shelf;
static const char *const HEADINGS[SHELF_COUNT] = {"Name",     "Function",    "Clip",   "Node",
                                                  "Property", "Asked event", "Notice", "Type"};

typedef struct Writer {
    Arena *arena;
    const Program *program;
    Diagnostics *diagnostics;
    Bytes page;
} Writer;

#define PUT(writer, ...) append_text((writer)->arena, &(writer)->page, __VA_ARGS__)

/* ---- Markdown ---- */

static size_t count_ticks(const char *text) { return strspn(text, "`"); }

/* A bar ends a table's cell even inside code, and only there is its backslash taken away. */
static void put_code(Writer *writer, const char *code, size_t length, bool is_in_cell) {
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < length; i++) {
        run = code[i] == '`' ? run + 1 : 0;
        if (run > longest) longest = run;
    }
    char *fence = memset(arena_allocate(writer->arena, longest + 2), '`', longest + 1);
    const char *gap = code[0] == '`' || code[length - 1] == '`' ? " " : "";
    PUT(writer, "%s%s", fence, gap);
    for (size_t i = 0; i < length; i++)
        PUT(writer, "%s%c", is_in_cell && code[i] == '|' ? "\\" : "", code[i] == '\n' ? ' ' : code[i]);
    PUT(writer, "%s%s", gap, fence);
}

/* The run of backticks that closes the one at `opening`, or NULL. */
static const char *end_of_code(const char *opening) {
    size_t ticks = count_ticks(opening);
    const char *at = strchr(opening + ticks, '`');
    while (at && count_ticks(at) != ticks) at = strchr(at + count_ticks(at), '`');
    return at;
}

static const char *capitalised(Arena *arena, const char *text, size_t length) {
    char *copy = copy_text(arena, text, length);
    *copy = (char)toupper((unsigned char)*copy);
    return copy;
}

/* Writes `docs/hits.md#bound-tracks` as a link, and returns its length, or 0 if the text does not start with one. */
static size_t put_link(Writer *writer, const char *text) {
    static const char FOLDER[] = "docs/", EXTENSION[] = ".md", LETTERS[] = "abcdefghijklmnopqrstuvwxyz-";
    if (!starts_with(text, FOLDER)) return 0;
    const char *page = text + strlen(FOLDER);
    size_t name_length = strspn(page, LETTERS);
    if (!name_length || !starts_with(page + name_length, EXTENSION)) return 0;
    const char *anchor = page + name_length + strlen(EXTENSION);
    size_t anchor_length = *anchor == '#' ? 1 + strspn(anchor + 1, LETTERS) : 0;
    PUT(writer, "[%s%s", capitalised(writer->arena, page, name_length), anchor_length ? ": " : "");
    for (size_t i = 1; i < anchor_length; i++) PUT(writer, "%c", anchor[i] == '-' ? ' ' : anchor[i]);
    PUT(writer, "](%.*s)", (int)(anchor + anchor_length - page), page);
    return (size_t)(anchor + anchor_length - text);
}

/* A comment, on one line. Apart from its code and its links to the manual, it is only text. */
static void put_prose(Writer *writer, const char *text, bool is_in_cell) {
    for (const char *at = text; *at;) {
        size_t ticks = count_ticks(at), link = at == text || strchr(" \n(", at[-1]) ? put_link(writer, at) : 0;
        const char *end = ticks ? end_of_code(at) : NULL;
        if (link) {
            at += link;
        } else if (end) {
            put_code(writer, at + ticks, (size_t)(end - at) - ticks, is_in_cell);
            at = end + ticks;
        } else if (ticks) {
            for (; *at == '`'; at++) PUT(writer, "\\`");
        } else {
            PUT(writer, "%s%c", strchr("\\*_[]<>&~|$", *at) ? "\\" : "", *at == '\n' ? ' ' : *at);
            at++;
        }
    }
}

/* ---- Declarations ---- */

static bool says_something(const char *comment) { return comment && comment[strspn(comment, " \t\n")]; }

/* The words of the lines from here on that start with just this mark. */
static const char *comment_at(Arena *arena, const char *line, const char *mark) {
    Bytes comment = {0};
    while (strspn(line, "/") == strlen(mark)) {
        line += strlen(mark) + strspn(line + strlen(mark), " ");
        size_t length = strcspn(line, "\n");
        append_text(arena, &comment, "%s%.*s", comment.count ? "\n" : "", (int)length, line);
        line += length + (line[length] == '\n');
    }
    return text_in(comment);
}

static Shelf shelf_of(const Symbol *symbol) {
    switch (symbol->kind) {
    case SYMBOL_FN: return FUNCTIONS;
    case SYMBOL_CLIP: return CLIPS;
    case SYMBOL_ACTION:
    case SYMBOL_TIMELINE: return NODES;
    case SYMBOL_PROPERTY: return symbol->node->items.count ? PROPERTIES : VALUES;
    case SYMBOL_EVENT: return symbol->is_asked ? QUESTIONS : NOTICES;
    case SYMBOL_RECORD:
    case SYMBOL_ENUM: return TYPES;
    default: return VALUES;
    }
}

/* What an editor shows, with an attribute's default, and the properties of all but an event. */
static const char *signature_text(Arena *arena, const Symbol *symbol) {
    Bytes text = {0};
    append_text(arena, &text, "%s", describe_symbol(arena, symbol));
    if ((symbol->kind == SYMBOL_ATTRIBUTE || symbol->kind == SYMBOL_POOL) && symbol->node->value)
        append_text(arena, &text, " = %s", span_text(arena, symbol->node->value->span));
    uint32_t shown = symbol->kind == SYMBOL_EVENT ? 0 : symbol->properties.count;
    for (uint32_t i = 0; i < shown; i++)
        append_text(arena, &text, "%s%s%s", i ? "; " : " { ", span_text(arena, symbol->properties.items[i]->span),
                    i + 1 == shown ? " }" : "");
    return text.items;
}

/* A member with a comment of its own has a line to itself. */
static void put_members(Writer *writer, const Symbol *enumeration) {
    bool starts_line = true;
    for (uint32_t i = 0; i < enumeration->variables.count; i++) {
        const Symbol *member = enumeration->variables.items[i];
        bool has_comment = says_something(member->node->doc);
        PUT(writer, "%s`%s`%s", starts_line || has_comment ? "<br>" : ", ", member->name, has_comment ? ": " : "");
        if (has_comment) put_prose(writer, member->node->doc, true);
        starts_line = has_comment;
    }
}

static void put_row(Writer *writer, const Symbol *symbol) {
    const char *signature = signature_text(writer->arena, symbol);
    PUT(writer, "| ");
    put_code(writer, signature, strlen(signature), true);
    PUT(writer, "%s | ", symbol->setter ? " ✎" : "");
    const char *comment = doc_of(symbol);
    if (says_something(comment))
        put_prose(writer, comment, true);
    else
        error_at(writer->diagnostics, symbol->span, "`%s` is public, and has no `///` comment", symbol->name);
    if (symbol->kind == SYMBOL_ENUM) put_members(writer, symbol);
    PUT(writer, " |\n");
}

/* ---- Files ---- */

/* A setter is shown as a mark on its property. */
static void add_if_listed(const Writer *writer, Symbols *symbols, Symbol *symbol) {
    if (symbol && symbol->kind != SYMBOL_SETTER && is_public(writer->program, symbol))
        APPEND(writer->arena, *symbols, symbol);
}

static Symbols public_symbols(const Writer *writer, const Node *file) {
    Symbols symbols = {0};
    EACH_ITEM (item, file->items) {
        if (item->kind == NODE_DECLARATION || item->kind == NODE_LET) add_if_listed(writer, &symbols, item->symbol);
        if (item->kind != NODE_LIST) continue;
        EACH_ITEM (name, item->items) add_if_listed(writer, &symbols, name->symbol); /* `tag a, b` */
    }
    return symbols;
}

static const char *base_name(const char *path) { return strrchr(path, '/') ? strrchr(path, '/') + 1 : path; }

static const char *stem_of(Arena *arena, const Source *source) {
    const char *name = base_name(source->name);
    return copy_text(arena, name, strcspn(name, "."));
}

static const char *title_of(Arena *arena, const Source *source) {
    const char *stem = stem_of(arena, source);
    return capitalised(arena, stem, strlen(stem));
}

static void put_section(Writer *writer, const Node *file) {
    const Source *source = file->span.source;
    const char *introduction = comment_at(writer->arena, source->text, "//");
    if (!says_something(introduction))
        error_at(writer->diagnostics, (Span){source, 0, 0}, "a file of the library starts with a `//` comment");
    /* The link comes first, so that no comment can start a heading or a list. */
    PUT(writer, "\n## %s\n\n[%s](../%s): ", title_of(writer->arena, source), base_name(source->name), source->name);
    put_prose(writer, introduction, false);
    PUT(writer, "\n");
    Symbols symbols = public_symbols(writer, file);
    for (Shelf shelf = 0; shelf < SHELF_COUNT; shelf++)
        for (uint32_t i = 0, rows = 0; i < symbols.count; i++) {
            if (shelf_of(symbols.items[i]) != shelf) continue;
            if (!rows++) PUT(writer, "\n| %s | Meaning |\n|---|---|\n", HEADINGS[shelf]);
            put_row(writer, symbols.items[i]);
        }
}

static void put_page(Writer *writer, Nodes files) {
    enum { LINKS_TO_A_LINE = 5 };
    PUT(writer, "%s", HEAD);
    for (uint32_t i = 0; i < files.count; i++) {
        const Source *source = files.items[i]->span.source;
        PUT(writer, "%s%s[%s](#%s)", i ? " ·" : "", i % LINKS_TO_A_LINE ? " " : "\n", title_of(writer->arena, source),
            stem_of(writer->arena, source));
    }
    PUT(writer, "\n");
    EACH_ITEM (file, files) put_section(writer, file);
}

/* Says why, if it cannot. */
static bool read_replacement(Arena *arena, const char *path, SourceFile *file) {
    const char *name = NULL;
    for (size_t i = 0; i < LIBRARY_FILE_COUNT; i++)
        if (same_text(base_name(LIBRARY_FILES[i].name), base_name(path))) name = LIBRARY_FILES[i].name;
    Bytes bytes = {0};
    if (!name || !read_file(arena, path, MAX_SOURCE_SIZE, &bytes)) {
        fprintf(stderr, "%s: %s\n", path, name ? strerror(errno) : "the library has no file of this name");
        return false;
    }
    *file = (SourceFile){path, name, text_in(bytes), bytes.count};
    return true;
}

static bool print_reference(Arena *arena, char **paths, size_t count) {
    static const char USER[] = "use std\n";
    SourceFile *files = NEW_ARRAY(arena, SourceFile, count + 1);
    for (size_t i = 0; i < count; i++)
        if (!read_replacement(arena, paths[i], &files[i])) return false;
    files[count] = (SourceFile){"user.skill", "user.skill", USER, strlen(USER)};
    Compilation compiled = compile(arena, files, count + 1, (CompileOptions){.goal = FOR_NAMES});
    Diagnostics *diagnostics = &compiled.diagnostics;
    Writer writer = {arena, compiled.program, diagnostics, {0}};
    if (!diagnostics->errors) put_page(&writer, (Nodes){compiled.trees.items, (uint32_t)LIBRARY_FILE_COUNT, 0});
    sort_diagnostics(diagnostics);
    for (uint32_t i = 0; i < diagnostics->list.count; i++) print_diagnostic(stderr, &diagnostics->list.items[i], false);
    if (diagnostics->errors) return false;
    if (fputs(text_in(writer.page), stdout) != EOF && fflush(stdout) == 0) return true;
    perror("the page could not be written");
    return false;
}

int main(int count, char **words) {
    Arena arena = {0};
    bool is_printed = print_reference(&arena, words + 1, (size_t)count - 1);
    arena_free(&arena);
    return is_printed ? 0 : 1;
}
