# `make deps test-arm` cross-compiles the kernels' tests, and runs them on an emulated processor
# with the dot-product instructions (Graviton 2's) and on one without.
ifneq ($(filter test-arm,$(MAKECMDGOALS)),)
TEST_PACKAGES += gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
endif

ARM_TESTS = $(BUILD)/arm/cross
EMULATE = qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu
ARM_CPUS = neoverse-n1 cortex-a72
ARM_RUNS = $(addprefix test-arm/,$(ARM_CPUS))
KERNEL_ON_neoverse-n1 = neon-dot
KERNEL_ON_cortex-a72 = neon

.PHONY: test-arm arm-build $(ARM_RUNS)
test-arm: $(ARM_RUNS)

$(ARM_RUNS): test-arm/%: arm-build
	$(EMULATE) $* $(ARM_TESTS)/test_planes
	$(EMULATE) $* $(ARM_TESTS)/test_kernel $(KERNEL_ON_$*)

arm-build: | $(filter deps,$(MAKECMDGOALS))
	@$(MAKE) BUILD=$(BUILD)/arm CC=aarch64-linux-gnu-gcc MACHINE=aarch64 CPPFLAGS=-Itests/arm \
		BLAS_CFLAGS= CFLAGS="-O2 -Werror" $(ARM_TESTS)/test_kernel $(ARM_TESTS)/test_planes

# Without MPI or BLAS, which only pairs.c of these needs.
CROSS_SOURCES = src/base/error.c src/base/pool.c src/base/sizes.c \
	$(filter-out src/kernel/pairs.c,$(wildcard src/kernel/*.c))
$(BUILD)/cross/test_kernel $(BUILD)/cross/test_planes: $(BUILD)/cross/%: $(BUILD)/tests/unit/%.o \
		$(patsubst %.c,$(BUILD)/%.o,$(CROSS_SOURCES))
	@mkdir -p $(@D)
	@$(CC) $^ -fopenmp -lm -o $@
