# docs/install.md describes the targets and the variables that a cluster may override.

MPI ?= yes
ifeq ($(MPI),yes)
FLAVOUR = mpi
DEFAULT_CC = mpicc
SCALAPACK_LIBS ?= -lscalapack-openmpi
MPI_PACKAGES = openmpi-bin libopenmpi-dev libscalapack-openmpi-dev
else ifeq ($(MPI),no)
FLAVOUR = serial
DEFAULT_CC = cc
else
$(error MPI is yes or no)
endif
ifeq ($(origin CC),default)
CC = $(DEFAULT_CC)
endif
BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON ?= /usr/bin/python3
MPIRUN ?= mpirun
PKG_CONFIG ?= pkg-config
JOBS ?= $(shell nproc)
MAKEFLAGS += -j$(JOBS) --no-print-directory

# Asked on first use and then remembered, so that `make deps test` sees what `deps` installed.
ask = $(eval $(1) := $$(shell $(PKG_CONFIG) $(2)))$($(1))
BLAS_CFLAGS ?= $(call ask,BLAS_CFLAGS,--cflags openblas lapacke)
BLAS_LIBS ?= $(call ask,BLAS_LIBS,--libs lapacke openblas)
OTHER_CFLAGS ?=
OTHER_LIBS ?= -lhts -lzstd -lcsv -linih -ljansson -lz
# GNU libiconv's header, which conda puts on the path, renames the C library's functions.
ICONV_LIBS ?= $(eval ICONV_LIBS := $$(shell $$(CC) $$(LANGUAGE) $$(CFLAGS) -dM -E -include iconv.h \
	-x c /dev/null | grep -q _LIBICONV_VERSION && echo -liconv))$(ICONV_LIBS)

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes -Wvla -Wundef -Wwrite-strings
LANGUAGE = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -fopenmp -Iinclude -Isrc \
	$(BLAS_CFLAGS) $(OTHER_CFLAGS) $(CPPFLAGS)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -fPIC -fno-semantic-interposition $(CFLAGS)
LIBS = $(SCALAPACK_LIBS) $(BLAS_LIBS) $(OTHER_LIBS) $(ICONV_LIBS) -fopenmp -lm

PROGRAM = $(BUILD)/evenpca
LIBRARY = $(BUILD)/libevenpca.a
# Only the folders named mpi know MPI. Those named serial take their place under MPI=no.
SOURCES = $(filter-out $(wildcard src/*/mpi/*.c src/*/serial/*.c) src/cli/man/% src/r/%, \
	$(wildcard src/*/*.c src/*/*/*.c)) $(wildcard src/*/$(FLAVOUR)/*.c)
CLI_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(filter src/cli/%,$(SOURCES)))
LIB_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(filter-out src/cli/%,$(SOURCES)))
UNIT_TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))

BUILD_PACKAGES = gcc make pkg-config $(MPI_PACKAGES) \
	libopenblas-openmp-dev liblapacke-dev libhts-dev libzstd-dev libcsv-dev libinih-dev \
	libjansson-dev zlib1g-dev
TEST_PACKAGES = libcmocka-dev python3-pytest python3-pytest-xdist python3-numpy plink2 \
	clang-format clang-tidy libomp-dev shellcheck flake8 mypy

.PHONY: all deps test demo test-sanitized clean
all: $(PROGRAM)

# Each folder that adds targets or test packages keeps them in a fragment of its own.
include $(wildcard src/*/*.mk tests/*.mk tests/*/*.mk)

# Building and the demo need no test tools.
BUILD_ONLY = $(and $(filter all demo install,$(MAKECMDGOALS)), \
	$(if $(filter-out deps all demo install,$(MAKECMDGOALS)),,yes))
AFTER_DEPS = $(filter deps,$(MAKECMDGOALS))
deps:
	@.ci/deps $(BUILD_PACKAGES) $(if $(BUILD_ONLY),,$(TEST_PACKAGES))

$(BUILD)/%.o: %.c $(firstword $(MAKEFILE_LIST)) | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(COMPILE) -MMD -MP -c $< -o $@

# Changing MPI in the same folder links everything again.
$(BUILD)/$(FLAVOUR).flavour:
	@mkdir -p $(@D) && rm -f $(@D)/*.flavour && touch $@

$(LIBRARY): $(LIB_OBJECTS) $(BUILD)/$(FLAVOUR).flavour
	@rm -f $@
	@$(AR) rcs $@ $(LIB_OBJECTS)

$(PROGRAM): $(CLI_OBJECTS) $(LIBRARY)
	@echo "link $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(UNIT_TESTS): %: %.o $(LIBRARY)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(LIBS) -o $@

# Every command once, on two ranks. The first run shows the distributed exact solver.
DEMO = $(BUILD)/demo
ON_TWO_RANKS = OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
	$(MPIRUN) -np 2 --oversubscribe $(PROGRAM)
DEMO_INPUT = $(DEMO)/cohort.bed --groups $(DEMO)/cohort.groups.tsv
show = @printf '\n$$ %s\n' 'evenpca $(1)' && $(ON_TWO_RANKS) $(1)
demo: $(PROGRAM)
	@mkdir -p $(DEMO)
	$(call show,simulate --config configs/demo.ini --out $(DEMO)/cohort)
	$(call show,pca $(DEMO_INPUT) --config configs/demo.ini --out $(DEMO)/pca)
	$(call show,sensitivity $(DEMO_INPUT) --config configs/demo.ini --out $(DEMO)/sensitivity)
	$(call show,project $(DEMO_INPUT) --model $(DEMO)/pca.model --out $(DEMO)/project)
	$(call show,rescale $(DEMO)/pca.map.tsv --config configs/demo.ini --out $(DEMO)/rescale)
	$(call show,ancestry $(DEMO)/pca.map.tsv --config configs/demo.ini --out $(DEMO)/ancestry)
	@printf '\nOpen %s in a browser, and the other reports beside it.\n' $(DEMO)/sensitivity.html

test: $(PROGRAM) $(UNIT_TESTS)
	@for unit in $(UNIT_TESTS); do $$unit || exit 1; done
	EVENPCA=$(abspath $(PROGRAM)) $(PYTHON) -m pytest -n $(JOBS) tests $(PYTEST_FLAGS)

# Open MPI keeps allocations until exit, so leaks are left to the fuzz targets.
SANITIZE = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
test-sanitized: | $(AFTER_DEPS)
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 EVENPCA_SANITIZED=1 \
		$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS="$(SANITIZE)" test

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/*/*/*.d $(BUILD)/src/*/*/*.d)
