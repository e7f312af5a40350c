# `make test-arm` builds for aarch64 and runs the C tests under QEMU, in $(BUILD)/arm. TEST_FLAGS passes Criterion's
# options. On Debian, its tools come with: make setup SYSTEM_PACKAGES='gcc-aarch64-linux-gnu mmdebstrap qemu-user'
ARM_ROOT ?= $(abspath $(BUILD))/arm/root
ARM_LIBRARIES := $(ARM_ROOT)/usr/lib/aarch64-linux-gnu

$(ARM_ROOT)/usr/include:
	@mkdir -p $(dir $(ARM_ROOT))
	. /etc/os-release && mmdebstrap -q --variant=extract --arch=arm64 \
	    --include='$(filter-out libclang%,$(filter lib% zlib%,$(SYSTEM_PACKAGES)))' $$VERSION_CODENAME $(ARM_ROOT)
	find $(ARM_ROOT) -type l -lname '/*' -exec sh -c 'for link; do ln -sfn "$$0$$(readlink "$$link")" "$$link"; done' $(ARM_ROOT) {} +

ARM_MAKE = PKG_CONFIG_SYSROOT_DIR=$(ARM_ROOT) PKG_CONFIG_LIBDIR=$(ARM_LIBRARIES)/pkgconfig:$(ARM_ROOT)/usr/share/pkgconfig \
    $(MAKE) BUILD=$(BUILD)/arm CC=aarch64-linux-gnu-gcc CFLAGS=-O2 \
    CPPFLAGS='-isystem $(ARM_ROOT)/usr/include/aarch64-linux-gnu -isystem $(ARM_ROOT)/usr/include' \
    LDFLAGS='--sysroot=$(ARM_ROOT) -L$(ARM_LIBRARIES) -Wl,-rpath-link,$(ARM_LIBRARIES):$(ARM_ROOT)/lib/aarch64-linux-gnu'

.PHONY: test-arm
test-arm: | $(ARM_ROOT)/usr/include
	$(ARM_MAKE) all $(TEST_FOLDERS:%=$(BUILD)/arm/%/all)
	for folder in $(TEST_FOLDERS); do \
	    QEMU_LD_PREFIX=$(ARM_ROOT) tests/as_arm.sh $(BUILD)/arm/$$folder/all $(TEST_FLAGS) || exit; \
	done
