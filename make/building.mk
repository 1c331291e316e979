# The cost of building and loading a large project, beside luac's. It is part of `make bench`.

.PHONY: building-bench

$(BUILD)/measures/building: tests/bench/building.c tests/bench/project.h $(LIBRARY)
	@mkdir -p $(@D)
	$(COMPILE) $(TOOL_FLAGS) $(LDFLAGS) $< $(LIBRARY) -lm -o $@

benchmarks: $(BUILD)/measures/building

bench: building-bench

building-bench:
	@scripts/dependencies.sh install build bench
	+@$(AGAIN) -s $(CANTRIP) $(BUILD)/measures/building
	@folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && $(BUILD)/measures/building $(CANTRIP) "$$folder"
