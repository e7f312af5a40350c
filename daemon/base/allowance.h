// How much of the machine this process may use: its affinity, and the limits of its control group and those above it,
// which is how systemd, Slurm and containers set them. `root` is "" for the real /proc and /sys.
#pragma once
#include <stddef.h>

int cg_allowed_cores(const char *root);
size_t cg_allowed_memory_bytes(const char *root); // never more than cg_allowed_mapping_bytes

// What `ulimit -v` and `ulimit -d` leave for the process to map beyond what it has, or SIZE_MAX without them. Unlike a
// control group they count what is only reserved, such as the stacks of threads.
size_t cg_allowed_mapping_bytes(void);
