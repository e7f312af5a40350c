# make reference       writes proto/schema/ and docs/params.md from the descriptions in proto/methods/, and
#                      Python's quantities of scenario fields from their table
# make test-reference  fails if those files are stale; `make test` includes it
# make test-schemas    runs the end-to-end and Python tests against a daemon that records its traffic, and then checks
#                      each request that it served, and each reply and chunk, against the schemas

# A row of a description leaves out what does not apply to it.
$(BUILD)/obj/proto/methods/%.o $(BUILD)/obj/docs/generator/%.o: WARNINGS += -Wno-missing-field-initializers

QUANTITIES := client/python/src/cgd/scenario_quantities.py
GENERATOR := $(BUILD)/write_reference
$(GENERATOR): $(call objects,$(call sources,docs/generator)) $(BUILD)/libcgd.a
	$(call quietly,link,$@) $(LINK) $^ $(DAEMON_LIBS) -o $@

.PHONY: reference test-reference test-schemas
reference: $(GENERATOR)
	@rm -f proto/schema/*.json
	@$(GENERATOR) proto/schema docs/params.md $(QUANTITIES)

test: test-reference
test-reference: $(GENERATOR)
	@rm -rf $(BUILD)/reference && mkdir -p $(BUILD)/reference/schema
	@$(GENERATOR) $(BUILD)/reference/schema $(BUILD)/reference/params.md $(BUILD)/reference/quantities.py
	@diff -ru proto/schema $(BUILD)/reference/schema && diff -u docs/params.md $(BUILD)/reference/params.md && \
	    diff -u $(QUANTITIES) $(BUILD)/reference/quantities.py || \
	    { echo 'Generated files are stale: run `make reference`.'; exit 1; }

RECORDING := $(abspath $(BUILD))/recording
$(BUILD)/obj/tests/schemas/record.o $(BUILD)/tidy/tests/schemas/record.c.passed: \
    PROJECT_CPPFLAGS += -DTRAFFIC_FOLDER='"$(RECORDING)/traffic"'
$(RECORDING)/cgd: $(call objects,daemon/main.c tests/schemas/record.c) $(BUILD)/libcgd.a
	@mkdir -p $(@D)
	$(call quietly,link,$@) $(LINK) -Wl,--wrap=cg_request_serve,--wrap=cg_request_authenticate $^ $(DAEMON_LIBS) -o $@
$(RECORDING)/cgctl: $(BUILD)/cgctl
	@mkdir -p $(@D) && cp $< $@

.PHONY: start-recording check-recording
start-recording: $(RECORDING)/cgd $(RECORDING)/cgctl
	@rm -rf $(RECORDING)/traffic && mkdir $(RECORDING)/traffic

check-recording: $(VENV)/python.installed
	$(VENV)/bin/python tests/schemas/check_traffic.py proto/schema $(RECORDING)/traffic

test-schemas: start-recording
	CGD_TEST_PROGRAMS=$(RECORDING) $(MAKE) test test-python TEST_FOLDERS=tests/end_to_end
	$(MAKE) check-recording
