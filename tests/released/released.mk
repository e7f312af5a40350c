# `make test-released` checks that programs written against each release work with this build; see run.sh.
.PHONY: test-released
test-released: all $(VENV)/python.installed
	+tests/released/run.sh "$(abspath $(BUILD))" "$(abspath $(VENV))/bin/python" $(PYTEST_FLAGS)
