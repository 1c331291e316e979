/* Usage: inspect PATH...    Draws a project, and prints each fault that it finds in the pictures. */
#include "tools/draw/figure.h"
#include "vm/load/pack.h"

#include <string.h>

typedef struct Inspection {
    Arena *arena;
    Atlas atlas;
    Map shown, played, excused; /* places: of `data-at`, of `data-timeline`, and in what has no tree */
    uint32_t faults, marks, timelines;
} Inspection;

static void note(Inspection *inspection, Map *places, const char *key) {
    map_entry(inspection->arena, places, key, strlen(key))->pointer = inspection;
}

static void note_values(Inspection *inspection, Map *places, const char *svg, const char *opening) {
    while ((svg = strstr(svg, opening))) {
        svg += strlen(opening);
        note(inspection, places, copy_text(inspection->arena, svg, strcspn(svg, "\"")));
    }
}

static void excuse(Inspection *inspection, const Node *node) {
    note(inspection, &inspection->excused, place_key(&inspection->atlas, node->span));
    EACH_CHILD (child, node) excuse(inspection, child);
}

/* Scripts, code at the top of a file, and declarations that do nothing or only give a value. */
static void excuse_undrawn(Inspection *inspection, Nodes items) {
    EACH_ITEM (item, items) {
        bool acts = false;
        EACH_ITEM (inner, statements_in(item)) acts |= !is_setting(inner);
        if (same_text(item->word, "talents"))
            excuse_undrawn(inspection, statements_in(item));
        else if (item->kind != NODE_DECLARATION || has_free_name(item->word) || !acts)
            excuse(inspection, item);
    }
}

static void expect_place(Inspection *inspection, const Map *places, Span span, const char *what) {
    const char *key = place_key(&inspection->atlas, span);
    if (map_find(places, key) || map_find(&inspection->excused, key)) return;
    printf("%s: no picture has this %s (%s)\n", span_place(inspection->arena, span), what, key);
    inspection->faults++;
}

static void inspect_places(Inspection *inspection, const Marks *marks, const ct_pack *pack) {
    for (uint32_t i = 0; i < marks->list.count; i++) {
        if (marks->list.items[i].kind != MARK_NODE) continue;
        expect_place(inspection, &inspection->shown, marks->list.items[i].span, "mark");
        inspection->marks++;
    }
    for (uint32_t i = 0; i + 1 < pack->counts[CT_TABLE_FUNCTIONS]; i++) {
        const Function *function = marks->functions[i];
        for (uint32_t j = 0; j < function->ops.count; j++) {
            if (function->ops.items[j].op != OP_PLAY || function->span.source->is_library) continue;
            expect_place(inspection, &inspection->played, function->span, "timeline");
            inspection->timelines++;
        }
    }
}

static void inspect_layout(Inspection *inspection, const Diagram *diagram, const char *title) {
    ARRAY(Area) areas = {0};
    for (uint32_t i = 0; i < diagram->cards.count; i++)
        if (diagram->cards.items[i]->tone) APPEND(inspection->arena, areas, diagram->cards.items[i]->area);
    for (uint32_t i = 0; i < diagram->links.count; i++)
        if (diagram->links.items[i]->label.count) APPEND(inspection->arena, areas, label_area(diagram->links.items[i]));
    for (uint32_t i = 0; i < areas.count; i++) {
        Area area = areas.items[i], core = {area.x + 2, area.y + 2, area.width - 4, area.height - 4};
        bool is_bad =
            core.x < 0 || core.y < 0 || core.x + core.width > diagram->width || core.y + core.height > diagram->height;
        for (uint32_t j = 0; j < i; j++) is_bad |= overlap(core, areas.items[j]);
        if (is_bad) printf("%s: what is at %.0f, %.0f overlaps or is cut off\n", title, area.x, area.y);
        inspection->faults += is_bad;
    }
}

static void inspect_figure(Inspection *inspection, const Sitter *sitter, Figure *figure) {
    const Picture *picture = &figure->picture;
    if (picture->problem) {
        printf("%s: %s\n", picture->title, picture->problem);
        inspection->faults++;
        return;
    }
    note_values(inspection, &inspection->shown, picture->svg, " data-at=\"");
    note_values(inspection, &inspection->played, picture->svg, " data-timeline=\"");
    if (same_text(picture->kind, "tree")) {
        figure->diagram = diagram_of(inspection->arena, sitter, figure);
        place_tree(&figure->diagram);
    }
    inspect_layout(inspection, &figure->diagram, picture->title);
}

static Status inspect(const Call *call) {
    Project project = {0};
    Sitter sitter;
    if (read_project(call, &project) != STATUS_OK) return STATUS_WRONG_CALL;
    compile_for_drawing(call, &project, &sitter, NULL);
    if (sitter.compilation.diagnostics.errors) print_diagnostics(&sitter.compilation.diagnostics);
    if (sitter.compilation.diagnostics.errors || load_compiled(&sitter.compilation, &project.pack) != STATUS_OK)
        return STATUS_WRONG_CALL;
    Inspection inspection = {call->arena, .atlas.arena = call->arena};
    Layouts layouts = {0};
    Figures figures = list_figures(call->arena, &sitter);
    draw_figures(&sitter, figures, &inspection.atlas, &layouts, NULL);
    for (uint32_t i = 0; i < figures.count; i++) inspect_figure(&inspection, &sitter, figures.items[i]);
    EACH_ITEM (file, sitter.written) excuse_undrawn(&inspection, file->items);
    inspect_places(&inspection, &sitter.marks, project.pack);
    printf("%u pictures, %u marks, %u timelines, %u faults\n", figures.count, inspection.marks, inspection.timelines,
           inspection.faults);
    arena_free(&layouts.arena);
    ct_pack_destroy(project.pack);
    return inspection.faults ? STATUS_FAULT : STATUS_OK;
}

int main(int count, char **arguments) {
    Arena arena = {0};
    Call call = {.arena = &arena, .arguments = arguments, .command = "inspect"};
    for (int i = 1; i < count; i++) APPEND(&arena, call.paths, arguments[i]);
    Status status = count > 1 ? inspect(&call) : STATUS_WRONG_CALL;
    arena_free(&arena);
    return exit_status(status);
}
