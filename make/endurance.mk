# The VM through a day of fighting, with each of its pools full, and with each of its allocations failing.

ENDURANCE := $(patsubst tests/endurance/%.c,$(BUILD)/endurance/%,$(wildcard tests/endurance/*_test.c))

.PHONY: endurance

$(BUILD)/endurance/%: $(BUILD)/objects/tests/endurance/%.o $(call objects,tests/endurance/crowd.c) $(SUITE_SUPPORT) $(COMPILER_OBJECTS) $(VM_OBJECT)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TOOL_LIBS) $(shell pkg-config --libs cmocka) -o $@

endurance:
	@scripts/dependencies.sh install build test
	+@$(AGAIN) -s $(ENDURANCE)
	@BUILD=$(BUILD) tests/endurance/run.sh $(ENDURANCE)
