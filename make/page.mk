# The checks of the page that `cantrip view` writes. Only these need Node.js and a browser; building the page does not.

PAGE_TESTS := tests/page
PAGE_TOOLS := $(PAGE_TESTS)/node_modules
PAGE_SCRIPTS = $(wildcard tools/view/page/*.js $(PAGE_TESTS)/*.js tests/*/*.mjs)
PRETTIER = $(PAGE_TOOLS)/.bin/prettier --log-level warn --config $(PAGE_TESTS)/.prettierrc

.PHONY: page page-lint page-format page-bench

$(PAGE_TOOLS)/.package-lock.json: $(PAGE_TESTS)/package.json $(PAGE_TESTS)/package-lock.json
	cd $(PAGE_TESTS) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@

page-format: $(PAGE_TOOLS)/.package-lock.json
	$(PRETTIER) --write $(PAGE_SCRIPTS) tools/view/page/page.css

page-lint: $(PAGE_TOOLS)/.package-lock.json
	$(PRETTIER) --check $(PAGE_SCRIPTS) tools/view/page/page.css
	$(PAGE_TOOLS)/.bin/eslint --max-warnings 0 --config $(PAGE_TESTS)/eslint.config.js $(PAGE_SCRIPTS)
	$(PAGE_TOOLS)/.bin/tsc --project $(PAGE_TESTS)

page:
	@scripts/dependencies.sh install build page
	+@$(AGAIN) -s $(CANTRIP) page-lint
	@BUILD=$(BUILD) $(PAGE_TESTS)/run.sh

page-bench:
	@scripts/dependencies.sh install build page
	+@$(AGAIN) -s $(CANTRIP) $(PAGE_TOOLS)/.package-lock.json
	@BUILD=$(BUILD) node tests/bench/page.mjs
