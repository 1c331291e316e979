# The pictures' style sheet is part of the command.

$(BUILD)/generated/picture_style.c: scripts/embed.sh tools/draw/picture.css
	@mkdir -p $(@D)
	$< PICTURE_STYLE $(filter %.css,$^) > $@

# tests/commands/graph.sh runs this, to check what no command prints.
$(BUILD)/draw/inspect: $(call objects,tests/draw/inspect.c) $(filter-out %/tools/main.o,$(TOOL_OBJECTS)) $(COMPILER_OBJECTS) $(VM_OBJECT)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TOOL_LIBS) -o $@

test-programs: $(BUILD)/draw/inspect

# The README's picture is drawn from the example beside it. tests/commands/graph.sh fails while it is stale.
.PHONY: picture

picture: $(CANTRIP)
	awk '/^```/ && inside { exit } inside; /^```skill/ { inside = 1 }' README.md > $(BUILD)/readme.skill
	$< graph $(BUILD)/readme.skill --only firebolt -o docs/firebolt.svg
