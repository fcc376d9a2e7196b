# `make lint` checks the whole tree; `make lint FILES="a.c b.py"` checks only those files.

FILES ?= $(shell find $(wildcard .ci configs include jobscripts src tests) -type f -not -name '*.pyc')
LINT_C = $(filter %.c %.h,$(FILES))
LINT_SHELL = $(filter .ci/% %.sh %.slurm %.pbs,$(FILES))
LINT_PYTHON = $(filter %.py,$(FILES))
LINT_TYPED = $(filter-out $(wildcard tests/*.py tests/report/*.py),$(LINT_PYTHON))
LINT_SOURCES = $(addprefix lint/,$(filter %.c,$(FILES)))

.PHONY: lint lint-scripts format $(LINT_SOURCES)
lint: lint-scripts $(LINT_SOURCES)

lint-scripts: | $(filter deps,$(MAKECMDGOALS))
	@$(if $(LINT_C),clang-format --dry-run --Werror $(LINT_C))
	@$(if $(LINT_SHELL),shellcheck -x $(LINT_SHELL))
	@$(if $(LINT_PYTHON),$(PYTHON) -m flake8 $(LINT_PYTHON))
	@$(if $(LINT_TYPED),$(PYTHON) -m mypy --strict --cache-dir $(BUILD)/mypy $(LINT_TYPED))

$(LINT_SOURCES): lint/%: lint-scripts
	@echo "lint $*"
	@$(COMPILE) -Werror -S $* -o /dev/null
	@clang-tidy --quiet $* -- $(LANGUAGE) $$($(CC) --showme:compile) -fno-caret-diagnostics

format:
	@$(if $(LINT_C),clang-format -i $(LINT_C))
