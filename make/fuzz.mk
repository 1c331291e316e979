# The fuzzers, each tests/fuzz/NAME_fuzzer.c. `make fuzz` gives each a short run from a fixed seed.
# `make fuzz FUZZERS=xml FUZZ_SECONDS=600` gives one a long run, which goes on from what earlier long runs have found.

FUZZERS ?= $(patsubst tests/fuzz/%_fuzzer.c,%,$(sort $(wildcard tests/fuzz/*_fuzzer.c)))
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_FLAGS := -O1 -gline-tables-only -fno-omit-frame-pointer -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

.PHONY: fuzz

# Tracing each comparison would make the compiler several times slower, and text has dictionaries to serve that end.
ifneq ($(findstring fuzzer,$(CFLAGS)),)
$(COMPILER_OBJECTS) $(call objects,tools/import/*.c tests/fuzz/support/*.c): COMPILE += -fno-sanitize-coverage=trace-cmp
endif

# An archive, so that each fuzzer links only what it uses. The VM is in many units here, which compile much sooner.
$(BUILD)/libfuzzed.a: $(call objects,$(VM_SOURCES) tests/fuzz/support/*.c) $(COMPILER_OBJECTS) \
		$(call objects,tools/import/*.c tools/arguments.c tools/project.c tools/system.c)
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/fuzzers/%: $(BUILD)/objects/tests/fuzz/%_fuzzer.o $(BUILD)/libfuzzed.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(TOOL_LIBS) -o $@

fuzz:
	@scripts/dependencies.sh install build fuzz
	+@$(AGAIN) -s $(CANTRIP)
	+@$(AGAIN) -s $(FUZZERS:%=$(FUZZ_BUILD)/fuzzers/%) BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='$(FUZZ_FLAGS)'
	@BUILD=$(BUILD) FUZZ_SECONDS=$(FUZZ_SECONDS) tests/fuzz/run.sh $(FUZZERS)
