/* `cantrip lsp`. It keeps the text of open files, and compiles a whole build again when that changes. Nothing else
 * outlasts a compilation, so its memory does not grow. */
#ifndef CANTRIP_LSP_H
#define CANTRIP_LSP_H

#include "compiler/check/insight.h"
#include "tools/tool.h"

typedef enum ErrorCode {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    METHOD_NOT_FOUND = -32601,
    INVALID_PARAMS = -32602,
    NOT_INITIALIZED = -32002,
    REQUEST_FAILED = -32803
} ErrorCode;

/* A file that is open in the editor. */
typedef struct Document {
    struct Document *next;
    Arena arena;
    const char *uri, *path, *real_path; /* with no file behind it, the last two are its URI */
    char *text;                         /* from malloc, with \n line ends */
    size_t size;
    json_int_t version;
    bool uses_crlf;
} Document;

/* Text that takes a file's place in one compilation. */
typedef struct Overlay {
    const char *path; /* of a Source */
    Bytes text;
} Overlay;

typedef ARRAY(Overlay) Overlays;

typedef struct Analysis {
    Arena arena;
    Paths tables;   /* that it asked for */
    uint64_t stamp; /* of those */
    Insight insight;
    Compilation compilation;
} Analysis;

/* A folder of the workspace, or one open file that is in none. */
typedef struct Build {
    struct Build *next;
    Arena arena, disk_arena, published_arena;
    const char *root;     /* of a folder */
    Paths paths;          /* as `cantrip check` would be given them */
    const Document *lone; /* or NULL */
    Project disk;
    uint64_t stamp; /* of `disk` */
    Analysis analysis;
    Texts published; /* the URIs that it has diagnostics showing in */
    bool must_read_disk, is_analysed, is_published;
} Build;

typedef struct Server {
    Arena *arena;
    Arena scratch; /* for one message */
    Document *documents;
    Build *builds;
    const Document *focus; /* the last that was changed or asked about */
    const char *library_folder;
    char *inbox; /* from malloc */
    size_t inbox_start, inbox_end, inbox_capacity;
    const char *problem; /* with which the present request is answered, if it is set */
    ErrorCode problem_code;
    bool is_initialized, is_shut_down, has_exited, can_watch_files, takes_symbol_trees, takes_markdown,
        takes_label_offsets;
} Server;

/* A request about a place in a document. */
typedef struct Request {
    Server *server;
    Arena *arena;
    const json_t *params;
    Document *document;
    Build *build;
    Program *program;
    const Insight *insight;
    const Source *source;
    uint32_t offset;
} Request;

typedef ARRAY(Span) Spans;

/* ---- transport.c ---- */

/* False at the end of the input. `message` is NULL if it is not JSON. */
bool receive_message(Server *server, json_t **message);
bool message_comes_within(const Server *server, int milliseconds);

/* Both take the value over. */
void send_message(json_t *message);
void notify(const char *method, json_t *params);

/* Sets the request's problem, and returns NULL. */
json_t *fail_request(Server *server, ErrorCode code, const char *format, ...) PRINTF_LIKE(3, 4);

/* ---- places.c: the protocol counts lines from 0, and columns in UTF-16 units ---- */

/* NULL unless it is a `file:` URI. */
const char *path_of_uri(Arena *arena, const char *uri);
const char *uri_of_path(Arena *arena, const char *path);

/* A position beyond the end of its line, or of the text, means that end. */
size_t offset_of_position(const char *text, size_t size, const json_t *position);
size_t count_units(const char *text, size_t size);
json_t *range_json(Span span);
json_t *location_json(Server *server, Span span);

/* A source of the library is first written to the user's cache, so that the editor can open it. */
const char *uri_of_source(Server *server, const Source *source);

/* The file of the library that a path in the cache is a copy of, or NULL. */
const SourceFile *cached_library_file(Server *server, const char *path);

/* ---- documents.c ---- */

Document *find_document(const Server *server, const char *uri);
Document *document_at(Server *server, const char *path);
Document *open_document(Server *server, const char *uri, const json_t *item);
void change_document(Document *document, const json_t *change);
void close_document(Server *server, Document *document);

/* ---- builds.c ---- */

void add_folder_build(Server *server, const char *root, const json_t *paths);
void remove_build(Server *server, Build *build);

/* The one that has a document. NULL for a table or someone else's XML, outside every folder. */
Build *build_of(Server *server, const Document *document);

/* After an edit; or with `on_disk`, when files may have come or gone. A NULL document stands for any. */
void note_change(Server *server, const Document *document, bool on_disk);

/* Notes what has changed on the disk since a build was compiled, for an editor that does not say. */
void look_at_disk(Build *build);

/* Brings a build's own analysis up to date, with the expressions of the server's focus. */
void analyse_build(Server *server, Build *build);

/* Compiles it with other text in some files. The caller frees the analysis's arena. */
void analyse_with(Server *server, Build *build, Overlays overlays, Goal goal, Analysis *analysis);

/* The first of the builds before `last` that has a source's file, or else `last`. */
const Build *owner_of(const Server *server, const Source *source, const Build *last);

/* NULL if the document is no part of it, and the second also for a table. */
const Source *source_of_document(Server *server, const Analysis *analysis, const Document *document);
const Node *tree_of_document(const Analysis *analysis, const Document *document);

/* ---- diagnostics.c ---- */

void publish_diagnostics(Server *server, Build *build);
void withdraw_diagnostics(Build *build);

/* ---- The requests. Each returns its result, or NULL for null ---- */

json_t *go_to_definition(const Request *request); /* navigation.c */
json_t *find_references(const Request *request);
json_t *find_highlights(const Request *request);
json_t *prepare_rename(const Request *request); /* rename.c */
json_t *rename_symbol(const Request *request);
json_t *list_document_symbols(const Request *request); /* symbols.c */
json_t *list_workspace_symbols(Server *server, const json_t *params);
json_t *describe_place(const Request *request);  /* hover.c */
json_t *describe_call(const Request *request);   /* signatures.c */
json_t *complete_place(const Request *request);  /* completion.c */
json_t *format_document(const Request *request); /* formatting.c */

/* The mention at a place, or NULL. */
const Mention *mention_at(const Insight *insight, const Source *source, uint32_t offset);

/* Every place that means what a mention does, each once, in order. `declarations` gets those that declare it. */
Spans gather_references(Arena *arena, const Insight *insight, const Mention *mention, Spans *declarations);
bool has_span(Spans spans, Span span);

/* A declaration's head as code, and then its comment, which may be NULL. */
json_t *markup_json(const Request *request, const char *code, const char *comment);

/* ---- mending.c ---- */

/* The name that stands for the cursor. */
extern const char CURSOR[];

/* A source's text with that name in place of a word, and what else it takes to parse. `found` gets the nodes from the
 * file to that name. */
Bytes mend_text(Arena *arena, Span word, Nodes *found);
bool is_in_prose(Arena *arena, Span word); /* a comment, a string or a number */

#endif
