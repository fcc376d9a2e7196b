# Linting of the page's script and style, and the README's figure.
TEST_PACKAGES += chromium chromium-driver firefox-esr python3-selenium fonts-liberation eslint \
	node-js-yaml node-css-tree

# Where Debian keeps its modules; only Debian's own Node looks there unasked.
WITH_MODULES = NODE_PATH=/usr/share/nodejs
ESLINT = $(WITH_MODULES) eslint --format unix --config $(WEB)/.eslintrc.yml
LINT_PAGE = $(filter $(WEB)/%.js,$(FILES))
LINT_NODE = $(filter tests/%.js,$(FILES))
LINT_STYLE = $(filter %.css,$(FILES))

.PHONY: lint-page figure
lint: lint-page

lint-page: | $(filter deps,$(MAKECMDGOALS))
	@$(if $(LINT_PAGE),$(ESLINT) $(LINT_PAGE))
	@$(if $(LINT_NODE),$(ESLINT) --env node $(LINT_NODE))
	@$(if $(LINT_STYLE),$(WITH_MODULES) node tests/report/lint_style.js $(LINT_STYLE))

figure: demo
	$(PYTHON) tests/report/browser.py $(DEMO)/sensitivity.html map docs/sensitivity.svg
