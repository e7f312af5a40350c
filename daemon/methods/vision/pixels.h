// Images in a request.
#pragma once
#include "rpc/call.h"

enum { CG_PIXELS_MAX_SIDE = 65535, CG_PIXELS_MAX_COUNT = 1 << 28 };

// Refuses a frame without pixels, or past the limits above.
cg_status cg_pixels_check_size(const cg_params *params, const char *name, size_t width, size_t height, cg_error *err);

// The first of `count` values that `scan` refuses, or `count`. The call's threads share the work: each `scan` gives the
// first that it refuses from `first` on, or `end`.
typedef size_t (*cg_pixels_scan)(const void *context, size_t first, size_t end);
size_t cg_pixels_find(const cg_call *call, size_t count, cg_pixels_scan scan, const void *context);

// The array as unsigned samples: uint8_t at 8 bits, otherwise uint16_t. In place where it has that type. Fails if a
// value is not a whole number that fits in `bits`.
cg_status cg_pixels_read(const cg_params *params, const char *name, const cg_array *array, int bits, const void **out,
                         cg_error *err);
