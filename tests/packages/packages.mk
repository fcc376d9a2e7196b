# The build without MPI, and the packages for Python and R. Each way of installing compiles the
# library again with the same flags, so ccache does the work once.

TEST_PACKAGES += ccache locales python3-pandas python3-matplotlib python3-build python3-pip python3-venv \
	python3-setuptools python3-wheel r-base-dev r-cran-jsonlite r-cran-adegenet r-cran-lintr
WITH_CCACHE = PATH="/usr/lib/ccache:$$PATH"
SERIAL = $(WITH_CCACHE) $(MAKE) MPI=no BUILD=$(BUILD)/serial CFLAGS="-O2 -DNDEBUG"

# `make MPI=no test` skips what needs ranks, and the files that call MPI's own tools.
ifeq ($(MPI),no)
test: export PYTHONPATH = tests:tests/packages
test: export PYTEST_ADDOPTS = -p without_ranks \
	$(foreach name,install jobscripts launch library mixed_ranks refit,--ignore tests/test_$(name).py)
endif

.PHONY: serial-build test-serial test-python test-r bench-python lint-r
serial-build: | $(filter deps,$(MAKECMDGOALS))
	+@$(SERIAL) all

test-serial: serial-build
	+$(SERIAL) test

bench-python: serial-build
	$(PYTHON) tests/packages/array_time.py $(BUILD)/serial

test-python test-r: test-%: $(PROGRAM) serial-build
	$(WITH_CCACHE) EVENPCA=$(abspath $(PROGRAM)) $(PYTHON) -m pytest tests/check_$*.py $(PYTEST_FLAGS)

LINT_R = $(filter %.R,$(FILES))
lint: lint-r
lint-r: | $(filter deps,$(MAKECMDGOALS))
	@$(if $(LINT_R),Rscript tests/packages/lint.R $(LINT_R))
	@$(if $(filter src/r/configure src/r/cleanup,$(FILES)),shellcheck src/r/configure src/r/cleanup)

lint/src/r/src/evenpca.c: LANGUAGE += $(patsubst -I%,-isystem %,$(shell R CMD config --cppflags))
