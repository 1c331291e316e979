# The checks of the C# binding. Only these need the .NET SDK and Mono; the binding itself is source that a game copies.

.PHONY: csharp

$(BUILD)/csharp/fight: tests/csharp/fight.c $(BUILD)/packs/roster.h $(LIBRARY)
	@mkdir -p $(@D)
	$(COMPILE) $(HOST_FLAGS) $(LDFLAGS) $< $(LIBRARY) -lm -o $@

csharp:
	@scripts/dependencies.sh install build csharp
	+@$(AGAIN) -s $(CANTRIP) $(SHARED_LIBRARY) $(BUILD)/csharp/fight
	@BUILD=$(BUILD) tests/csharp/run.sh
