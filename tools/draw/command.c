/* `cantrip graph`: a project's pictures in one file. */
#include "figure.h"

#include <math.h>

static const Option PICTURE_OPTION = {"-o", "OUT", .help = "the .svg or .dot file to write"};
static const Option NAME_ONLY_OPTION = {"--only", "NAME", .help = "only this declaration, or `relations`"};

static const char *name_of(const Figure *figure) {
    return figure->picture.owner ? figure->picture.owner->name : "relations";
}

static Status choose_figures(const Call *call, const Sitter *sitter, Figures *figures) {
    Suggestion suggestion = {.typed = given(call, &NAME_ONLY_OPTION)};
    if (!suggestion.typed) return figures->count ? STATUS_OK : complain("there is nothing to draw in these sources");
    uint32_t kept = 0;
    for (uint32_t i = 0; i < figures->count; i++) {
        offer_name(&suggestion, name_of(figures->items[i]));
        if (same_text(name_of(figures->items[i]), suggestion.typed)) figures->items[kept++] = figures->items[i];
    }
    figures->count = kept;
    if (kept) return STATUS_OK;
    if (map_find(&sitter->compilation.program->game, suggestion.typed))
        return wrong_call(call, "`%s` has no picture of its own", suggestion.typed);
    return report_unknown(call, "picture", &suggestion);
}

static Bytes write_dot(Arena *arena, const Sitter *sitter, Figures figures) {
    Bytes clusters = {0}, out = {0};
    bool runs_across = false;
    for (uint32_t i = 0; i < figures.count; i++) {
        Diagram diagram = diagram_of(arena, sitter, figures.items[i]);
        append_dot(&clusters, &diagram, format_text(arena, "p%u", i + 1), figures.items[i]->picture.title);
        runs_across |= diagram.runs_across;
    }
    /* Without `newrank`, Graphviz gives up on some machines whose transitions cross nested clusters. */
    append_text(arena, &out,
                "digraph cantrip {\n  newrank=true;\n"
                "  graph [rankdir=%s, fontname=monospace, labeljust=l, style=rounded, color=gray];\n"
                "  node [shape=none, margin=0, fontname=monospace, fontsize=12];\n"
                "  edge [fontname=monospace, fontsize=12];\n%s}\n",
                runs_across ? "LR" : "TB", text_in(clusters));
    return out;
}

/* Sets the pictures in rows, each under its title, on a sheet that is about square. */
static Bytes write_svg(Arena *arena, Figures figures) {
    enum { TITLE_HEIGHT = 28, TITLE_COLUMNS = 80 };
    Canvas canvas = {.arena = arena};
    double area = 0, x = 0, y = 0;
    for (uint32_t i = 0; i < figures.count; i++) area += figures.items[i]->width * figures.items[i]->height;
    paint(&canvas, "\n<style>\n%s</style>\n<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n",
          picture_style(arena));
    for (uint32_t i = 0; i < figures.count; i++) {
        const Figure *figure = figures.items[i];
        const char *title = wrapped(arena, figure->picture.title, TITLE_COLUMNS, 1).items[0];
        double width = fmax(figure->width, ceil(text_width(title)) + 2 * MARGIN);
        if (x > 0 && x + width > sqrt(area) * 1.2) x = 0, y = canvas.height;
        paint_text(&canvas, "title", x + MARGIN, y + MARGIN + BASELINE, title);
        paint(&canvas, "<g transform=\"translate(%.0f %.0f)\">%s</g>\n", x, y + TITLE_HEIGHT, figure->picture.svg);
        x += width;
        reach(&canvas, x - MARGIN, y + TITLE_HEIGHT + figure->height - MARGIN);
    }
    Bytes out = {0};
    append_text(arena, &out, "%s\n",
                finish_canvas(&canvas, arena, figures.count == 1 ? figures.items[0]->picture.title : "pictures"));
    return out;
}

/* A picture that cannot be drawn is reported, and the rest are still written. */
static Status draw_sheet(const Call *call, const Sitter *sitter, Figures figures, const char *path) {
    Atlas atlas = {.arena = call->arena};
    Layouts layouts = {0};
    Bar progress = {.is_shown = is_terminal(stderr), .began = seconds_now(), .drawn = seconds_now()};
    draw_figures(sitter, figures, &atlas, &layouts, &progress);
    clear_progress(&progress);
    arena_free(&layouts.arena);
    Figures drawn = {0};
    const char *reported = NULL;
    for (uint32_t i = 0; i < figures.count; i++) {
        const Picture *picture = &figures.items[i]->picture;
        if (picture->svg) {
            APPEND(call->arena, drawn, figures.items[i]);
            continue;
        }
        complain("cannot draw %s%s%s", picture->title, same_text(picture->problem, reported) ? " either" : ": ",
                 same_text(picture->problem, reported) ? "" : picture->problem);
        reported = picture->problem;
    }
    Status status = drawn.count ? write_output(call->arena, path, write_svg(call->arena, drawn)) : STATUS_FAULT;
    return reported ? STATUS_FAULT : status;
}

static Status graph(const Call *call) {
    const char *path = given(call, &PICTURE_OPTION);
    if (!path) return wrong_call(call, "name the file to write, with `-o OUT.svg` or `-o OUT.dot`");
    bool is_dot = has_extension(path, ".dot") || has_extension(path, ".gv");
    if (!is_dot && !has_extension(path, ".svg")) return wrong_call(call, "%s must end in .svg or .dot", path);
    Project project = {0};
    Status status = read_project(call, &project);
    if (status == STATUS_OK) status = refuse_packs(call, &project);
    if (status != STATUS_OK) return status;
    Sitter sitter;
    compile_for_drawing(call, &project, &sitter, NULL);
    print_diagnostics(&sitter.compilation.diagnostics);
    if (sitter.compilation.diagnostics.errors) return STATUS_FAULT;
    Figures figures = list_figures(call->arena, &sitter);
    status = choose_figures(call, &sitter, &figures);
    if (status != STATUS_OK) return status;
    return is_dot ? write_output(call->arena, path, write_dot(call->arena, &sitter, figures))
                  : draw_sheet(call, &sitter, figures, path);
}

const Command GRAPH_COMMAND = {"graph",
                               "PATH... -o OUT",
                               "Draw trees, machines, flow graphs, talents, timelines and relations",
                               OPTIONS(&PICTURE_OPTION, &NAME_ONLY_OPTION),
                               graph,
                               NULL};
