# `make test-arm` builds for aarch64 and runs the C tests under QEMU, in $(BUILD)/arm. TEST_FLAGS passes Criterion's
# options. See docs/development.md for the tools that it needs.
ARM_ROOT ?= $(abspath $(BUILD))/arm/root
ARM_LIBRARIES := $(ARM_ROOT)/usr/lib/aarch64-linux-gnu

# The packages are unpacked and not installed, so the links to OpenBLAS that their scripts would make are made here.
$(ARM_ROOT)/usr/include:
	@mkdir -p $(dir $(ARM_ROOT))
	. /etc/os-release && mmdebstrap -q --variant=extract --arch=arm64 \
	    --include='$(filter-out libclang%,$(filter lib% zlib%,$(SYSTEM_PACKAGES)))' $$VERSION_CODENAME $(ARM_ROOT)
	find $(ARM_ROOT) -type l -lname '/*' -exec sh -c 'for link; do ln -sfn "$$0$$(readlink "$$link")" "$$link"; done' $(ARM_ROOT) {} +
	cd $(ARM_LIBRARIES) && ln -sf openblas-pthread/*.so.[0-9] .

ARM_MAKE = PKG_CONFIG_SYSROOT_DIR=$(ARM_ROOT) PKG_CONFIG_LIBDIR=$(ARM_LIBRARIES)/pkgconfig:$(ARM_ROOT)/usr/share/pkgconfig \
    $(MAKE) BUILD=$(BUILD)/arm CC=aarch64-linux-gnu-gcc CFLAGS=-O2 \
    CPPFLAGS='-isystem $(ARM_ROOT)/usr/include/aarch64-linux-gnu -isystem $(ARM_ROOT)/usr/include' \
    LDFLAGS='--sysroot=$(ARM_ROOT) -L$(ARM_LIBRARIES) -Wl,-rpath-link,$(ARM_LIBRARIES):$(ARM_ROOT)/lib/aarch64-linux-gnu'

# QEMU itself does not fit under the limits of the one, and the other expects llvmpipe to be slower than the CPU's engine.
ARM_LEFT_OUT := ulimit/*|batch_engine/auto_measures_before_it_chooses

# The unit tests come first and leave the shaders in Mesa's cache: no other test would wait that long for a reply.
.PHONY: test-arm
test-arm: | $(ARM_ROOT)/usr/include
	$(ARM_MAKE) all $(TEST_FOLDERS:%=$(BUILD)/arm/%/all)
	@echo 'Left out, since they depend on real memory limits and real speeds: $(ARM_LEFT_OUT)'
	@passed=true; \
	for program in $(TEST_FOLDERS:%=$(BUILD)/arm/%/all); do \
	    echo $$program; \
	    tests/as_arm.sh $(ARM_ROOT) $$program --filter '!($(ARM_LEFT_OUT))' $(TEST_FLAGS) || passed=false; \
	done; \
	$$passed
