# The extension for VS Code, the checks of all that grammar/ has for editors, and the library's XML schema.

EXTENSION := grammar/vscode
NODE_MODULES := $(EXTENSION)/node_modules
VSIX := $(BUILD)/cantrip.vsix

.PHONY: vsix editors editor-lint schema

$(NODE_MODULES)/.package-lock.json: $(EXTENSION)/package.json $(EXTENSION)/package-lock.json
	cd $(EXTENSION) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@

$(VSIX): $(wildcard $(EXTENSION)/*.js $(EXTENSION)/*.json) $(EXTENSION)/README.md LICENSE $(NODE_MODULES)/.package-lock.json
	@mkdir -p $(@D)
	node $(EXTENSION)/bundle.js
	cd $(EXTENSION) && node_modules/.bin/vsce package --no-dependencies --allow-missing-repository --skip-license -o '$(abspath $@)'

vsix:
	@scripts/dependencies.sh install vsix
	+@$(AGAIN) -s $(VSIX)

editor-lint: $(NODE_MODULES)/.package-lock.json
	$(NODE_MODULES)/.bin/eslint --max-warnings 0 --config $(EXTENSION)/eslint.config.js $(EXTENSION) tests/editors
	$(NODE_MODULES)/.bin/tsc --project $(EXTENSION)
	luacheck --quiet --no-color --std luajit --globals vim --max-line-length 140 -- \
		$(shell find grammar tests -name node_modules -prune -o -name '*.lua' -print)

editors:
	@scripts/dependencies.sh install build test vsix editors
	+@$(AGAIN) -s $(CANTRIP) $(VSIX) editor-lint
	@BUILD=$(BUILD) tests/editors/run.sh

schema: $(CANTRIP)
	echo 'use std' > $(BUILD)/bare.skill
	$(CANTRIP) schema $(BUILD)/bare.skill -o grammar/cantrip.xsd
