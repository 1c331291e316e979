# docs/library.md is written from the comments in stdlib/. tests/commands/reference.sh fails while it is stale.

.PHONY: reference

$(BUILD)/scripts/reference: $(call objects,scripts/reference.c tools/arguments.c tools/system.c) $(COMPILER_OBJECTS) $(VM_OBJECT)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TOOL_LIBS) -o $@

reference: $(BUILD)/scripts/reference
	$< > $<.md
	mv $<.md docs/library.md

test-programs: $(BUILD)/scripts/reference
