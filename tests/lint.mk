# `make -j lint` runs every linter, and `make format` rewrites what the formatters would refuse.
# LINT_FILES='client/*.c' narrows the C linters. A file that has passed is checked again when it or a header changes.
project_files = $(sort $(shell find client daemon docs proto shaders systemd tests -name '$(1)' 2>/dev/null))
LINT_FILES ?= $(call project_files,*.[ch])
C_FILES := $(wildcard $(LINT_FILES))
C_HEADERS := $(call project_files,*.h)
PYTHON_FILES := $(call project_files,*.py)
TIDY_STAMPS := $(patsubst %,$(BUILD)/tidy/%.passed,$(filter %.c,$(filter-out $(FOREIGN),$(C_FILES))))

.PHONY: lint lint-format lint-tidy lint-python lint-shell format
lint: lint-format lint-shaders lint-shell lint-python lint-tidy

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-tidy: $(TIDY_STAMPS)

$(BUILD)/tidy/%_avx2.c.passed: ISA := $(AVX2)
$(BUILD)/tidy/%_avx512.c.passed: ISA := $(AVX512)
$(BUILD)/tidy/%.passed: % .clang-tidy $(C_HEADERS)
	@mkdir -p $(@D)
	$(call quietly,tidy,$<) clang-tidy --quiet $< -- -std=c17 -fno-caret-diagnostics $(PROJECT_CPPFLAGS) $(CPPFLAGS) $(ISA)
	@touch $@

lint-shell:
	shellcheck .ci/run systemd/debian/p* $(call project_files,*.sh)

lint-python: $(VENV)/lint.installed
	$(VENV)/bin/ruff check --quiet $(PYTHON_FILES)
	$(VENV)/bin/ruff format --quiet --diff $(PYTHON_FILES)
	$(VENV)/bin/mypy $(foreach file,$(PYTHON_FILES),$(if $(filter test_% conftest.py,$(notdir $(file))),,$(file)))

format: $(VENV)/lint.installed
	@clang-format -i $(C_FILES)
	@$(VENV)/bin/ruff format --quiet $(PYTHON_FILES)
