// Which device is meant by --device and by CUDA_VISIBLE_DEVICES, which EGL itself ignores.
#pragma once
#include <stdbool.h>

// The place in the variable's list of NVIDIA's card number `index`, or -1 if it is hidden. Entries are numbers or the
// starts of UUIDs, and as in CUDA the list ends at one that is neither. A NULL list hides nothing.
int cg_visible_place(const char *list, int index, const char *uuid);

// `wanted` is an index of EGL's, a UUID or its start, or part of a name.
bool cg_is_wanted(const char *wanted, int index, const char *uuid, const char *name);
