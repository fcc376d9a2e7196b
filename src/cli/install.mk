# `make install` and `make dist`. docs/install.md describes them.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*EP_VERSION "\(.*\)"/\1/p' src/base/version.h)
# Installed files name the prefix, so it must hold from any folder.
HOME_OF_INSTALL = $(shell realpath -ms -- "$(patsubst ~/%,$(HOME)/%,$(PREFIX))")
INTO = $(DESTDIR)$(HOME_OF_INSTALL)
SITE = $(INTO)/share/evenpca/jobscripts/site.sh
TARBALL = $(BUILD)/evenpca-$(VERSION).tar.gz
DISTRIBUTED = $(wildcard Makefile README.md CHANGELOG.md LICENSE .ci .clang-format .clang-tidy \
	.flake8 .gitignore configs docs include jobscripts src tests)

MAN_WRITER = $(BUILD)/src/cli/man/man
$(MAN_WRITER): %: %.o $(LIBRARY)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/evenpca.1: $(MAN_WRITER)
	@$< > $@.partial
	@mv $@.partial $@

test: $(BUILD)/evenpca.1

.PHONY: install dist
install: $(PROGRAM) $(SHARED) $(BUILD)/evenpca.1
	install -D -t "$(INTO)/bin" $(PROGRAM)
	install -D $(SHARED) "$(INTO)/lib/$(SONAME)"
	ln -sf $(SONAME) "$(INTO)/lib/libevenpca.so"
	install -D -m 644 -t "$(INTO)/include" $(PUBLIC_HEADERS)
	install -D -m 644 -t "$(INTO)/share/man/man1" $(BUILD)/evenpca.1
	install -D -m 644 -t "$(INTO)/share/doc/evenpca" $(wildcard README.md CHANGELOG.md)
	install -D -m 644 -t "$(INTO)/share/doc/evenpca/docs" $(wildcard docs/*.*)
	install -D -m 644 -t "$(INTO)/share/doc/evenpca/docs/tutorials" docs/tutorials/*.md
	install -D -m 644 -t "$(INTO)/share/evenpca/configs" configs/*.ini
	install -D -t "$(INTO)/share/evenpca/jobscripts" jobscripts/*.slurm jobscripts/*.pbs \
		jobscripts/job.sh jobscripts/scaling.sh jobscripts/scaling_report.py
	@# An earlier installation's site settings stay.
	@test -e "$(SITE)" || { site=$$(cat jobscripts/site.sh) && mark='$$jobscripts/../build' && \
		printf '%s%s%s\n' "$${site%%"$$mark"*}" "$(HOME_OF_INSTALL)/bin" "$${site#*"$$mark"}"; } | \
		install -m 644 /dev/stdin "$(SITE)"
	@printf '%s\n' "prefix=$(HOME_OF_INSTALL)" '' 'Name: evenpca' \
		'Description: Weighted principal components of genotypes' 'Version: $(VERSION)' \
		'Cflags: "-I$${prefix}/include"' 'Libs: "-L$${prefix}/lib" "-Wl,-rpath,$${prefix}/lib" -levenpca' | \
		install -D -m 644 /dev/stdin "$(INTO)/lib/pkgconfig/evenpca.pc"

dist:
	@mkdir -p $(BUILD)
	@tar --create --gzip --file $(TARBALL) --sort=name --owner=0 --group=0 --numeric-owner \
		--exclude=__pycache__ --exclude=.pytest_cache --transform 's|^|evenpca-$(VERSION)/|S' \
		$(DISTRIBUTED) $(if $(BUNDLE_TO_BUILD),--directory $(BUILD) $(BUNDLE))
	@echo "wrote $(TARBALL)"
