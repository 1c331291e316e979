# `make hardships` takes the command to its limits, and fails its allocations and its writes in turn.
# With EVERY_ALLOCATION=1 it leaves out no allocation, and takes a minute more.

.PHONY: hardships

# Only tools/system.c is shown more than standard C. tests/commands/includes.sh keeps the rest from POSIX's own headers.
$(filter-out %/tools/system.o,$(TOOL_OBJECTS) $(COMPILER_OBJECTS) $(BAKE_OBJECTS)): \
	TOOL_FLAGS += -U_XOPEN_SOURCE -U_DEFAULT_SOURCE -U_DARWIN_C_SOURCE -Werror=implicit-function-declaration

$(BUILD)/hardships/saboteur.so: tests/hardships/saboteur.c
	@mkdir -p $(@D)
	$(CC) $(STANDARD) $(WARNINGS) -O2 -shared -fPIC $< -ldl -o $@

hardships:
	@scripts/dependencies.sh install build test
	+@$(AGAIN) -s $(CANTRIP) $(BUILD)/hardships/saboteur.so
	@BUILD=$(BUILD) tests/hardships/run.sh
