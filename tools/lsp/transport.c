/* JSON-RPC on standard input and output: a header, an empty line, and so many bytes. */
#include "lsp.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { READ_SIZE = 1 << 16, LARGEST_MESSAGE = 8 * MAX_SOURCE_SIZE };

static bool read_more(Server *server) {
    size_t size = server->inbox_end - server->inbox_start;
    if (server->inbox) memmove(server->inbox, server->inbox + server->inbox_start, size);
    server->inbox_start = 0;
    if (size + READ_SIZE > server->inbox_capacity) {
        server->inbox_capacity = 2 * (size + READ_SIZE);
        server->inbox = reallocate_or_exit(server->inbox, server->inbox_capacity);
    }
    server->inbox_end = size + read_input(server->inbox + size, READ_SIZE);
    return server->inbox_end > size;
}

/* The next line, without its end; or NULL. It lasts until more is read. */
static const char *read_header_line(Server *server) {
    for (;;) {
        size_t size = server->inbox_end - server->inbox_start;
        char *line = size ? server->inbox + server->inbox_start : NULL, *end = line ? memchr(line, '\n', size) : NULL;
        if (!end && (size > LARGEST_MESSAGE || !read_more(server))) return NULL;
        if (!end) continue;
        server->inbox_start += (size_t)(end + 1 - line);
        end[end > line && end[-1] == '\r' ? -1 : 0] = '\0';
        return line;
    }
}

/* `name` is in lower case. */
static bool is_header(const char *line, const char *name) {
    while (*name && tolower((unsigned char)*line) == *name) line++, name++;
    return !*name;
}

static bool is_surrogate(const char *at, const char *end, const char *second_digits) {
    return end - at >= 6 && at[0] == '\\' && at[1] == 'u' && (at[2] | 0x20) == 'd' && at[3] &&
           strchr(second_digits, at[3]);
}

/* An editor may hold half of a surrogate pair, which Jansson refuses. What replaces it is as wide. */
static void replace_lone_surrogates(char *at, const char *end) {
    while (at < end && (at = memchr(at, '\\', (size_t)(end - at)))) {
        bool is_pair = is_surrogate(at, end, "89abAB") && is_surrogate(at + 6, end, "cdefCDEF");
        if (!is_pair && is_surrogate(at, end, "89abcdefABCDEF")) at[2] = at[3] = at[4] = 'f', at[5] = 'd';
        at += is_pair ? 12 : end - at > 1 ? 2 : 1;
    }
}

bool receive_message(Server *server, json_t **message) {
    static const char LENGTH[] = "content-length:";
    unsigned long long size = 0;
    for (const char *line; (line = read_header_line(server)) && (*line || !size);)
        if (is_header(line, LENGTH)) size = strtoull(line + strlen(LENGTH), NULL, 10);
    if (size > LARGEST_MESSAGE) complain("a message says that it has %llu bytes, which is too many", size);
    if (!size || size > LARGEST_MESSAGE) return false;
    while (server->inbox_end - server->inbox_start < size)
        if (!read_more(server)) return false;
    char *body = server->inbox + server->inbox_start;
    server->inbox_start += size;
    replace_lone_surrogates(body, body + size);
    *message = json_loadb(body, size, JSON_ALLOW_NUL, NULL);
    return true;
}

bool message_comes_within(const Server *server, int milliseconds) {
    return server->inbox_start < server->inbox_end || input_comes_within(milliseconds);
}

void send_message(json_t *message) {
    json_object_set_new(message, "jsonrpc", json_string("2.0"));
    char *text = json_dumps(message, JSON_COMPACT);
    if (!text) out_of_memory();
    printf("Content-Length: %zu\r\n\r\n%s", strlen(text), text);
    fflush(stdout);
    free(text);
    json_decref(message);
}

void notify(const char *method, json_t *params) {
    send_message(json_pack("{s:s, s:o}", "method", method, "params", params));
}

json_t *fail_request(Server *server, ErrorCode code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    server->problem = format_text_list(&server->scratch, format, arguments);
    server->problem_code = code;
    va_end(arguments);
    return NULL;
}
