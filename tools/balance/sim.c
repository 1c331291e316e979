/* `cantrip sim`: shares the runs among threads.
 *
 * The runs are cut into blocks that depend only on how many there are, and the blocks are added up in order. So not
 * even the last digit of a result depends on which thread played what. */
#include "sim.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

static const Option RUNS_OPTION = {"--runs", "N", .help = "how many seeds to play (default: 1000)"};
static const Option FIRST_SEED_OPTION = {"--seed", "N", .help = "the first of them (default: 0)"};
static const Option SCENARIO_OPTION = {"--only", "TEXT", .help = "the scenario or test whose name is or contains TEXT"};
static const Option STOP_OPTION = {"--limit", "TIME",
                                   .help = "stop a fight that has not ended by then (default: 3600s)"};
static const Option THREADS_OPTION = {"--threads", "N", .help = "how many to use (default: one for each core)"};
static const Option SIM_FORMAT_OPTION = {"--format", "text|csv|json",
                                         .help = "how to print the results (default: text)"};

enum { MOST_BLOCKS = 1024, MOST_RUNS = 1000000000 };

typedef struct Block {
    Arena arena;
    Tallies tallies;
    const char *fault;
    uint64_t seed; /* of the fault */
} Block;

typedef struct Simulation {
    Batch batch;
    uint64_t runs, seed, threads;
    Block *blocks;
    uint32_t block_count;
    atomic_uint next_block;
    atomic_bool has_fault;
    Bar progress;
} Simulation;

/* A block that was begun is always finished, so the fault that is reported is that of the lowest seed. */
static void work(void *context, unsigned number) {
    Simulation *simulation = context;
    Ring ring = {0};
    while (!atomic_load(&simulation->has_fault)) {
        uint64_t index = atomic_fetch_add(&simulation->next_block, 1);
        if (index >= simulation->block_count) break;
        Block *block = &simulation->blocks[index];
        uint64_t end = simulation->runs * (index + 1) / simulation->block_count;
        block->tallies.arena = &block->arena;
        for (uint64_t run = simulation->runs * index / simulation->block_count; run < end && !block->fault; run++) {
            block->seed = simulation->seed + run;
            block->fault = play_bout(&simulation->batch, &ring, block->seed, &block->tallies);
            atomic_fetch_add(&simulation->progress.done, 1);
            if (!number) draw_progress(&simulation->progress);
        }
        if (block->fault) atomic_store(&simulation->has_fault, true);
    }
    close_ring(&ring);
}

static Status play_batch(Simulation *simulation, Tallies *tallies) {
    Status status = STATUS_OK;
    simulation->block_count = simulation->runs < MOST_BLOCKS ? (uint32_t)simulation->runs : MOST_BLOCKS;
    simulation->blocks = NEW_ARRAY(tallies->arena, Block, simulation->block_count);
    atomic_store(&simulation->next_block, 0);
    run_on_threads(
        (unsigned)(simulation->threads < simulation->block_count ? simulation->threads : simulation->block_count), work,
        simulation);
    for (Block *block = simulation->blocks; block < simulation->blocks + simulation->block_count; block++) {
        for (uint32_t i = 0; i < block->tallies.list.count; i++)
            merge_tally(tally_of(tallies, block->tallies.list.items[i].subject), block->tallies.list.items[i]);
        if (block->fault && status == STATUS_OK) {
            clear_progress(&simulation->progress);
            fprintf(stderr, "%s\n", block->fault);
            status =
                complain("a script faulted; `cantrip run` shows that fight with `--seed %" PRIu64 "`", block->seed);
        }
        arena_free(&block->arena);
    }
    return status;
}

static Status play_point(const Call *call, Project *project, Simulation *simulation, Report *report, uint32_t point) {
    Arena arena = {0};
    Compilation compilation = project->compilation;
    Tallies tallies = {.arena = &arena};
    ct_pack *pack = NULL;
    choose_point(&report->sweeps, point);
    if (report->sweeps.count)
        compilation = compile_project(call, project, &arena, (CompileOptions){.editor = sweep_editor(&report->sweeps)});
    if (compilation.diagnostics.errors)
        clear_progress(&simulation->progress), print_diagnostics(&compilation.diagnostics);
    Status status = compilation.diagnostics.errors ? STATUS_FAULT : load_compiled(&compilation, &pack);
    simulation->batch.pack = pack;
    simulation->batch.program = compilation.program;
    if (status == STATUS_OK) status = play_batch(simulation, &tallies);
    for (uint32_t i = 0; status != STATUS_OK && i < report->sweeps.count; i++) {
        const Sweep *sweep = &report->sweeps.items[i];
        fprintf(stderr, "`%s` was %s\n", sweep->name, sweep->values.items[sweep->at]);
    }
    if (status == STATUS_OK) add_point(call->arena, report, pack, &tallies);
    ct_pack_destroy(pack);
    arena_free(&arena);
    return status;
}

static Status read_settings(const Call *call, const Project *project, Simulation *simulation) {
    const char *problem = NULL;
    Status status = read_whole_number(call, &RUNS_OPTION, 1, MOST_RUNS, &simulation->runs);
    if (status == STATUS_OK) status = read_whole_number(call, &FIRST_SEED_OPTION, 0, UINT64_MAX, &simulation->seed);
    if (status == STATUS_OK) status = read_whole_number(call, &THREADS_OPTION, 1, 1024, &simulation->threads);
    if (status == STATUS_OK) status = read_time(call, &STOP_OPTION, project->pack, &simulation->batch.limit);
    if (status != STATUS_OK) return status;
    simulation->batch.script = choose_script(call->arena, project->pack, given(call, &SCENARIO_OPTION), &problem);
    return problem ? wrong_call(call, "%s%s", problem, starts_with(problem, "choose") ? " with `--only`" : "")
                   : STATUS_OK;
}

static Status run_sim(const Call *call) {
    Project project = {0};
    Report report = {0};
    Simulation simulation = {.batch = {&project, .limit = 3600 * CT_SECOND}, .runs = 1000, .threads = count_cores()};
    Status status = read_sweeps(call, &report.sweeps, &report.points);
    if (status == STATUS_OK) status = read_project(call, &project);
    if (status == STATUS_OK) status = load_project(call, &project, ONLY_SOURCES);
    if (status == STATUS_OK) status = read_settings(call, &project, &simulation);
    report.runs = simulation.runs;
    simulation.progress.total = simulation.runs * report.points;
    simulation.progress.began = simulation.progress.drawn = seconds_now();
    simulation.progress.is_shown = is_terminal(stderr);
    for (uint32_t point = 0; status == STATUS_OK && point < report.points; point++)
        status = play_point(call, &project, &simulation, &report, point);
    clear_progress(&simulation.progress);
    if (status == STATUS_OK) {
        report.scenario = project.pack->strings[project.pack->scripts[simulation.batch.script].name];
        print_report(call->arena, &report, given(call, &SIM_FORMAT_OPTION));
    }
    ct_pack_destroy(project.pack);
    return status;
}

const Command SIM_COMMAND = {"sim",
                             "PATH...",
                             "Play a scenario over many seeds, and print win rates, damage and uptimes",
                             OPTIONS(&RUNS_OPTION, &SCENARIO_OPTION, &SWEEP_OPTION, &FIRST_SEED_OPTION, &STOP_OPTION,
                                     &THREADS_OPTION, &SIM_FORMAT_OPTION),
                             run_sim,
                             NULL};
