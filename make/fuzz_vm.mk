# How the VM is compiled for its fuzzers. fuzz.mk builds and runs them.

ifneq ($(findstring fuzzer,$(CFLAGS)),)
# Their mutators know the formats, and tracing each comparison would make them three times slower.
$(call objects,$(VM_SOURCES) $(patsubst %,tests/fuzz/%_fuzzer.c,pack save replay network)): COMPILE += -fno-sanitize-coverage=trace-cmp

# With these checks on every operand of every step, this one function takes over a minute to compile. ASan sees the
# same wild pointers, and the sanitized tests keep them all.
$(call objects,vm/run/interpreter.c): COMPILE += -fno-sanitize=pointer-overflow,null,alignment,object-size
endif
