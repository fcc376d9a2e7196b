# The page's script and style become arrays in the library.
WEB = src/report/page/web
WEB_BUILD = $(BUILD)/$(WEB)
ESBUILD ?= esbuild

# The tarball carries the bundled script at this path, so only a clone needs esbuild.
BUNDLE = src/report/page/bundle.js
BUNDLE_TO_BUILD = $(if $(wildcard $(BUNDLE)),,$(BUILD)/$(BUNDLE))
PAGE_SCRIPT = $(or $(BUNDLE_TO_BUILD),$(BUNDLE))
BUILD_PACKAGES += $(if $(BUNDLE_TO_BUILD),esbuild)
dist: $(PAGE_SCRIPT)

$(BUILD)/$(BUNDLE): $(wildcard $(WEB)/*.js) | $(filter deps,$(MAKECMDGOALS))
	@echo "bundle $(WEB)"
	@$(ESBUILD) $(WEB)/main.js --bundle --format=esm --target=es2019 --charset=utf8 \
		--log-level=warning --outfile=$@

c_array = echo 'const unsigned char $(1)[] = {'; od -An -v -tu1 $(2) | sed 's/[0-9][0-9]*/&,/g'; \
	echo '0};'
$(WEB_BUILD)/assets.o: $(PAGE_SCRIPT) $(WEB)/page.css | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	@echo "embed $(WEB)"
	@{ $(call c_array,ep_page_script,$<); $(call c_array,ep_page_style,$(WEB)/page.css); } \
		> $(@:.o=.c)
	@$(CC) $(CFLAGS) -fPIC -c $(@:.o=.c) -o $@

LIB_OBJECTS += $(WEB_BUILD)/assets.o
