# `make` builds build/cgd and build/cgctl. BUILD names another output folder; SANITIZE=address,undefined or
# SANITIZE=thread instruments the build.
BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion -Werror

DAEMON_PACKAGES := libuv egl glew libcjson zlib libxxhash
CLIENT_PACKAGES := libcjson zlib

sources = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# A file named *_avx2.c or *_avx512.c is built for that instruction set, on x86-64 only, and chosen at run time.
ifeq ($(filter x86_64%,$(shell $(CC) -dumpmachine)),)
FOREIGN := %_avx2.c %_avx512.c
endif
$(BUILD)/obj/%_avx2.o: ISA := -mavx2 -mfma
$(BUILD)/obj/%_avx512.o: ISA := -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma

PROTO_SOURCES := $(call sources,proto)
DAEMON_SOURCES := $(filter-out daemon/main.c $(FOREIGN),$(call sources,daemon))
CLIENT_SOURCES := $(filter-out client/main.c,$(call sources,client)) daemon/base/error.c

PROJECT_CPPFLAGS = -D_GNU_SOURCE -I. -Idaemon \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(DAEMON_PACKAGES) $(CLIENT_PACKAGES) 2>/dev/null))
INSTRUMENT := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
COMPILE = $(CC) -std=c17 -pthread -fno-math-errno $(PROJECT_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) $(ISA) $(INSTRUMENT)
LINK = $(CC) -pthread $(CFLAGS) $(INSTRUMENT) $(LDFLAGS) -Wl,--as-needed
DAEMON_LIBS = $(shell pkg-config --libs $(DAEMON_PACKAGES)) -lm
CLIENT_LIBS = $(shell pkg-config --libs $(CLIENT_PACKAGES)) -lm

.PHONY: all clean
all: $(BUILD)/cgd $(BUILD)/cgctl

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS) -MMD -MP -c $< -o $@

$(BUILD)/libcgd.a: $(call objects,$(DAEMON_SOURCES) $(PROTO_SOURCES))
$(BUILD)/libcgctl.a: $(call objects,$(CLIENT_SOURCES) $(PROTO_SOURCES))
$(BUILD)/%.a:
	@rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/cgd: $(BUILD)/obj/daemon/main.o $(BUILD)/libcgd.a
	$(LINK) $^ $(DAEMON_LIBS) -o $@

$(BUILD)/cgctl: $(BUILD)/obj/client/main.o $(BUILD)/libcgctl.a
	$(LINK) $^ $(CLIENT_LIBS) -o $@

clean:
	rm -rf $(BUILD)

-include $(wildcard shaders/*.mk tests/*.mk tests/*/*.mk systemd/*.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
