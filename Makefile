# make          build/cgd and build/cgctl
# make setup    install the Debian or Ubuntu packages that every other target needs
# make demo     solve the example town
# make test     see tests/tests.mk
# make install  see systemd/install.mk
# make wheel    see client/python/wheel.mk
# make lint     see tests/lint.mk
# make fuzz     see tests/fuzz/fuzz.mk
# make bench    see tests/bench/bench.mk
#
# BUILD names another output folder; SANITIZE=address,undefined or SANITIZE=thread instruments the build.
SYSTEM_PACKAGES := gcc libc6-dev pkg-config \
    libuv1-dev libcjson-dev zlib1g-dev libxxhash-dev libsystemd-dev \
    libsuitesparse-dev libopenblas0-pthread \
    libpng-dev libjpeg-dev libgif-dev libtiff-dev libexif-dev libzip-dev libsqlite3-dev \
    libegl-dev libglew-dev libegl-mesa0 libgl1-mesa-dri \
    libcriterion-dev libopenjp2-tools socat jq perl git systemd dpkg-dev \
    clang clang-format clang-tidy glslang-tools shellcheck python3-venv
# The fuzzers' runtime, which on Ubuntu 22.04 comes with clang itself.
SYSTEM_PACKAGES += $(if $(shell grep -s jammy /etc/os-release),,libclang-rt-dev)

ifneq ($(filter setup,$(MAKECMDGOALS)),)
# The rest of this file asks the compiler and pkg-config, so the other goals go to a second make, once those are there.
LATER_GOALS := $(filter-out setup,$(MAKECMDGOALS))
APT_GET = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300
is_installed = $(filter installed,$(shell dpkg-query -W -f '$${db:Status-Status} ' $(1) 2>/dev/null))
MISSING_PACKAGES := $(strip $(foreach package,$(SYSTEM_PACKAGES),$(if $(call is_installed,$(package)),,$(package))))

.PHONY: setup later-goals $(LATER_GOALS)
setup:
ifneq ($(MISSING_PACKAGES),)
	@command -v apt-get >/dev/null || { echo "No apt-get here. Install the equivalents of: $(SYSTEM_PACKAGES)"; exit 1; }
	-$(APT_GET) update
	$(APT_GET) install -y --no-install-recommends $(MISSING_PACKAGES)
endif
	@echo "Every package is installed."

$(LATER_GOALS): later-goals
	@:
later-goals: setup
	@$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) $(LATER_GOALS)
else

BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion -Werror

DAEMON_PACKAGES := libuv egl glew libcjson zlib libxxhash libsystemd libzip
CLIENT_PACKAGES := libcjson zlib libxxhash libpng libjpeg libtiff-4 libexif libzip sqlite3

# A recipe line that starts with this is shown in short, unless V=1.
quietly = $(if $(V),,$(if $(findstring s,$(firstword -$(MAKEFLAGS))),@,@printf '  %-5s %s\n' $(1) $(2);))
sources = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# A file named *_avx2.c or *_avx512.c is built for that instruction set, on x86-64 only, and chosen at run time.
ifeq ($(filter x86_64%,$(shell $(CC) -dumpmachine)),)
FOREIGN := %_avx2.c %_avx512.c
endif
AVX2 := -mavx2 -mfma
AVX512 := -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma
$(BUILD)/obj/%_avx2.o: ISA := $(AVX2)
$(BUILD)/obj/%_avx512.o: ISA := $(AVX512)
# The hydraulic engine is written as products and sums, which ISO C would otherwise round one by one.
$(foreach part,model/plan% model/network% simulation/%,$(BUILD)/obj/daemon/water/$(part).o): CONTRACT := -ffp-contract=fast
# The fluid's laws are plain loops, marked for the compiler to run in vector lanes.
$(BUILD)/obj/daemon/fluid/%.o: CONTRACT := -ffp-contract=fast -fno-trapping-math -fopenmp-simd
# So are the lanes of an ensemble, which round alike on every processor.
$(BUILD)/obj/daemon/water/ensemble/operations_%.o: CONTRACT := -fno-trapping-math -fopenmp-simd

# DIRECT=ldl factorises matrices with LDL in place of CHOLMOD, parts of which are under the GPL.
DIRECT ?= cholmod
UNUSED_DIRECT := $(filter-out %_$(DIRECT).c,$(addprefix daemon/linalg/direct/cholesky_,cholmod.c ldl.c))

PROTO_SOURCES := $(call sources,proto)
DAEMON_SOURCES := $(filter-out daemon/main.c $(FOREIGN) $(UNUSED_DIRECT),$(call sources,daemon))
CLIENT_SOURCES := $(filter-out client/main.c,$(call sources,client)) daemon/base/error.c daemon/water/model/field_kinds.c daemon/water/model/generate.c daemon/water/model/units.c daemon/water/scenario/properties.c

PROJECT_CPPFLAGS := -D_GNU_SOURCE -I. -Idaemon \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(DAEMON_PACKAGES) $(CLIENT_PACKAGES) 2>/dev/null))
INSTRUMENT := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
COMPILE = $(CC) -std=c17 -pthread -fno-math-errno $(PROJECT_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) $(ISA) $(CONTRACT) $(INSTRUMENT)
LINK = $(CC) -pthread $(CFLAGS) $(INSTRUMENT) $(LDFLAGS) -Wl,--as-needed
DAEMON_LIBS = $(shell pkg-config --libs $(DAEMON_PACKAGES)) $(if $(filter ldl,$(DIRECT)),-lldl -lamd) -lklu -lm
CLIENT_LIBS = $(shell pkg-config --libs $(CLIENT_PACKAGES)) -lgif -lm

.PHONY: all demo clean
.DELETE_ON_ERROR:
all: $(BUILD)/cgd $(BUILD)/cgctl

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(call quietly,cc,$<) $(COMPILE) $(WARNINGS) -MMD -MP -c $< -o $@

$(BUILD)/libcgd.a: $(call objects,$(DAEMON_SOURCES) $(PROTO_SOURCES))
$(BUILD)/libcgctl.a: $(call objects,$(CLIENT_SOURCES) $(PROTO_SOURCES))
$(BUILD)/%.a:
	@rm -f $@
	@$(AR) qcs $@ $^

# The whole archive, so that a name defined twice is an error.
$(BUILD)/cgd: $(BUILD)/obj/daemon/main.o $(BUILD)/libcgd.a
	$(call quietly,link,$@) $(LINK) -Wl,--whole-archive $^ -Wl,--no-whole-archive $(DAEMON_LIBS) -o $@

$(BUILD)/cgctl: $(BUILD)/obj/client/main.o $(BUILD)/libcgctl.a
	$(call quietly,link,$@) $(LINK) $^ $(CLIENT_LIBS) -o $@

demo: all
	$(BUILD)/cgctl submit docs/examples/town.inp

# Python tools and peers: $(VENV)/NAME.installed stands for the packages in tests/NAME-requirements.txt.
VENV ?= $(BUILD)/venv
$(VENV)/bin/pip:
	python3 -m venv $(VENV)
$(VENV)/%.installed: tests/%-requirements.txt | $(VENV)/bin/pip
	flock $(VENV) $(VENV)/bin/pip install -q --disable-pip-version-check -r $<
	@touch $@

clean:
	rm -rf $(BUILD)

-include $(wildcard client/*/*.mk shaders/*.mk tests/*.mk tests/*/*.mk systemd/*.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
endif
