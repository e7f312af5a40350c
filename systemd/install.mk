# make install      the programs, units, man pages, completions and manual, under $(DESTDIR)$(PREFIX)
# make uninstall    removes them again; give it the same variables
# make deb          build/cgd_VERSION_ARCHITECTURE.deb
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
UNITDIR ?= $(PREFIX)/lib/systemd/system
SYSUSERSDIR ?= $(PREFIX)/lib/sysusers.d
DATADIR ?= $(PREFIX)/share
DOCDIR ?= $(DATADIR)/doc/cgd
MAN1DIR ?= $(DATADIR)/man/man1
BASH_COMPLETION := $(DATADIR)/bash-completion/completions/cgctl
ZSH_COMPLETION ?= $(DATADIR)/zsh/site-functions/_cgctl
VERSION := $(shell sed -n 's/^.define CG_VERSION "\(.*\)"/\1/p' proto/rpc.h)
UNITS := cgd.socket cgd.service cgd@.socket cgd@.service

# Installs what a command prints.
install_output = text=$$($(1)) && printf '%s\n' "$$text" | install -Dm644 /dev/stdin "$(DESTDIR)$(2)"
UNIT_FOR_BINDIR = sed -e 's|/usr/local/bin/|$(BINDIR)/|'
# The template is the service with a device, a socket and a cache of its own.
UNIT_FOR_ONE_GPU := -e 's|^Description=.*|&, on GPU %i|' -e 's|cgd\.socket|cgd@%i.socket|' \
    -e 's|--grace|--device %i --grace|' -e 's|%C/cgd|&/%i|g' -e 's|^CacheDirectory=cgd|&/%i|'

.PHONY: install uninstall deb
install: all
	install -Dm755 -t "$(DESTDIR)$(BINDIR)" $(BUILD)/cgd $(BUILD)/cgctl
	install -Dm644 -t "$(DESTDIR)$(UNITDIR)" systemd/cgd.socket systemd/cgd@.socket
	install -Dm644 systemd/cgd.sysusers "$(DESTDIR)$(SYSUSERSDIR)/cgd.conf"
	@$(call install_output,$(UNIT_FOR_BINDIR) systemd/cgd.service,$(UNITDIR)/cgd.service)
	@$(call install_output,$(UNIT_FOR_BINDIR) $(UNIT_FOR_ONE_GPU) systemd/cgd.service,$(UNITDIR)/cgd@.service)
	@$(call install_output,$(BUILD)/cgd --help | awk -f systemd/man.awk - systemd/cgd.1.in | \
	    sed 's|@VERSION@|$(VERSION)|; s|@DOCDIR@|$(DOCDIR)|',$(MAN1DIR)/cgd.1)
	@$(call install_output,$(BUILD)/cgctl manual man,$(MAN1DIR)/cgctl.1)
	@$(call install_output,$(BUILD)/cgctl manual bash,$(BASH_COMPLETION))
	@$(call install_output,$(BUILD)/cgctl manual zsh,$(ZSH_COMPLETION))
	install -Dm644 LICENSE "$(DESTDIR)$(DOCDIR)/copyright"
	@cd docs && find . -type f ! -name '*.pyc' -exec install -Dm644 {} "$(abspath $(DESTDIR)$(DOCDIR))/{}" \;

uninstall:
	rm -f $(foreach file,$(BINDIR)/cgd $(BINDIR)/cgctl $(UNITS:%=$(UNITDIR)/%) $(SYSUSERSDIR)/cgd.conf $(MAN1DIR)/cgd.1 \
	    $(MAN1DIR)/cgctl.1 $(BASH_COMPLETION) $(ZSH_COMPLETION) $(DOCDIR)/copyright,"$(DESTDIR)$(file)")
	@cd docs && find . -type f -exec rm -f "$(abspath $(DESTDIR)$(DOCDIR))/{}" \;
	@test ! -d "$(DESTDIR)$(DOCDIR)" || find "$(DESTDIR)$(DOCDIR)" -type d -empty -delete

# dpkg-shlibdeps wants to run beside a debian/control.
PACKAGE := $(abspath $(BUILD))/package
PACKAGE_ROOT := $(PACKAGE)/debian/cgd
deb: all
	rm -rf $(PACKAGE)
	$(MAKE) -s install DESTDIR=$(PACKAGE_ROOT) PREFIX=/usr UNITDIR=/lib/systemd/system \
	    ZSH_COMPLETION=/usr/share/zsh/vendor-completions/_cgctl
	strip $(PACKAGE_ROOT)/usr/bin/*
	gzip -9n $(PACKAGE_ROOT)/usr/share/man/man1/*
	install -Dm755 -t $(PACKAGE_ROOT)/DEBIAN $(addprefix systemd/debian/,preinst postinst prerm postrm)
	touch $(PACKAGE)/debian/control
	depends=$$(cd $(PACKAGE) && dpkg-shlibdeps -O debian/cgd/usr/bin/*) && \
	sed -e "s/@DEPENDS@/$${depends#shlibs:Depends=}/" -e 's/@VERSION@/$(VERSION)/' \
	    -e "s/@ARCHITECTURE@/$$(dpkg --print-architecture)/" -e "s/@SIZE@/$$(du -sk $(PACKAGE_ROOT) | cut -f1)/" \
	    systemd/debian/control >$(PACKAGE_ROOT)/DEBIAN/control
	dpkg-deb --root-owner-group --build $(PACKAGE_ROOT) $(BUILD)
