# `make soak` drives a daemon of its own with many clients; see soak.py. SOAK_FLAGS='--jobs 5000' makes it short.
.PHONY: soak
soak: all
	PATH="$(abspath $(BUILD)):$$PATH" python3 tests/soak/soak.py --network docs/examples/town.inp $(SOAK_FLAGS)
