/* What the library has no match for. Each goes into the output if it is used, and no source of the user's has it. */
#include "import.h"

#include <string.h>

static const struct {
    const char *name, *text;
} HELPERS[] = {
    {"sequence_with_memory", "/// A sequence that starts again at the child that failed or was closed.\n"
                             "control sequence_with_memory {\n"
                             "  keep place = 0\n"
                             "  while place < child_count {\n"
                             "    child(place)\n"
                             "    place += 1\n"
                             "  }\n"
                             "  place = 0\n"
                             "}\n"},
    {"sequence_star", "/// A sequence that starts again at the child that failed, but from the top if it was closed.\n"
                      "control sequence_star {\n"
                      "  keep resume_at = 0\n"
                      "  let first = resume_at\n"
                      "  resume_at = 0\n"
                      "  for index in first..child_count {\n"
                      "    if not child(index) { resume_at = index; fail }\n"
                      "  }\n"
                      "}\n"},
    {"parallel_all", "/// Runs all its children to their ends, side by side, and then fails if too many did.\n"
                     "control parallel_all(max_failures: num = 1) {\n"
                     "  var failures = 0\n"
                     "  parallel for index in 0..child_count {\n"
                     "    if not child(index) { failures += 1 }\n"
                     "  }\n"
                     "  check failures < max_failures\n"
                     "}\n"},
    {"try_catch", "/// A sequence of all its children but the last, which runs if that fails.\n"
                  "control try_catch {\n"
                  "  for index in 0..child_count - 1 {\n"
                  "    if not child(index) { child(child_count - 1); fail }\n"
                  "  }\n"
                  "}\n"},
    {"keep_running_until_failure", "/// Starts its block again on the step after each success.\n"
                                   "decorator keep_running_until_failure {\n"
                                   "  while true {\n"
                                   "    child()\n"
                                   "    next_step()\n"
                                   "  }\n"
                                   "}\n"},
    {"run_once", "/// Runs its block to its end once, and from then on ends as that did.\n"
                 "decorator run_once {\n"
                 "  keep has_run = false\n"
                 "  keep succeeded = false\n"
                 "  if not has_run { succeeded = child() }\n"
                 "  has_run = true\n"
                 "  check succeeded\n"
                 "}\n"},
    {"note_end", "/// Sets a variable when its block has succeeded or failed.\n"
                 "decorator note_end(var has_ended: bool) {\n"
                 "  let succeeded = child()\n"
                 "  has_ended = true\n"
                 "  check succeeded\n"
                 "}\n"},
    {"bitwise_and", "fn bitwise_and(a: num, b: num) -> num {\n"
                    "  var sum = 0\n"
                    "  for place in 0..53 {\n"
                    "    let bit = pow(2, place)\n"
                    "    let both = abs(mod(floor(a / bit), 2) * mod(floor(b / bit), 2))\n"
                    "    sum += both * choose(place == 52, -bit, bit)\n"
                    "  }\n"
                    "  return sum\n"
                    "}\n"},
    {"bitwise_or", "fn bitwise_or(a: num, b: num) -> num = a + b - bitwise_and(a, b)\n"},
    {"bitwise_xor", "fn bitwise_xor(a: num, b: num) -> num = a + b - 2 * bitwise_and(a, b)\n"},
    {"queue_length", "extern fn queue_length(queue: num) -> num\n"},
    {"queue_pop_bool", "extern fn queue_pop_bool(queue: num) -> bool\n"},
    {"queue_pop_num", "extern fn queue_pop_num(queue: num) -> num\n"},
    {"queue_pop_string", "extern fn queue_pop_string(queue: num) -> string\n"},
    {"join_text", "extern fn join_text(first: string, second: string) -> string\n"},
    {"number_as_text", "extern fn number_as_text(number: num) -> string\n"},
    {"number_in_text", "extern fn number_in_text(text: string) -> num\n"},
};

const char *use_helper(Import *import, const char *name) {
    map_entry(import->arena, &import->used_helpers, name, strlen(name))->pointer = import;
    return name;
}

bool is_helper_name(const char *name) {
    for (size_t i = 0; i < COUNT_OF(HELPERS); i++)
        if (same_text(HELPERS[i].name, name)) return true;
    return false;
}

void add_helpers(Import *import, Bytes *out) {
    for (size_t i = 0; i < COUNT_OF(HELPERS); i++)
        if (map_find(&import->used_helpers, HELPERS[i].name) && !map_find(&import->definitions, HELPERS[i].name))
            append_text(import->arena, out, "\n%s", HELPERS[i].text);
}
