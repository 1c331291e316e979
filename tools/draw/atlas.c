#include "draw.h"

#include <string.h>

uint32_t number_of_source(Atlas *atlas, const Source *source) {
    MapEntry *entry = map_entry(atlas->arena, &atlas->numbers, source->path, strlen(source->path));
    if (!entry->number) {
        entry->number = atlas->sources.count + 1;
        APPEND(atlas->arena, atlas->sources, source);
    }
    return entry->number - 1;
}

const char *place_key(Atlas *atlas, Span span) {
    Position position = position_of(span.source, span.start);
    return format_text(atlas->arena, "%u:%u:%u", number_of_source(atlas, span.source), position.line, position.column);
}
