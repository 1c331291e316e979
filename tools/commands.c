/* The commands of `cantrip`, in the order of its help, its man page and its completions. */
#include "tool.h"

const Command *const COMMANDS[] = {&INIT_COMMAND,   &BUILD_COMMAND,  &CHECK_COMMAND, &TEST_COMMAND,    &RUN_COMMAND,
                                   &REPL_COMMAND,   &FRAMES_COMMAND, &SIM_COMMAND,   &GRAPH_COMMAND,   &VIEW_COMMAND,
                                   &REPLAY_COMMAND, &LSP_COMMAND,    &FMT_COMMAND,   &CONVERT_COMMAND, &SCHEMA_COMMAND,
                                   &DUMP_COMMAND,   &IMPORT_COMMAND, &BAKE_COMMAND};
const size_t COMMAND_COUNT = COUNT_OF(COMMANDS);
