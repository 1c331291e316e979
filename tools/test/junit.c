/* Writes the results of tests in the XML that CI servers read: a suite for each file. */
#include "test.h"

#include <string.h>
#include <utf8proc.h>

/* Fit for an attribute or for content. What XML cannot hold becomes `?`. */
static const char *escaped(Arena *arena, const char *text, size_t size) {
    Bytes out = {0};
    for (const char *end = text + size; text < end;) {
        utf8proc_int32_t code;
        utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)text, end - text, &code);
        if (length < 1 || (code < ' ' && code != '\n' && code != '\t') || code == 0xfffe || code == 0xffff)
            append_text(arena, &out, "?");
        else if (code < 0x80 && strchr("<>&\"\n\t", code))
            append_text(arena, &out, "&#%d;", code);
        else
            append_bytes(arena, &out, text, (size_t)length);
        text += length < 1 ? 1 : length;
    }
    return text_in(out);
}

static const char *whole(Arena *arena, const char *text) { return escaped(arena, text, strlen(text)); }

/* `fault` is the element for those that did not pass. */
static const char *totals(Arena *arena, const Result *first, const Result *end, const char *fault) {
    unsigned failed = 0;
    double seconds = 0;
    for (const Result *result = first; result < end; result++) failed += !!result->failure, seconds += result->seconds;
    bool are_errors = same_text(fault, "error");
    return format_text(arena, "tests=\"%u\" failures=\"%u\" errors=\"%u\" time=\"%.3f\"", (unsigned)(end - first),
                       are_errors ? 0 : failed, are_errors ? failed : 0, seconds);
}

static void add_case(Arena *arena, Bytes *out, const Result *result, const char *fault) {
    const char *file = whole(arena, result->file);
    append_text(arena, out, "    <testcase name=\"%s\" classname=\"%s\" file=\"%s\"", whole(arena, result->name), file,
                file);
    if (result->line) append_text(arena, out, " line=\"%u\"", result->line);
    append_text(arena, out, " time=\"%.3f\"%s>\n", result->seconds, result->failure ? "" : "/");
    if (result->failure)
        append_text(arena, out, "      <%s message=\"%s\">%s</%s>\n    </testcase>\n", fault,
                    escaped(arena, result->failure, strcspn(result->failure, "\n")), whole(arena, result->failure),
                    fault);
}

static Result result_of_errors(Arena *arena, const Diagnostics *diagnostics) {
    Result result = {.name = "the project compiles"};
    Bytes text = {0};
    for (uint32_t i = 0; i < diagnostics->list.count; i++) {
        const Diagnostic *diagnostic = &diagnostics->list.items[i];
        if (!diagnostic->is_error) continue;
        const Source *source = diagnostic->span.source;
        Position position = position_of(source, diagnostic->span.start);
        if (!result.file) result.file = source->path, result.line = position.line;
        append_text(arena, &text, "%s:%u:%u: error: %s\n", source->path, position.line, position.column,
                    full_message(arena, diagnostic));
    }
    result.failure = text_in(text);
    return result;
}

Status write_junit(Arena *arena, const char *path, Results results, const Diagnostics *diagnostics) {
    const char *fault = diagnostics->errors ? "error" : "failure";
    if (diagnostics->errors) APPEND(arena, results, result_of_errors(arena, diagnostics));
    const Result *first = results.items, *end = first ? first + results.count : NULL;
    Bytes out = {0};
    append_text(arena, &out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"cantrip\" %s>\n",
                totals(arena, first, end, fault));
    for (const Result *next = first; first != end; first = next) {
        while (next < end && same_text(next->file, first->file)) next++;
        append_text(arena, &out, "  <testsuite name=\"%s\" %s>\n", whole(arena, first->file),
                    totals(arena, first, next, fault));
        for (const Result *result = first; result < next; result++) add_case(arena, &out, result, fault);
        append_text(arena, &out, "  </testsuite>\n");
    }
    append_text(arena, &out, "</testsuites>\n");
    return write_output(arena, path, out);
}
