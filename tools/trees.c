/* What the commands that change a project's trees before they are checked have in common. */
#include "tool.h"

#include <string.h>

Source *make_source(Diagnostics *diagnostics, const char *path, const char *text, uint32_t order) {
    enum { AFTER_ALL_FILES = 1 << 30 };
    Source *source = NEW(diagnostics->arena, Source);
    *source = (Source){.path = path, .name = path, .order = AFTER_ALL_FILES + order};
    read_source(diagnostics, source, text, strlen(text));
    return source;
}

Node *find_declared(Nodes trees, const char *name) {
    EACH_ITEM (tree, trees)
        EACH_ITEM (item, tree->items) {
            bool is_named = item->kind == NODE_LET || (item->kind == NODE_DECLARATION && !has_free_name(item->word));
            if (is_named && !tree->span.source->is_library && same_text(item->name, name)) return item;
        }
    return NULL;
}
