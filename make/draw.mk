# The pictures' style sheet is part of the command.

$(BUILD)/generated/picture_style.c: scripts/embed.sh tools/draw/picture.css
	@mkdir -p $(@D)
	$< PICTURE_STYLE $(filter %.css,$^) > $@
