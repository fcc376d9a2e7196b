# The build without MPI, and the packages for Python and R. Each way of installing compiles the
# library again with the same flags, so ccache does the work once.

TEST_PACKAGES += ccache locales python3-pandas python3-matplotlib python3-build python3-pip python3-venv \
	python3-setuptools python3-wheel r-base-dev r-cran-jsonlite r-cran-adegenet r-cran-lintr
WITH_CCACHE = PATH="/usr/lib/ccache:$$PATH"
SERIAL = $(BUILD)/serial
# These start MPI's launcher or compiler themselves.
SERIAL_TESTS ?= tests $(foreach name,install jobscripts launch library,--ignore tests/test_$(name).py)

.PHONY: serial-build test-serial test-python test-r lint-r
serial-build: | $(filter deps,$(MAKECMDGOALS))
	@$(WITH_CCACHE) $(MAKE) MPI=no CC=cc BUILD=$(SERIAL) CFLAGS="-O2 -DNDEBUG" all \
		$(SERIAL)/tests/tools/dump_genotypes

test-serial: serial-build
	EVENPCA=$(abspath $(SERIAL))/evenpca PYTHONPATH=tests:tests/packages \
		$(PYTHON) -m pytest -p without_ranks -n $(JOBS) $(SERIAL_TESTS) $(PYTEST_FLAGS)

test-python test-r: test-%: $(PROGRAM) serial-build
	$(WITH_CCACHE) EVENPCA=$(abspath $(PROGRAM)) $(PYTHON) -m pytest tests/check_$*.py $(PYTEST_FLAGS)

LINT_R = $(filter %.R,$(FILES))
lint: lint-r
lint-r: | $(filter deps,$(MAKECMDGOALS))
	@$(if $(LINT_R),Rscript tests/packages/lint.R $(LINT_R))
	@$(if $(filter src/r/configure src/r/cleanup,$(FILES)),shellcheck src/r/configure src/r/cleanup)

lint/src/r/src/evenpca.c: LANGUAGE += $(patsubst -I%,-isystem %,$(shell R CMD config --cppflags))
