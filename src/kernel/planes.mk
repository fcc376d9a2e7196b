# planes.c asks the processor before it uses these two files.
ifeq ($(MACHINE),x86_64)
$(BUILD)/src/kernel/planes_avx2.o: COMPILE += -mavx2
$(BUILD)/src/kernel/planes_avx512.o: COMPILE += -mavx512f -mavx512vpopcntdq
endif
