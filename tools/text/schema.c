/* `cantrip schema`: an XSD of a build. */
#include "compiler/write/write.h"
#include "tools/tool.h"

static const Option XSD_OPTION = {"-o", "OUT.xsd", .help = "the schema to write (default: standard output)"};

static Status print_schema(const Call *call) {
    Project project = {0};
    const char *path = given(call, &XSD_OPTION);
    if (path && (has_extension(path, ".skill") || has_extension(path, ".xml")))
        return wrong_call(call, "%s would be taken for a source: name it .xsd", path);
    Status status = read_project(call, &project);
    if (status == STATUS_OK) status = refuse_packs(call, &project);
    if (status != STATUS_OK) return status;
    Compilation compilation = compile_project(call, &project, call->arena, (CompileOptions){.goal = FOR_NAMES});
    print_diagnostics(&compilation.diagnostics);
    if (compilation.diagnostics.errors) return STATUS_FAULT;
    Bytes schema = write_schema(compilation.program);
    if (path) return write_output(call->arena, path, schema);
    fwrite(schema.items, 1, schema.count, stdout);
    return STATUS_OK;
}

const Command SCHEMA_COMMAND = {
    "schema",     "PATH...", "Write an XSD with the build's own clips and calls, for XML editors", OPTIONS(&XSD_OPTION),
    print_schema, NULL};
