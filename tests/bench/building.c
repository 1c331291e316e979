/* Times `cantrip build` on a project of 10,000 skills, beside luac and a project a tenth the size, and the loading of
 * its pack. Each run is a process of its own, so that none finds memory that another has warmed.
 * Usage: building CANTRIP EMPTY_FOLDER [ROUNDS] */
#include "project.h"
#include "vm/cantrip.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SKILLS = 10000, ROUNDS = 9, MOST_ROUNDS = 99 };

typedef struct Path {
    char text[1024];
} Path;

typedef struct Project {
    unsigned skills;
    Path folder, pack, lua, chunk;
    double cantrip_bytes, lua_bytes;
} Project;

typedef struct Cost {
    double milliseconds, mebibytes;
} Cost;

static void require(int holds, const char *problem) {
    if (holds) return;
    fprintf(stderr, "building: %s\n", problem);
    exit(1);
}

static Path path_in(const char *folder, const char *stem, unsigned number, const char *extension) {
    Path path;
    int length = snprintf(path.text, sizeof path.text, "%s/%s_%u%s", folder, stem, number, extension);
    require(length > 0 && (size_t)length < sizeof path.text, "the folder's name is too long");
    return path;
}

static void write_project(Project *project, const char *folder, unsigned skills) {
    *project = (Project){.skills = skills,
                         .folder = path_in(folder, "project", skills, ""),
                         .pack = path_in(folder, "project", skills, ".ctb"),
                         .lua = path_in(folder, "project", skills, ".lua"),
                         .chunk = path_in(folder, "project", skills, ".luac")};
    Author author = {.lua = fopen(project->lua.text, "w"), .seed = 1, .skills = skills};
    require(author.lua && !mkdir(project->folder.text, 0777), "cannot write the project");
    for (unsigned file = 0; file <= skills / DECLARATIONS_IN_FILE; file++) {
        Path source = path_in(project->folder.text, "part", file, ".skill");
        author.cantrip = fopen(source.text, "w");
        require(author.cantrip != NULL, "cannot write the project");
        if (file)
            write_content(&author, (file - 1) * DECLARATIONS_IN_FILE);
        else
            write_rules(&author);
        project->cantrip_bytes += (double)ftell(author.cantrip);
        require(!fclose(author.cantrip), "cannot write the project");
    }
    project->lua_bytes = (double)ftell(author.lua);
    require(!fclose(author.lua), "cannot write the project");
}

static double milliseconds_in(struct timeval time) { return (double)time.tv_sec * 1e3 + (double)time.tv_usec / 1e3; }

static Cost await(pid_t process, const char *problem) {
#ifdef __APPLE__
    const double mebibyte = 1 << 20;
#else
    const double mebibyte = 1 << 10;
#endif
    int status = 1;
    struct rusage usage = {0};
    require(process > 0 && wait4(process, &status, 0, &usage) > 0 && status == 0, problem);
    return (Cost){milliseconds_in(usage.ru_utime) + milliseconds_in(usage.ru_stime),
                  (double)usage.ru_maxrss / mebibyte};
}

static Cost run(char *const *words, const char *problem) {
    pid_t process = fork();
    if (!process) execvp(words[0], words), _exit(1);
    return await(process, problem);
}

static Cost build(char *cantrip, Project *project) {
    return run((char *[]){cantrip, "build", project->folder.text, "-o", project->pack.text, NULL},
               "`cantrip build` failed");
}

/* The chunk must declare as much as the pack does. */
static void check_chunk(Project *project) {
    char script[512];
    snprintf(script, sizeof script,
             "function sphere() end dofile(os.getenv('CHUNK')) "
             "local function count(all) local n = 0 for _ in pairs(all) do n = n + 1 end return n end "
             "assert(count(skills) == %u and count(buffs) == %u and count(states) == %u)",
             project->skills, project->skills, project->skills / SKILLS_FOR_STATE);
    setenv("CHUNK", project->chunk.text, 1);
    run((char *[]){"lua5.4", "-e", script, NULL}, "the Lua does not declare the whole project");
}

static double load_here(const Project *project) {
    struct stat about = {0};
    FILE *file = fopen(project->pack.text, "rb");
    require(file && !fstat(fileno(file), &about), "cannot read the pack");
    size_t size = (size_t)about.st_size;
    char *bytes = malloc(size);
    require(bytes && fread(bytes, 1, size, file) == size && !fclose(file), "cannot read the pack");
    ct_pack *pack;
    clock_t start = clock();
    require(ct_pack_load(bytes, size, NULL, &pack) == CT_OK, "cannot load the pack");
    double milliseconds = (double)(clock() - start) * 1e3 / CLOCKS_PER_SEC;
    require(ct_count(pack, CT_KIND_SKILL) >= project->skills && ct_count(pack, CT_KIND_BUFF) >= project->skills &&
                ct_count(pack, CT_KIND_STATE) >= project->skills / SKILLS_FOR_STATE,
            "the pack does not hold the whole project");
    ct_pack_destroy(pack);
    free(bytes);
    return milliseconds;
}

static Cost load(const Project *project) {
    int ends[2] = {-1, -1};
    require(!pipe(ends), "cannot make a pipe");
    pid_t process = fork();
    if (!process) {
        double milliseconds = load_here(project);
        _exit(write(ends[1], &milliseconds, sizeof milliseconds) < 0);
    }
    Cost cost = await(process, "the loading failed");
    require(read(ends[0], &cost.milliseconds, sizeof cost.milliseconds) > 0, "the loading gave no time");
    close(ends[0]), close(ends[1]);
    return cost;
}

static int compare_numbers(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

static Cost print_median(const char *what, const Cost *costs, size_t rounds) {
    double times[MOST_ROUNDS], sizes[MOST_ROUNDS];
    for (size_t i = 0; i < rounds; i++) times[i] = costs[i].milliseconds, sizes[i] = costs[i].mebibytes;
    qsort(times, rounds, sizeof *times, compare_numbers);
    qsort(sizes, rounds, sizeof *sizes, compare_numbers);
    printf("%-36s %8.1f %9.1f\n", what, times[rounds / 2], sizes[rounds / 2]);
    return (Cost){times[rounds / 2], sizes[rounds / 2]};
}

static void print_ratio(const char *what, double ratio, double most) {
    printf("%-36s %8.2f %9.2f  %s\n", what, ratio, most, ratio <= most ? "met" : "MISSED");
}

int main(int count, char **arguments) {
    static Project large, small;
    static Cost builds[MOST_ROUNDS], luacs[MOST_ROUNDS], small_builds[MOST_ROUNDS], loads[MOST_ROUNDS];
    require(count >= 3, "usage: building CANTRIP EMPTY_FOLDER [ROUNDS]");
    size_t rounds = count > 3 ? strtoul(arguments[3], NULL, 10) : ROUNDS;
    require(rounds >= 1 && rounds <= MOST_ROUNDS, "the rounds are from 1 to 99");
    write_project(&large, arguments[2], SKILLS);
    write_project(&small, arguments[2], SKILLS / 10);
    for (size_t round = 0; round < rounds; round++) {
        builds[round] = build(arguments[1], &large);
        luacs[round] = run((char *[]){"luac5.4", "-o", large.chunk.text, large.lua.text, NULL}, "luac5.4 failed");
        small_builds[round] = build(arguments[1], &small);
        loads[round] = load(&large);
    }
    check_chunk(&large);

    printf("\n%d skills, %d buffs and %d states: %.1f MB of Cantrip, or %.1f MB of Lua\n", SKILLS, SKILLS,
           SKILLS / SKILLS_FOR_STATE, large.cantrip_bytes / 1e6, large.lua_bytes / 1e6);
    printf("%-36s %8s %9s\n", "", "CPU ms", "Peak MiB");
    Cost built = print_median("cantrip build", builds, rounds), lua = print_median("luac5.4", luacs, rounds);
    Cost tenth = print_median("cantrip build, a tenth the size", small_builds, rounds);
    Cost loaded = print_median("ct_pack_load", loads, rounds);
    printf("\n%-36s %8s %9s\n", "", "Ratio", "At most");
    print_ratio("Build time over luac5.4's", built.milliseconds / lua.milliseconds, 10);
    print_ratio("Build time over a tenth's", built.milliseconds / tenth.milliseconds, 12);
    print_ratio("Build memory over a tenth's", built.mebibytes / tenth.mebibytes, 12);
    print_ratio("Load time over build time", loaded.milliseconds / built.milliseconds, 0.2);
    return 0;
}
