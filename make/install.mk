# Installing and packaging. docs/installing.md describes the targets, and the variables that name folders.

PREFIX ?= /usr/local
# It prints the parts of the man page and the completions. A cross build names one that runs on the machine that builds.
DESCRIBE ?= $(BUILD)/packaging/describe
PACKAGING := install install-library uninstall dist deb

.PHONY: $(PACKAGING) installs

# The scripts get all this from the environment, where no path needs quoting. The folders that a user names are there already.
$(PACKAGING): export PREFIX := $(PREFIX)
$(PACKAGING): export BUILD := $(BUILD)
$(PACKAGING): export VERSION := $(VERSION)
$(PACKAGING): export MAJOR_VERSION := $(MAJOR_VERSION)
$(PACKAGING): export LIBRARY := $(LIBRARY)
$(PACKAGING): export SHARED_LIBRARY := $(SHARED_LIBRARY)
$(PACKAGING): export SONAME := $(SONAME)
$(PACKAGING): export SHARED_FILE := $(subst .$(MAJOR_VERSION),.$(VERSION),$(SONAME))
$(PACKAGING): export DESCRIBE := $(DESCRIBE)
$(PACKAGING): export GRAMMAR_SUM := $(GRAMMAR_SUM)

# The time of the last commit, which is also that of every file in the archive.
LAST_CHANGE = $(shell { [ -e .git ] && git log -1 --format=%ct 2>/dev/null; } || date -r LICENSE +%s)
FACTS = SOURCE_DATE_EPOCH=$(or $(SOURCE_DATE_EPOCH),$(LAST_CHANGE)) POINTER_SIZE=$$(cat $(BUILD)/packaging/pointer_size 2>/dev/null)

$(BUILD)/packaging/describe: $(call objects,packaging/describe.c) $(filter-out %/tools/main.o,$(TOOL_OBJECTS)) $(COMPILER_OBJECTS) $(VM_OBJECT)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TOOL_LIBS) -o $@

# CMake passes over a library whose pointers are not the game's size.
$(BUILD)/packaging/pointer_size: $(LIBRARY)
	@mkdir -p $(@D)
	echo __SIZEOF_POINTER__ | $(CC) $(CFLAGS) -E -P -x c - | grep -x '[0-9][0-9]*' > $@

# Plain `make` builds these, so that `sudo make install` leaves nothing of root's in the build.
all: $(DESCRIBE) $(BUILD)/packaging/pointer_size

install: all
	@$(FACTS) packaging/install.sh install library tools

install-library: $(LIBRARY) $(SHARED_LIBRARY) $(BUILD)/packaging/pointer_size
	@$(FACTS) packaging/install.sh install library

uninstall:
	@packaging/install.sh uninstall library tools

dist:
	@$(FACTS) packaging/dist.sh $(BUILD)/cantrip-$(VERSION).tar.gz

deb: all
	@scripts/dependencies.sh check deb
	@$(FACTS) packaging/deb.sh $(BUILD)

# The header that tests/install/game includes.
$(BUILD)/packs/combat.h: $(wildcard tools/starter/*.skill) $(CANTRIP)
	$(PACK)

lint: $(BUILD)/packs/combat.h

installs:
	@scripts/dependencies.sh install build installs deb
	+@$(AGAIN) -s all amalgamation
	@BUILD=$(BUILD) JOBS=$(JOBS) tests/install/run.sh
