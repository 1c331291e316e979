# `make bench` runs these parts in turn, and each can be run alone: `make growth-bench`.

TARGET_BENCHES := $(addsuffix -bench,size growth frames threads buffs)
BENCHES := peers-bench $(TARGET_BENCHES) snapshot-bench network-bench editing-bench
MEASURES := $(addprefix $(BUILD)/measures/,snapshot frames threads buffs volley)

.PHONY: bench bench-programs races $(BENCHES)

$(MEASURES): $(BUILD)/measures/%: tests/bench/%.c $(BUILD)/packs/melee.bytes $(BENCH_HEADERS) $(LIBRARY)
	@mkdir -p $(@D)
	$(COMPILE) $(HOST_FLAGS) -DSTRIDE=1 -D_XOPEN_SOURCE=700 $(LDFLAGS) $< $(LIBRARY) -lm -pthread -o $@

$(BUILD)/measures/volley: $(BUILD)/packs/volley.bytes

$(BUILD)/measures/small_vm.o: $(BUILD)/objects/vm.c
	@mkdir -p $(@D)
	$(CC) $(STANDARD) -Os -ffunction-sections -fdata-sections -MMD -MP -I. -c $< -o $@

$(BUILD)/measures/small_melee: tests/bench/melee.c $(BUILD)/packs/melee.bytes $(BENCH_HEADERS) $(BUILD)/measures/small_vm.o
	$(CC) $(STANDARD) -Os $(HOST_FLAGS) -DSTRIDE=1 $< $(BUILD)/measures/small_vm.o $(if $(filter Darwin,$(shell uname)),-dead_strip,-Xlinker --gc-sections) -lm -o $@

benchmarks: $(MEASURES)

bench-programs:
	@scripts/dependencies.sh install build bench
	+@$(AGAIN) -s benchmarks

bench:
	+@for part in $(BENCHES); do $(MAKE) --no-print-directory -s $$part || exit; done

peers-bench: bench-programs
	@BUILD=$(BUILD) tests/bench/run.sh $(SHARED)/bench

size-bench: $(BUILD)/measures/small_melee
$(filter-out size-bench,$(TARGET_BENCHES)): bench-programs
$(TARGET_BENCHES):
	@BUILD=$(BUILD) tests/bench/targets.sh $(@:-bench=)

snapshot-bench: bench-programs
	@$(BUILD)/measures/snapshot

network-bench: bench-programs
	@$(BUILD)/measures/network $(BUILD)/packs/roster.ctb

editing-bench: bench-programs
	@folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && $(BUILD)/measures/editing $(CANTRIP) "$$folder"

# ---- Two worlds that share a pack, under ThreadSanitizer ----

# Without optimisation the VM compiles in a fraction of the time, and no access is left out.
$(BUILD)/races/worlds: tests/races/worlds.c $(BUILD)/objects/vm.c $(wildcard vm/*.h vm/*/*.h)
	@mkdir -p $(@D)
	clang $(STANDARD) $(WARNINGS) -O0 -gline-tables-only -fsanitize=thread -D_XOPEN_SOURCE=700 -I. -Ivm $(filter %.c,$^) -lm -pthread -o $@

races:
	@scripts/dependencies.sh install build races
	+@$(AGAIN) -s $(BUILD)/races/worlds $(BUILD)/packs/roster.h
	@TSAN_OPTIONS=halt_on_error=1:history_size=500 $(BUILD)/races/worlds $(BUILD)/packs/roster.ctb
