/* Finds what there is to draw in a project, and draws it. */
#include "figure.h"

typedef struct Survey {
    Arena *arena;
    Figures figures;
    const Symbol *owner;
    uint32_t timelines; /* that the owner has had */
} Survey;

static void add_figure(Survey *survey, const char *kind, const char *title, const Node *written, double frame_rate) {
    Figure *figure = NEW(survey->arena, Figure);
    *figure = (Figure){{kind, title, survey->owner, NULL, NULL}, written, .frame_rate = frame_rate};
    APPEND(survey->arena, survey->figures, figure);
}

static const char *title_of(Arena *arena, const Node *declaration) {
    return format_text(arena, "%s %s", declaration->word,
                       has_free_name(declaration->word) ? spell_string(arena, declaration->name) : declaration->name);
}

static bool is_timeline(const Node *node) {
    bool has_clips =
        is_group(node, GROUP_TIMELINE) || (node->kind == NODE_DECLARATION && same_text(node->word, "timeline"));
    for (uint32_t i = 0;
         node->kind == NODE_DECLARATION && same_text(node->word, "state") && i < statements_in(node).count; i++) {
        NodeKind kind = statements_in(node).items[i]->kind;
        has_clips |= kind == NODE_CLIP || kind == NODE_TRACK;
    }
    return has_clips;
}

static void find_timelines(Survey *survey, const Node *node, const char *title, double frame_rate) {
    bool is_state = node->kind == NODE_DECLARATION && same_text(node->word, "state");
    if (is_state) title = format_text(survey->arena, "state %s", checked(node)->symbol->name);
    double inner_rate = frame_rate;
    if (is_timeline(node)) {
        const Node *rate = find_setting(node->body, "frame_rate");
        if (rate) inner_rate = rate->items.items[0]->number;
        bool is_whole = node->kind == NODE_DECLARATION && !is_state;
        const char *number =
            !is_state && ++survey->timelines > 1 ? format_text(survey->arena, " %u", survey->timelines) : "";
        add_figure(survey, "timeline", is_whole ? title : format_text(survey->arena, "%s: timeline%s", title, number),
                   node, inner_rate);
    }
    EACH_ITEM (item, statements_in(node)) {
        bool is_played = !is_state || item->kind == NODE_CLIP || item->kind == NODE_TRACK;
        find_timelines(survey, item, title, is_played ? inner_rate : frame_rate);
    }
    if (node->kind == NODE_IF && node->right) find_timelines(survey, node->right, title, frame_rate);
}

/* The kind of picture that shows a whole declaration, or NULL. */
static const char *kind_for(const Node *declaration) {
    static const char *const UNDRAWN[] = {"test", "scenario", "rig", "motion", "enum", "record", NULL};
    const Symbol *symbol = checked(declaration)->symbol;
    if (symbol->kind == SYMBOL_TALENT_TREE) return "talents";
    if (symbol->notation == AS_MACHINE) return "machine";
    if (symbol->notation == AS_GRAPH) return "flow";
    if (index_of_word(UNDRAWN, declaration->word) >= 0) return NULL;
    EACH_ITEM (item, statements_in(declaration))
        if (!is_setting(item)) return "tree";
    return symbol->kind == SYMBOL_SKILL ? "tree" : NULL;
}

static void survey_declarations(Survey *survey, Nodes items, double frame_rate) {
    EACH_ITEM (item, items) {
        if (item->kind != NODE_DECLARATION || !checked(item)->symbol) continue;
        survey->owner = checked(item)->symbol;
        survey->timelines = 0;
        const char *kind = kind_for(item), *title = title_of(survey->arena, item);
        bool is_timed = survey->owner->kind == SYMBOL_TIMELINE;
        if (is_timed) find_timelines(survey, item, title, frame_rate);
        if (kind)
            add_figure(survey, kind, is_timed ? format_text(survey->arena, "%s: tree", title) : title, item,
                       frame_rate);
        if (survey->owner->kind == SYMBOL_TALENT_TREE)
            survey_declarations(survey, statements_in(item), frame_rate);
        else if (!is_timed)
            find_timelines(survey, item, title, frame_rate);
    }
}

Figures list_figures(Arena *arena, const Sitter *sitter) {
    const Program *program = sitter->compilation.program;
    Survey survey = {.arena = arena};
    if (sitter->compilation.diagnostics.errors) return survey.figures;
    EACH_ITEM (file, sitter->written) survey_declarations(&survey, file->items, program->frame_rate);
    survey.owner = NULL;
    if (program->cells.count) add_figure(&survey, "relations", "relations", NULL, 0);
    return survey.figures;
}

static bool is_kind(const Figure *figure, const char *kind) { return same_text(figure->picture.kind, kind); }

static bool needs_graphviz(const Figure *figure) {
    return is_kind(figure, "machine") || is_kind(figure, "flow") || is_kind(figure, "talents");
}

Diagram diagram_of(Arena *arena, const Sitter *sitter, const Figure *figure) {
    Diagram diagram = {.arena = arena};
    if (is_kind(figure, "relations"))
        build_relations(&diagram, sitter->compilation.program);
    else
        (is_kind(figure, "machine")   ? build_machine
         : is_kind(figure, "flow")    ? build_flow
         : is_kind(figure, "talents") ? build_talents
                                      : build_tree)(&diagram, figure->written);
    measure_cards(&diagram);
    return diagram;
}

static void paint_figure(const Sitter *sitter, Figure *figure, Atlas *atlas, const Map *times) {
    Arena scratch = {0};
    Canvas canvas = {.arena = &scratch, .atlas = atlas};
    if (is_kind(figure, "timeline")) {
        paint_timeline(&canvas, figure, times);
    } else if (is_kind(figure, "relations")) {
        paint_relations(&canvas, sitter->compilation.program);
    } else if (is_kind(figure, "tree")) {
        Diagram tree = diagram_of(&scratch, sitter, figure);
        place_tree(&tree);
        paint_diagram(&canvas, &tree);
    } else {
        paint_diagram(&canvas, &figure->diagram);
    }
    figure->picture.svg = finish_canvas(&canvas, atlas->arena, figure->picture.title);
    figure->width = canvas.width;
    figure->height = canvas.height;
    arena_free(&scratch);
}

void draw_figures(const Sitter *sitter, Figures figures, Atlas *atlas, Layouts *layouts, Bar *progress) {
    Arena *arena = atlas->arena;
    Bar unseen = {0};
    if (!progress) progress = &unseen;
    Figures graphs = {0};
    for (uint32_t i = 0; i < figures.count; i++) {
        if (!needs_graphviz(figures.items[i])) continue;
        figures.items[i]->diagram = diagram_of(arena, sitter, figures.items[i]);
        APPEND(arena, graphs, figures.items[i]);
    }
    progress->total += graphs.count + figures.count;
    lay_out(arena, graphs, layouts, progress);
    Map times = index_clip_times(arena, &sitter->marks);
    for (uint32_t i = 0; i < figures.count; i++) {
        if (!figures.items[i]->picture.problem) paint_figure(sitter, figures.items[i], atlas, &times);
        progress->done++;
        draw_progress(progress);
    }
}

Pictures draw_pictures(const Sitter *sitter, Atlas *atlas, Layouts *layouts, Bar *progress) {
    Figures figures = list_figures(atlas->arena, sitter);
    draw_figures(sitter, figures, atlas, layouts, progress);
    Pictures pictures = {0};
    for (uint32_t i = 0; i < figures.count; i++) APPEND(atlas->arena, pictures, figures.items[i]->picture);
    return pictures;
}
