# The share of lines that the tests reach.

COVERED := $(BUILD)/covered

.PHONY: coverage

# With no optimisation, gcov counts each line once and where it is written.
coverage:
	@find $(COVERED) -name '*.gcda' -delete 2>/dev/null || true
	+@$(AGAIN) -s test CC=gcc BUILD=$(COVERED) CFLAGS='-O0 --coverage'
	+@$(AGAIN) -s endurance CC=gcc BUILD=$(COVERED) CFLAGS='-O0 --coverage'
	@scripts/coverage.sh $(COVERED)
