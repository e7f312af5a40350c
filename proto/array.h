// Reads the arrays and files of a parsed message. Every failure names `field`, and the element where there is one.
#pragma once
#include "proto/dtype.h"
#include "proto/frame.h"

#include <stdint.h>

// An array whose form and bounds have been checked. It borrows from the message.
typedef struct cg_array {
    cg_shape shape;
    size_t count;
    const cJSON *list; // a JSON list, nested if rank > 1; or NULL, and then:
    const char *data;  // its bytes in the payload, which may be unaligned
    size_t offset_bytes;
    cg_dtype dtype;
} cg_array;

// Takes a list, nested lists of equal lengths, or a reference to the payload. Allocates nothing. For a reference that
// names a `memory`, the caller gives that as the payload.
cg_status cg_array_open(const cJSON *json, cg_payload payload, const char *field, cg_array *out, cg_error *err);

// The elements where they lie, if they have this type and are aligned for it; otherwise NULL.
const void *cg_array_in_place(const cg_array *array, cg_dtype dtype);

// Convert into out[array->count]. As a double, null is NaN; as an integer, only a whole number that fits will do.
cg_status cg_array_to_doubles(const cg_array *array, const char *field, double *out, cg_error *err);
cg_status cg_array_to_ints(const cg_array *array, const char *field, int32_t *out, cg_error *err);

// A file's content, borrowed from the message and not NUL-terminated.
typedef struct cg_file {
    const char *data;
    size_t size;
} cg_file;

// Takes a string, or a u8 reference that has been opened as `array`.
cg_status cg_file_open(const cJSON *json, const cg_array *array, const char *field, cg_file *out, cg_error *err);
