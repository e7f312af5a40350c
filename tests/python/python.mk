# `make test-python` tests the Python client and the examples against this build; PYTEST_FLAGS='-k name' picks some.
.PHONY: test-python
test-python: all $(VENV)/python.installed
	PATH="$(or $(CGD_TEST_PROGRAMS),$(abspath $(BUILD))):$$PATH" PYTHONPATH="$(CURDIR)/client/python/src" \
	    $(VENV)/bin/python -m pytest -q -p no:cacheprovider tests/python $(PYTEST_FLAGS)
