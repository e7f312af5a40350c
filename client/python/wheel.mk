# make wheel       build/wheel/cgd-VERSION-py3-none-manylinux_2_28_x86_64.whl, with the engine and its libraries in it
# make test-wheel  installs it and runs the tests of a first user; see tests/wheel.sh
#
# The compiler and the libraries are conda-forge's, which are built for an old glibc; CONDA names the tool that fetches
# them. The system gives what conda-forge lacks: cJSON, libsystemd's headers, and a SuiteSparse without GCC's run-time
# libraries.
CONDA ?= micromamba
WHEEL := $(abspath $(BUILD))/wheel
TOOLCHAIN := $(WHEEL)/toolchain
WHEEL_PLATFORM := manylinux_2_28_x86_64
# Later builds of lerc, which libtiff loads, need a newer libstdc++ than such a system has.
CONDA_PACKAGES := gcc_linux-64=13 sysroot_linux-64=2.28 patchelf libuv zlib xxhash libsystemd0 \
    glew libegl-devel libgl-devel libopengl-devel libpng libjpeg-turbo giflib=5 libtiff lerc=4.0.0=h27087fc_0 libsqlite \
    libzip libexif
SYSTEM_LIBRARIES := cjson amd ldl klu btf colamd suitesparseconfig

# The override keeps out builds that need a recent processor.
$(TOOLCHAIN)/installed: client/python/wheel.mk
	rm -rf $(TOOLCHAIN)
	CONDA_OVERRIDE_ARCHSPEC=x86_64 $(CONDA) create -qy -p $(TOOLCHAIN) --override-channels -c conda-forge $(CONDA_PACKAGES)
	ln -s libsystemd.so.0 $(TOOLCHAIN)/lib/libsystemd.so
	$(foreach name,$(SYSTEM_LIBRARIES),cp -P $$(realpath -s $$($(CC) -print-file-name=lib$(name).so))* $(TOOLCHAIN)/lib &&) true
	@touch $@

.PHONY: wheel test-wheel
wheel: $(TOOLCHAIN)/installed $(VENV)/wheel.installed
	PKG_CONFIG_PATH=$(TOOLCHAIN)/lib/pkgconfig:$(TOOLCHAIN)/share/pkgconfig \
	    $(MAKE) all BUILD=$(TOOLCHAIN)/build DIRECT=ldl CC=$(TOOLCHAIN)/bin/x86_64-conda-linux-gnu-gcc CFLAGS=-O2 \
	    CPPFLAGS='-isystem $(TOOLCHAIN)/include -idirafter /usr/include' \
	    LDFLAGS='-L$(TOOLCHAIN)/lib -Wl,-rpath,$(TOOLCHAIN)/lib'
	rm -rf $(WHEEL)/engine $(WHEEL)/*.whl
	$(VENV)/bin/python client/python/engine/bundle_libraries.py $(TOOLCHAIN) $(WHEEL)/engine \
	    $(TOOLCHAIN)/build/cgd $(TOOLCHAIN)/build/cgctl
	$(VENV)/bin/python client/python/engine/engine_wheel.py $(WHEEL)/engine $(WHEEL_PLATFORM) $(WHEEL)

test-wheel: wheel $(VENV)/python.installed
	tests/wheel.sh $(WHEEL)/*.whl $(VENV)
