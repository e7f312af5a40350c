// A device's measured speeds, kept in a small text file so that later starts choose alike and need not measure.
#pragma once
#include "gpu/payoff.h"

#include <stddef.h>

// The file for a device and driver that `identity` tells from all others: in $CACHE_DIRECTORY, which systemd sets, or
// else in the folder cgd of $XDG_CACHE_HOME or ~/.cache. False if there is no such place.
bool cg_speed_file_path(const char *identity, char *path, size_t size);

bool cg_speed_file_read(const char *path, cg_speeds *out);           // false unless it is whole and sound
void cg_speed_file_write(const char *path, const cg_speeds *speeds); // if it cannot, the next start measures again
