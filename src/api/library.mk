# The shared library. The program links the same objects from the archive, and so runs anywhere.
SONAME = libevenpca.so.0
SHARED = $(BUILD)/libevenpca.so
PUBLIC_HEADERS = include/evenpca.h $(wildcard include/evenpca_$(FLAVOUR).h)

$(SHARED): $(LIBRARY) src/api/exports.map
	@echo "link $@"
	@$(CC) -shared $(CFLAGS) $(LDFLAGS) -Wl,-soname,$(SONAME),--version-script=src/api/exports.map \
		-Wl,--whole-archive $(LIBRARY) -Wl,--no-whole-archive $(LIBS) -o $@

all test: $(SHARED)

# For those who link the archive themselves, as the R package does.
.PHONY: print-libs
print-libs:
	@echo $(LDFLAGS) $(LIBS)
