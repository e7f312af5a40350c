# `make fuzz` builds each tests/fuzz/fuzz_NAME.c with libFuzzer, ASan and UBSan, in $(BUILD)/fuzz, and runs them side by
# side for FUZZ_SECONDS. FUZZ=NAME picks some, and FUZZ_FLAGS passes libFuzzer's options.
FUZZ ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZ_PROGRAMS := $(FUZZ:%=$(BUILD)/fuzz_%)

.PHONY: fuzz fuzz-programs
fuzz:
	@$(MAKE) --no-print-directory fuzz-programs BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' CFLAGS='-O1 -g1' WARNINGS=-w \
	    SANITIZE=address,undefined,fuzzer-no-link
	@FUZZ_FLAGS='$(FUZZ_FLAGS)' tests/fuzz/run.sh $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ)

fuzz-programs: $(FUZZ_PROGRAMS)

SEED_FOLDER := -DSEED_FOLDER='"$(CURDIR)/tests/fuzz/seeds"'
$(BUILD)/obj/tests/fuzz/fuzz_request.o $(BUILD)/tidy/tests/fuzz/fuzz_request.c.passed: PROJECT_CPPFLAGS += $(SEED_FOLDER)

$(FUZZ_PROGRAMS): $(BUILD)/%: $(call objects,tests/fuzz/%.c tests/fuzz/rig.c tests/fuzz/mutate.c) $(BUILD)/libcgd.a
	$(call quietly,link,$@) $(LINK) -fsanitize=fuzzer $^ $(DAEMON_LIBS) -o $@
