# The playable arena in vm/examples/arena/. Only these rules need SDL2.
#
# make arena        play it, and reload its sources as they are edited
# make arena-test   play it under Xvfb, with real key presses

ARENA := $(BUILD)/examples/arena
ARENA_CONTENT := graphs vm/examples/arena
ARENA_OBJECTS := $(patsubst vm/examples/%.c,$(BUILD)/examples/objects/%.o,$(wildcard vm/examples/arena/*.c))
SDL_FLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags sdl2 2>/dev/null))

.PHONY: arena arena-test arena-lint

$(BUILD)/packs/arena.h: $(shell find $(ARENA_CONTENT) -name '*.skill' -o -name '*.xml') $(CANTRIP)
	$(PACK)

$(BUILD)/examples/objects/arena/%.o: vm/examples/arena/%.c $(BUILD)/packs/arena.h
	@mkdir -p $(@D)
	$(COMPILE) $(HOST_FLAGS) $(SDL_FLAGS) -c $< -o $@

$(ARENA): $(ARENA_OBJECTS) $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(shell pkg-config --libs sdl2) -lm -o $@

arena:
	@scripts/dependencies.sh install build arena
	+@$(AGAIN) -s $(ARENA)
	@echo 'Edit vm/examples/arena/*.skill or graphs/boss.skill while you play.'
	@vm/examples/arena/play.sh $(CANTRIP) $(ARENA) $(ARENA).ctb $(ARENA_CONTENT)

arena-test:
	@scripts/dependencies.sh install build arena screen
	+@$(AGAIN) -s $(ARENA)
	@BUILD=$(BUILD) tests/examples/arena.sh

HAS_SDL := $(shell pkg-config --exists sdl2 2>/dev/null && echo yes)

lint: arena-lint $(BUILD)/packs/arena.h
lint: private HOST_FLAGS += $(SDL_FLAGS)

# The Makefile sets TIDY_FILES after it has read this file, so the arena can only be taken out of it here.
arena-lint: $(CANTRIP)
	$(CANTRIP) fmt --check vm/examples/arena
	shellcheck vm/examples/arena/play.sh
	$(if $(HAS_SDL),,$(eval TIDY_FILES := $(filter-out vm/examples/arena/%,$(TIDY_FILES))))
