# `make test-stacks` builds with other compilers and MPIs, and runs the tests that use several ranks.
# Debian ranks Open MPI above MPICH, so installing MPICH leaves `mpicc` and `mpirun` as they were.

ifneq ($(filter test-stacks test-mpich,$(MAKECMDGOALS)),)
TEST_PACKAGES += clang mpich libmpich-dev libscalapack-mpich-dev
endif
MICROMAMBA ?= micromamba
CONDA ?= $(abspath $(BUILD))/conda
STACK_TESTS ?= $(addprefix tests/test_,$(addsuffix .py, \
	cli launch members pca project prune sensitivity_teams solvers))

# $(call test_stack,NAME,LAUNCHER,VARIABLES FOR MAKE)
define test_stack
+$(MAKE) BUILD=$(BUILD)/$(1) $(3) $(BUILD)/$(1)/evenpca
EVENPCA=$(abspath $(BUILD))/$(1)/evenpca EVENPCA_MPIRUN="$(2)" \
	$(PYTHON) -m pytest $(STACK_TESTS) $(PYTEST_FLAGS)
endef

.PHONY: test-stacks test-mpich test-openmpi5
test-stacks: | $(filter deps,$(MAKECMDGOALS))
	$(MAKE) test-mpich
	$(MAKE) test-openmpi5

YIELD = $(abspath $(BUILD))/tests/cluster/yield.so
$(YIELD): tests/cluster/yield.c | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	@gcc -D_GNU_SOURCE -O2 -shared -fPIC $< -o $@

test-mpich: $(YIELD)
	$(call test_stack,mpich,mpirun.mpich -genv LD_PRELOAD $(YIELD), \
		CC="mpicc.mpich -cc=clang" SCALAPACK_LIBS=-lscalapack-mpich)

$(CONDA)/bin/mpicc:
	$(MICROMAMBA) create --yes --quiet --prefix $(CONDA) --override-channels --channel conda-forge \
		'openmpi=5' gcc scalapack 'openblas=*=*openmp*' libiconv

# conda-forge has no htslib, so the small libraries stay the system's, and so must the C library.
MULTIARCH = $(shell gcc -print-multiarch)
CONDA_CC = OMPI_CC=$(CONDA)/bin/gcc $(CONDA)/bin/mpicc --sysroot=/ -B/usr/lib/$(MULTIARCH) \
	-idirafter /usr/include/$(MULTIARCH)
test-openmpi5: $(CONDA)/bin/mpicc | $(filter deps,$(MAKECMDGOALS))
	$(call test_stack,openmpi5,$(CONDA)/bin/mpirun --oversubscribe --bind-to none --mca pml ob1, \
		CC="env $(CONDA_CC)" BLAS_CFLAGS= BLAS_LIBS=-lopenblas SCALAPACK_LIBS=-lscalapack)
