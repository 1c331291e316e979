/* The compiler as the tools see it: source files in, diagnostics and a pack out. */
#ifndef CANTRIP_COMPILER_H
#define CANTRIP_COMPILER_H

#include "read/tree.h"

struct Program;

typedef struct SourceFile {
    const char *path; /* for messages. One that ends in .xml is read as XML */
    const char *name; /* for the pack, and for the order in which files are taken. NULL for a table, which is read only
                         where a source names it. With the very pointer that a file of the library has, it takes that
                         one's place */
    const char *bytes;
    size_t size;
} SourceFile;

/* The answer to a request for a table's file. */
typedef struct LoadedTable {
    const char *bytes; /* NULL if it cannot be read. They must last as long as the compilation */
    size_t size;
    const char *problem;
    const char *similar; /* the name of a file beside it that may be what was meant */
} LoadedTable;

typedef struct TableLoader {
    LoadedTable (*load)(void *context, const char *path);
    void *context;
} TableLoader;

/* Lets a tool change the files' trees, the library's among them, just before they are checked. */
typedef struct TreeEditor {
    void (*edit)(void *context, struct Program *program, Nodes *trees);
    void *context;
} TreeEditor;

/* The last two make no pack, and the last misses the few mistakes that only lowering finds. */
typedef enum Goal { FOR_PACK, FOR_DIAGNOSTICS, FOR_NAMES } Goal;

typedef struct CompileOptions {
    TableLoader loader;      /* asked once for each table that is not among the files. Optional */
    TreeEditor editor;       /* optional */
    struct Insight *insight; /* optional: see check/insight.h */
    struct Marks *marks;     /* optional: see lower/marks.h. The code is then not optimised */
    Goal goal;
    bool tolerates; /* it checks what it can of files with errors of syntax, and reports no echo of those */
    bool strips, skips_optimiser;
    bool starts_in_script; /* the world starts blank, and one more script, the last, gives its variables their values */
} CompileOptions;

typedef struct Compilation {
    Diagnostics diagnostics; /* in the order of the sources */
    Bytes pack;              /* empty if there were errors */
    Nodes trees;             /* of the files, as the checker left them */
    struct Program *program; /* as far as it was checked: see check/program.h */
} Compilation;

/* Everything that it makes lives in the arena. The order of the files does not matter. */
Compilation compile(Arena *arena, const SourceFile *files, size_t count, CompileOptions options);

/* Without regard to case. `extension` is in lower case, with its dot. */
bool has_extension(const char *path, const char *extension);

/* The standard library, which the build embeds. */
extern const SourceFile LIBRARY_FILES[];
extern const size_t LIBRARY_FILE_COUNT;

#endif
