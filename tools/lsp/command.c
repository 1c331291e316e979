#include "tools/tool.h"

static Status run(const Call *call) { return complain("`%s` is not built yet", call->command); }

const Command LSP_COMMAND = {"lsp", "[PATH...]", "Not built yet", NULL, run, NULL};
