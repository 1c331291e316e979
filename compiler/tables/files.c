/* Finds and decodes the file that a table names. */
#include "sheet.h"

#include <string.h>

typedef struct TableFile {
    LoadedTable loaded;
    uint32_t order;
} TableFile;

static TableFile *add_file(Expander *expander, const char *path, LoadedTable loaded) {
    TableFile *file = NEW(expander->arena, TableFile);
    file->loaded = loaded;
    map_entry(expander->arena, &expander->files, path, strlen(path))->pointer = file;
    return file;
}

void add_given_tables(Expander *expander, const SourceFile *files, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!files[i].name)
            add_file(expander, files[i].path, (LoadedTable){.bytes = files[i].bytes, .size = files[i].size});
}

/* In "data\talents.csv" the backslash has been read as an escape, but no file has a tab or a break in its name. */
static const char *with_slashes(Arena *arena, const char *written) {
    char *path = arena_allocate(arena, 2 * strlen(written) + 1), *out = path;
    for (; *written; written++) {
        if (strchr("\\\t\n", *written)) *out++ = '/';
        if (*written != '\\') *out++ = (char)(*written == '\t' ? 't' : *written == '\n' ? 'n' : *written);
    }
    return path;
}

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

/* A workbook is a zip file, or before that an OLE file. */
static bool is_workbook(LoadedTable loaded) {
    return loaded.size >= 4 &&
           (memcmp(loaded.bytes, "PK\3\4", 4) == 0 || memcmp(loaded.bytes, "\xd0\xcf\x11\xe0", 4) == 0);
}

/* What could be decoded ends where the problem lies, so its last cell is the one to name. */
static void name_damaged_cell(Expander *expander, const Source *source) {
    Diagnostics *diagnostics = expander->diagnostics;
    if (diagnostics->dropped_last) return;
    size_t header = strcspn(source->text, ",;\t");
    const char *delimiter = source->text[header] ? copy_text(expander->arena, source->text + header, 1) : ",";
    Source marked = {.text = format_text(expander->arena, "%s?", source->text), .size = source->size + 1};
    Grid grid = {0};
    split_csv(expander->arena, &marked, 0, delimiter, UINT32_MAX, &grid);
    diagnostics->list.items[diagnostics->list.count - 1].cell = cell_at(&grid, source->size);
}

Source *open_table(Expander *expander, const Node *table) {
    Arena *arena = expander->arena;
    const Source *namer = table->name_span.source;
    const char *written = with_slashes(arena, table->name),
               *path =
                   format_text(arena, "%.*s%s", *written == '/' ? 0 : folder_length(namer->path), namer->path, written);
    TableFile *file = map_find(&expander->files, path);
    if (!file)
        file = add_file(expander, path,
                        expander->loader.load ? expander->loader.load(expander->loader.context, path)
                                              : (LoadedTable){.problem = "it is not among the files of the build"});
    if (!file->loaded.bytes) {
        error_at(expander->diagnostics, table->name_span, "cannot read the table %s: %s", path, file->loaded.problem);
        if (file->loaded.similar)
            hint(expander->diagnostics, "did you mean \"%.*s%s\"?", folder_length(written), written,
                 file->loaded.similar);
        else
            hint(expander->diagnostics, "a table's path starts from the folder of the file that names it");
        return NULL;
    }
    if (is_workbook(file->loaded)) {
        error_at(expander->diagnostics, table->name_span, "%s is a workbook, and a table is text", path);
        hint(expander->diagnostics, "save the sheet as CSV");
        return NULL;
    }
    if (!spend_nodes(expander, file->loaded.size / sizeof(Node), table->name_span)) return NULL;
    if (!file->order) file->order = expander->next_order++;
    Source *source = NEW(arena, Source);
    /* The name only has to tell this use from every other, as no position in the pack keeps it. */
    *source =
        (Source){.path = path, .name = format_text(arena, "/table %u", expander->uses.count), .order = file->order};
    APPEND(arena, expander->uses, (TableUse){source, table->name_span});
    if (read_source(expander->diagnostics, source, file->loaded.bytes, file->loaded.size)) return source;
    if (has_too_much_source(expander->diagnostics)) abandon_work(expander->diagnostics);
    name_damaged_cell(expander, source);
    return NULL;
}
