# The viewer's page is part of the command.

$(BUILD)/generated/page.c: scripts/embed.sh $(sort $(wildcard tools/view/page/*.js tools/view/page/*.css tools/view/page/*.html))
	@mkdir -p $(@D)
	$< PAGE $(filter-out $<,$^) > $@
