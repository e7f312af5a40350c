// Opens a socket to a daemon. Each function returns a blocking descriptor, or -1.
#pragma once
#include "base/error.h"

#include <stdbool.h>

// Whether an address is HOST:PORT rather than a path. A path with a colon in it needs a slash too.
bool cg_is_tcp_address(const char *address);

int cg_dial(const char *address, cg_error *err);
int cg_dial_unix(const char *path); // the reason for a failure is in errno
