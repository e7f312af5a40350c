# Tests are found by name: tests/unit/test_*.c and tests/end_to_end/test_*.c. Every other .c file in those folders
# and in tests/support/ is a helper that any test may use.
#
#   make test                                     everything, linked into one program per folder
#   make test TEST_FLAGS='--filter "json/*"'      the same programs, with Criterion's options
#   make build/tests/unit/test_x                  one file alone; run build/tests/unit/test_x [--filter 'suite/name']
#   make test-sanitized                           everything under ASan and UBSan, built in build/sanitized
#   make test-threads                             the server's tests under TSan, built in build/threads
#   make test-released                            each release's clients and examples; see released/run.sh
#   make test-install                             installing and packaging, in a temporary folder
#
# Since a folder is one program, a suite and test name pair is unique in it and a file's helpers are static.
# Tests that need the public data find it through CGD_TEST_DATA and are skipped without it.
TEST_FOLDERS := tests/unit tests/end_to_end
TEST_SOURCES := $(wildcard $(TEST_FOLDERS:=/test_*.c))
TEST_HELPERS := $(filter-out $(TEST_SOURCES),$(wildcard $(TEST_FOLDERS:=/*.c) tests/support/*.c))
TEST_ARCHIVES := $(BUILD)/libtests.a $(BUILD)/libcgd.a $(BUILD)/libcgctl.a
TEST_LIBS = $(shell pkg-config --libs criterion) $(DAEMON_LIBS) $(CLIENT_LIBS)
TEST_FILE_PROGRAMS := $(TEST_SOURCES:%.c=$(BUILD)/%)
TEST_FOLDER_PROGRAMS := $(TEST_FOLDERS:%=$(BUILD)/%/all)

# Tests convert freely between number types.
$(call objects,$(TEST_SOURCES)): WARNINGS := -Wall -Wextra -Werror
$(BUILD)/obj/tests/support/files.o: PROJECT_CPPFLAGS += -DSOURCE_FOLDER='"$(CURDIR)"' -DBUILD_FOLDER='"$(abspath $(BUILD))"'

$(BUILD)/libtests.a: $(call objects,$(TEST_HELPERS))

$(TEST_FILE_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o
$(BUILD)/tests/unit/all: $(call objects,$(filter tests/unit/%,$(TEST_SOURCES)))
$(BUILD)/tests/end_to_end/all: $(call objects,$(filter tests/end_to_end/%,$(TEST_SOURCES)))
$(filter $(BUILD)/tests/end_to_end/%,$(TEST_FILE_PROGRAMS) $(TEST_FOLDER_PROGRAMS)): | $(BUILD)/cgd $(BUILD)/cgctl
$(TEST_FILE_PROGRAMS) $(TEST_FOLDER_PROGRAMS): $(TEST_ARCHIVES)
	@mkdir -p $(@D)
	$(call quietly,link,$@) $(LINK) $(filter %.o,$^) $(TEST_ARCHIVES) $(TEST_LIBS) -o $@

# Criterion does not fail a test whose process leaks, and a daemon's report would be lost with its log. So every
# sanitizer report goes to a file, and any such file fails the run.
REPORTS := $(abspath $(BUILD))/sanitizer-reports
ifneq ($(SANITIZE),)
test: export ASAN_OPTIONS := log_path=$(REPORTS)/report
test: export UBSAN_OPTIONS := log_path=$(REPORTS)/report:print_stacktrace=1
test: export LSAN_OPTIONS := suppressions=$(CURDIR)/tests/support/leaks.supp:print_suppressions=0
endif

ifneq ($(findstring address,$(SANITIZE)),)
$(BUILD)/cgd $(TEST_FILE_PROGRAMS) $(TEST_FOLDER_PROGRAMS): $(call objects,tests/sanitizer/keep_loaded.c)
endif

.PHONY: test test-sanitized test-threads test-install
test: $(TEST_FOLDER_PROGRAMS)
	@rm -rf $(REPORTS) && mkdir $(REPORTS)
	@passed=true; \
	for program in $(TEST_FOLDER_PROGRAMS); do echo $$program; $$program $(TEST_FLAGS) || passed=false; done; \
	for report in $(REPORTS)/*; do if [ -e $$report ]; then cat $$report; passed=false; fi; done; \
	$$passed

test-sanitized:
	$(MAKE) test BUILD=$(BUILD)/sanitized SANITIZE=address,undefined CFLAGS='-O1 -g1'

# Criterion does not start under TSan, so ordinary tests drive an instrumented daemon: those that do without Mesa.
THREAD_TESTS := @(jobs|protocol)/*|limits/@(queued|jobs|unread|run)_*|service/@(status|a_group|metrics)_*|faults/a_@(batch|temporary)_*|stalls/a_@(blocked|half|job)_*
test-threads:
	$(MAKE) all BUILD=$(BUILD)/threads SANITIZE=thread CFLAGS='-O1 -g1'
	CGD_TEST_PROGRAMS=$(abspath $(BUILD))/threads TSAN_OPTIONS=log_path=$(REPORTS)/report \
	    $(MAKE) test TEST_FOLDERS=tests/end_to_end TEST_FLAGS='--filter "@($(THREAD_TESTS))"'

test-install: all
	tests/install.sh $(BUILD)
