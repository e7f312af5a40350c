// Gzipped files.
#pragma once
#include "proto/bytes.h"

#include <stdbool.h>

bool cg_is_gzip(const void *data, size_t size);

// Appends the content of every member to `out`, which the caller frees even on failure. Fails with CG_ERR_LIMIT
// once it would pass out->limit, with CG_ERR_INPUT if the data is damaged or cut short, or with CG_ERR_MEMORY.
cg_status cg_gunzip(const void *data, size_t size, cg_bytes *out, cg_error *err);
