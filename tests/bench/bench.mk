# `make bench` runs every bench_*.c and bench_*.py in this folder, one after another; BENCH=name picks bench_name.
# Other files here are their helpers: harness.h, harness.py, and in peer/ the program that drives EPANET for workloads.py.
#
# A benchmark needs nothing from make. It finds cgd, cgctl and epanet_peer on PATH, the public data through CGD_TEST_DATA and EPANET
# through EPANET_LIBRARY, says what it skips for want of them, and writes its plots to CGD_BENCH_OUT.
BENCH ?= *
BENCH_SOURCES := $(wildcard tests/bench/bench_*.c)
BENCH_ARCHIVES := $(BUILD)/libbench.a $(BUILD)/libcgd.a $(BUILD)/libcgctl.a
BENCH_PROGRAMS := $(BENCH_SOURCES:%.c=$(BUILD)/%)
CHOSEN_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/bench_$(BENCH).c))
CHOSEN_SCRIPTS := $(wildcard tests/bench/bench_$(BENCH).py)
CGD_BENCH_OUT ?= $(BUILD)/bench
EPANET_LIBRARY ?= $$(realpath $(VENV)/lib/python3*/site-packages/owa_epanet.libs/libepanet2*.so)

$(BUILD)/libbench.a: $(call objects,$(filter-out $(BENCH_SOURCES),$(wildcard tests/bench/*.c)) tests/support/small_networks.c)

$(BENCH_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(BENCH_ARCHIVES)
	@mkdir -p $(@D)
	$(call quietly,link,$@) $(LINK) $^ $(DAEMON_LIBS) $(CLIENT_LIBS) -ldl -o $@

$(BUILD)/epanet_peer: $(call objects,$(wildcard tests/bench/peer/*.c)) $(BENCH_ARCHIVES)
	$(call quietly,link,$@) $(LINK) $^ $(DAEMON_LIBS) $(CLIENT_LIBS) -ldl -o $@

.PHONY: bench bench-programs
bench-programs: $(BENCH_PROGRAMS) $(BUILD)/epanet_peer

bench: all $(BUILD)/epanet_peer $(CHOSEN_PROGRAMS) $(VENV)/bench.installed
	$(if $(CHOSEN_PROGRAMS)$(CHOSEN_SCRIPTS),,$(error There is no tests/bench/bench_$(BENCH).c or .py))
	@mkdir -p $(CGD_BENCH_OUT)
	@export PATH="$(abspath $(BUILD)):$$PATH" EPANET_LIBRARY="$(EPANET_LIBRARY)" CGD_BENCH_OUT="$(CGD_BENCH_OUT)" \
	    PYTHONPATH=client/python/src; \
	failed=; \
	for command in $(CHOSEN_PROGRAMS) $(patsubst %,"$(VENV)/bin/python %",$(CHOSEN_SCRIPTS)); do \
	    printf '\n== %s\n' "$${command##*/}"; \
	    $$command || failed="$$failed $${command##*/}"; \
	done; \
	test -z "$$failed" || { echo "Failed:$$failed"; exit 1; }
