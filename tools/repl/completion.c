/* What Tab offers. */
#include "compiler/check/insight.h"
#include "repl.h"

/* The type of a path such as `hit.target`, or NULL. */
static const Type *type_of_path(const Session *session, const char *path) {
    const Scene *scene = &session->stage->scene;
    Offers offers = offer_names(scene->program, NULL);
    const Type *type = NULL;
    Variables variables = list_variables(session);
    for (bool is_first = true; *path; is_first = false) {
        size_t length = strcspn(path, ".");
        const char *name = copy_text(scene->roster->scratch, path, length);
        type = NULL;
        for (uint32_t i = 0; i < offers.count && !type; i++)
            if (same_text(offers.items[i].name, name))
                type = offers.items[i].symbol ? offers.items[i].symbol->type : offers.items[i].type;
        for (uint32_t i = 0; is_first && i < variables.count; i++)
            if (same_text(variables.items[i].name, name)) type = scene->marks->types.items[variables.items[i].type - 1];
        if (!type) return NULL;
        offers = offer_members(scene->program, type);
        path += length + (path[length] == '.');
    }
    return type;
}

static void add_offers(Arena *arena, Texts *names, Offers offers) {
    for (uint32_t i = 0; i < offers.count; i++) APPEND(arena, *names, offers.items[i].name);
}

/* Those of the call that is open at the end of `before`. */
static void add_arguments(const Scene *scene, Texts *names, const char *before) {
    Arena *arena = scene->roster->scratch;
    Diagnostics unheard = {.arena = arena};
    const Source *source = make_source(&unheard, "", before, 0);
    Parameters open = open_parameters(arena, find_open_call(arena, scene->program, source, source->size));
    for (uint32_t i = 0; i < open.count; i++) APPEND(arena, *names, format_text(arena, "%s: ", open.items[i]->name));
}

/* `before` is the line up to the word, and `holder` what comes before the word's last dot. */
static Texts list_candidates(const Session *session, const char *before, const char *holder) {
    const Scene *scene = &session->stage->scene;
    const ct_world *world = scene->world;
    Arena *arena = scene->roster->scratch;
    Texts names = {0};
    if (same_text(before, ":")) {
        names = list_commands(arena);
        for (uint32_t i = 0; i < names.count; i++) names.items[i]++;
    } else if (starts_with(before, ":p")) {
        for (uint32_t i = 1; i < world->pack->counts[CT_TABLE_SCRIPTS]; i++)
            if (!starts_with(world->pack->strings[world->pack->scripts[i].name], "<input "))
                APPEND(arena, names, world->pack->strings[world->pack->scripts[i].name]);
    } else if (starts_with(before, ":sa")) {
        return names;
    } else if (*holder) {
        const Symbol *named = map_find(&scene->program->game, holder);
        if (named) add_offers(arena, &names, offer_within(scene->program, named));
        const Type *type = type_of_path(session, holder);
        if (type || *before == ':')
            add_offers(arena, &names, offer_members(scene->program, type ? type : &scene->program->types.unit));
    } else {
        Variables variables = list_variables(session);
        for (uint32_t i = 0; i < variables.count; i++) APPEND(arena, names, variables.items[i].name);
        if (*before != ':') add_arguments(scene, &names, before);
        if (*before != ':' || starts_with(before, ":b")) add_offers(arena, &names, offer_names(scene->program, NULL));
        EACH_RECORD (unit, POOL_UNITS)
            if (*before == ':') APPEND(arena, names, name_of_unit(scene, unit));
    }
    return names;
}

Texts complete_word(void *user, const char *before, const char *word) {
    const Session *session = user;
    Arena *arena = &session->stage->scratch;
    const char *dot = strrchr(word, '.'), *stem = dot ? dot + 1 : word;
    Texts names = list_candidates(session, before, copy_text(arena, word, dot ? (size_t)(dot - word) : 0)), words = {0};
    const Project *project = &session->stage->project;
    for (uint32_t i = 0; (starts_with(before, ":b") || starts_with(before, ":sa")) && i < project->files.count; i++) {
        const char *path = project->files.items[i].path, *slash = strrchr(path, '/');
        if (starts_with(before, ":b") && slash) path = slash + 1;
        if (starts_with(path, "./")) path += 2;
        if (starts_with(path, word)) APPEND(arena, words, path);
    }
    Map seen = {0};
    for (uint32_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (starts_with(name, stem) && !map_entry(arena, &seen, name, strlen(name))->number++)
            APPEND(arena, words, format_text(arena, "%.*s%s", (int)(stem - word), word, name));
    }
    return words;
}
