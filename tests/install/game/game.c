/* Plays the project that `cantrip init` starts: the wolf bites the mage once. Usage: game combat.ctb */
#include "combat.h"

#include <cantrip.h>
#include <stdio.h>
#include <stdlib.h>

static void fail(const char *why) {
    fprintf(stderr, "game: %s\n", why);
    exit(EXIT_FAILURE);
}

static void must(ct_result result) {
    if (result < CT_OK) fail(ct_result_text(result));
}

int main(int count, char **arguments) {
    static char bytes[1 << 20];
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    if (!file) fail("give the path of combat.ctb");
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);

    ct_pack *pack;
    must(ct_pack_load(bytes, size, NULL, &pack));
    if (ct_signature(pack) != COMBAT_SIGNATURE) fail("combat.h is stale for this pack");

    ct_world *world;
    ct_unit mage, wolf;
    must(ct_world_create(pack, NULL, &world));
    must(ct_spawn(world, COMBAT_UNIT_MAGE, NULL, &mage));
    must(ct_spawn(world, COMBAT_UNIT_WOLF, &(ct_spawn_options){.size = sizeof(ct_spawn_options), .team = 1}, &wolf));
    must(ct_cast(world, wolf, COMBAT_SKILL_BITE, &(ct_cast_options){.size = sizeof(ct_cast_options), .target = mage},
                 NULL));
    must(ct_advance(world, CT_SECOND));

    double hp;
    must(ct_get_attribute(world, mage, COMBAT_ATTRIBUTE_HP, &hp));
    printf("the mage has %g hp\n", hp);
    ct_world_destroy(world);
    ct_pack_destroy(pack);
    return EXIT_SUCCESS;
}
