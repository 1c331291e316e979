#include "tools/tool.h"

static Status run(const Call *call) { return complain("`%s` is not built yet", call->command); }

const Command CONVERT_COMMAND = {"convert", "FILE", "Not built yet", NULL, run, NULL};
