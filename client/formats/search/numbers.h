// An array of a reply, as doubles.
#pragma once
#include "client/cli/client.h"

#include <stdint.h>

typedef struct cg_numbers {
    double *values; // from malloc, also after a failure
    size_t count;
} cg_numbers;

// `path` is as in cg_json_at. Fails unless there are `count` of them, or that is SIZE_MAX.
cg_status cg_numbers_read(const cg_reply *reply, const char *path, size_t count, cg_numbers *out, cg_error *err);
