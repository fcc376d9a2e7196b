# Only these files get instruction-set flags, and dispatch.c asks the processor before it uses
# them. On other architectures they are empty.
MACHINE := $(shell uname -m)
ifeq ($(MACHINE),x86_64)
AVX2_FLAGS = -mavx2 -mfma -mpopcnt
$(BUILD)/src/kernel/avx2.o lint/src/kernel/avx2.c: LANGUAGE += $(AVX2_FLAGS)
$(BUILD)/src/kernel/avx512.o lint/src/kernel/avx512.c: LANGUAGE += $(AVX2_FLAGS) \
	-mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni
else ifeq ($(MACHINE),aarch64)
$(BUILD)/src/kernel/neon_dot.o lint/src/kernel/neon_dot.c: LANGUAGE += -march=armv8.2-a+dotprod
endif
$(BUILD)/src/kernel/%.o: LANGUAGE += -ffp-contract=fast
