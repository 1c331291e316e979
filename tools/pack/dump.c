/* `cantrip dump`. Rows are shown by name or in place, never by number, so one change to the sources is one in the diff.
 */
#include "tools/tool.h"
#include "vm/format/arithmetic.h"

#include <inttypes.h>
#include <string.h>

typedef struct Dump {
    Arena *arena;
    const ct_pack *pack;
    const char **function_names;
} Dump;

static void print_row(const Dump *dump, Table table, uint32_t id);

static bool has_name(Table table) {
    return table == CT_TABLE_STRINGS || same_text(cti_tables[table].columns[0].name, "name");
}

static const uint32_t *words_of(const ct_pack *pack, Table table, uint32_t id) {
    return pack->words[table] + (size_t)id * cti_tables[table].words;
}

/* Cells have no type, but an ordinary number, a time and an id do not look alike. */
static void print_constant(const Dump *dump, ct_value value) {
    if (cti_is_finite(value.num) && fabs(value.num) > 1e-100)
        fputs(number_text(dump->arena, value.num, true), stdout);
    else if (value.time == CT_FOREVER || (value.time && value.time % 4900 == 0 && value.time >= CT_MILLISECOND))
        fputs(time_text(dump->arena, value.time), stdout);
    else
        printf("#%" PRId64, value.integer);
}

static void print_reference(const Dump *dump, Table table, uint32_t id) {
    const ct_pack *pack = dump->pack;
    if (table == CT_TABLE_CONSTANTS) {
        print_constant(dump, pack->constants[id]);
    } else if (table == CT_TABLE_FUNCTIONS) {
        fputs(id ? dump->function_names[id] : "none", stdout);
    } else if (table == CT_TABLE_STRINGS || table == CT_TABLE_NOTES) {
        fputs(quoted(dump->arena, pack->strings[table == CT_TABLE_NOTES ? pack->notes[id].name : id]), stdout);
    } else if (has_name(table) && table != CT_TABLE_FIELDS && table != CT_TABLE_SLOTS) {
        fputs(id ? one_line(dump->arena, pack->strings[*words_of(pack, table, id)]) : "none", stdout);
    } else {
        putchar('(');
        print_row(dump, table, id);
        putchar(')');
    }
}

static void print_column(const Dump *dump, const Column *column, const uint32_t *word) {
    if (column->kind == COLUMN_NUMBER) printf("%u", *word);
    if (column->kind == COLUMN_REFERENCE) print_reference(dump, column->table, *word);
    for (uint32_t i = 0; column->kind >= COLUMN_SPAN && i < word[1]; i++) {
        fputs(column->table == CT_TABLE_ENTRIES ? "\n        " : i ? ", " : "", stdout);
        print_reference(dump, column->table,
                        column->kind == COLUMN_LIST ? dump->pack->lists[word[0] + i].item : word[0] + i);
    }
}

/* Of the run of constants in a row, if the pack says. */
static uint32_t type_of_cells(const ct_pack *pack, Table table, uint32_t id) {
    if (table == CT_TABLE_FIELDS) return pack->fields[id].type;
    return table == CT_TABLE_ENTRIES ? pack->clips[pack->cues[pack->entries[id].cue].clip].type : 0;
}

static void print_row(const Dump *dump, Table table, uint32_t id) {
    const ct_pack *pack = dump->pack;
    const TableInfo *info = &cti_tables[table];
    const uint32_t *word = words_of(pack, table, id);
    const char *separator = "";
    for (const Column *column = info->columns; column < info->columns + info->column_count;
         word += column++->kind >= COLUMN_SPAN ? 2 : 1) {
        bool is_time = table == CT_TABLE_ENTRIES &&
                       (same_text(column->name, "start") || same_text(column->name, "end")) &&
                       !(dump->pack->entries[id].flags & CT_ENTRY_COMPUTED);
        bool is_in_name =
            table == CT_TABLE_VARIABLES && (same_text(column->name, "holder") || same_text(column->name, "id"));
        if (!word[column->kind >= COLUMN_SPAN] || is_in_name ||
            (table == CT_TABLE_FUNCTIONS &&
             (column->table == CT_TABLE_CODE || column == info->columns || !strncmp(column->name, "key_", 4))))
            continue;
        printf("%s%s: ", separator, column->name);
        uint32_t type =
            column->kind == COLUMN_SPAN && column->table == CT_TABLE_CONSTANTS ? type_of_cells(pack, table, id) : 0;
        if (is_time)
            fputs(time_text(dump->arena, dump->pack->constants[*word].time), stdout);
        else if (type && word[1] == cti_width(pack, type))
            fputs(value_text(&(Roster){dump->arena, dump->arena, pack, .world = NULL}, type, pack->constants + *word,
                             true),
                  stdout);
        else
            print_column(dump, column, word);
        separator = "; ";
    }
}

static void print_instruction(const Dump *dump, Instruction in, const uint32_t *labels) {
    const OpcodeInfo *info = &cti_opcodes[in.op];
    const uint32_t values[] = {in.a, in.b, in.c};
    printf("    %s", info->name);
    for (int i = 0; i < 3; i++) {
        Operand operand = info->operands[i];
        if (operand == OPERAND_DEPTH && values[i] == CT_WORLD_DEPTH)
            fputs(" world", stdout);
        else if (operand)
            printf(operand == OPERAND_DEPTH   ? " ^%u"
                   : operand == OPERAND_COUNT ? " x%u"
                   : operand == OPERAND_PLAIN ? " %u"
                                              : " r%u",
                   values[i]);
    }
    if (info->k != K_NONE) putchar(' ');
    if (info->k == K_NATIVE)
        fputs(cti_natives[in.k].name, stdout);
    else if (info->k > K_NONE)
        printf(info->k == K_JUMP   ? "L%u"
               : info->k == K_SLOT ? "slot %u"
                                   : "%u",
               info->k == K_JUMP ? labels[in.k] : in.k);
    else if (info->k < K_NONE)
        print_reference(dump, (Table)info->k, in.k);
    puts(in.flags & CT_RESULT_IS_IGNORED ? " (ignored)" : "");
}

static void print_function(const Dump *dump, uint32_t id) {
    RowSpan span = dump->pack->functions[id].code;
    const Instruction *code = dump->pack->code + span.first;
    uint32_t *labels = NEW_ARRAY(dump->arena, uint32_t, span.count), count = 0;
    for (uint32_t i = 0; i < span.count; i++)
        if (cti_opcodes[code[i].op].k == K_JUMP) labels[code[i].k] = 1;
    for (uint32_t i = 0; i < span.count; i++)
        if (labels[i]) labels[i] = ++count;
    printf("\nfunction %s { ", dump->function_names[id]);
    print_row(dump, CT_TABLE_FUNCTIONS, id);
    puts(" }");
    for (uint32_t i = 0; i < span.count; i++) {
        if (labels[i]) printf("  L%u:\n", labels[i]);
        print_instruction(dump, code[i], labels);
    }
}

/* What is nested in a declaration shares its name, and comes before it. */
static void name_functions(Dump *dump) {
    const ct_pack *pack = dump->pack;
    Map counts = {0};
    for (uint32_t id = pack->counts[CT_TABLE_FUNCTIONS]; --id;) {
        const char *name = pack->functions[id].name ? pack->strings[pack->functions[id].name] : "formula";
        uint32_t number = map_entry(dump->arena, &counts, name, strlen(name))->number++;
        name = strchr(name, ' ') ? quoted(dump->arena, name) : one_line(dump->arena, name);
        dump->function_names[id] = number ? format_text(dump->arena, "%s.%u", name, number) : name;
    }
}

static Status run_dump(const Call *call) {
    static const Table SHOWN[] = {CT_TABLE_PROJECT,     CT_TABLE_TAGS,         CT_TABLE_STATES,    CT_TABLE_ATTRIBUTES,
                                  CT_TABLE_UNITS,       CT_TABLE_SKILLS,       CT_TABLE_BUFFS,     CT_TABLE_PROJECTILES,
                                  CT_TABLE_FIELD_KINDS, CT_TABLE_TALENT_TREES, CT_TABLE_TALENTS,   CT_TABLE_RIGS,
                                  CT_TABLE_NODES,       CT_TABLE_MOTIONS,      CT_TABLE_EVENTS,    CT_TABLE_CLIPS,
                                  CT_TABLE_TRACKS,      CT_TABLE_ACTIONS,      CT_TABLE_QUERIES,   CT_TABLE_TYPES,
                                  CT_TABLE_MEMBERS,     CT_TABLE_PARTS,        CT_TABLE_VARIABLES, CT_TABLE_SCRIPTS};
    Project project = {0};
    Status status = read_project(call, &project);
    if (status == STATUS_OK) status = load_project(call, &project, ONLY_PACK);
    if (status != STATUS_OK) return status;
    const ct_pack *pack = project.pack;
    Dump dump = {call->arena, pack, NEW_ARRAY(call->arena, const char *, pack->counts[CT_TABLE_FUNCTIONS])};
    name_functions(&dump);
    for (size_t i = 0; i < COUNT_OF(SHOWN); i++) {
        if (pack->counts[SHOWN[i]] > 1) printf("%s%s\n", i ? "\n" : "", cti_tables[SHOWN[i]].name);
        for (uint32_t id = 1; id < pack->counts[SHOWN[i]]; id++) {
            fputs("    ", stdout);
            print_row(&dump, SHOWN[i], id);
            putchar('\n');
        }
    }
    for (uint32_t id = 1; id < pack->counts[CT_TABLE_FUNCTIONS]; id++) print_function(&dump, id);
    ct_pack_destroy(project.pack);
    return STATUS_OK;
}

const Command DUMP_COMMAND = {"dump", "PACK", "List a pack's declarations and bytecode", NULL, run_dump, NULL};
