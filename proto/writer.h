// Writes one message, front to back: its line of JSON and its binary payload. A zeroed cg_writer is ready for use.
// `key` names the value inside an object, and is NULL inside a list or at the top. Failure is sticky: write
// everything, then ask cg_writer_status.
#pragma once
#include "proto/bytes.h"
#include "proto/dtype.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct cg_writer {
    cg_bytes text, payload;
    bool binary;    // arrays go to the payload
    bool has_value; // the open object or list needs a comma before its next value
    int depth;      // at most 64
    uint64_t lists; // one bit for each open level, the innermost lowest: set for a list
} cg_writer;

void cg_writer_free(cg_writer *writer);              // leaves it ready for another message, with the same settings
cg_status cg_writer_status(const cg_writer *writer); // CG_OK, CG_ERR_LIMIT or CG_ERR_MEMORY

void cg_write_object(cg_writer *writer, const char *key);
void cg_write_list(cg_writer *writer, const char *key);
void cg_write_end(cg_writer *writer); // closes the innermost object or list

// Closes whatever is open, adds "bytes" if there is a payload, and ends the line. Send `text`, then `payload`.
// A payload in borrowed memory is left there, and the line says "shared_bytes" instead.
void cg_write_finish(cg_writer *writer);

// A byte that is not part of valid UTF-8 is read as Latin-1, so the output is always valid.
void cg_write_string(cg_writer *writer, const char *key, const char *string); // NULL is null
void cg_write_text(cg_writer *writer, const char *key, const char *text, size_t size);
void cg_write_double(cg_writer *writer, const char *key, double value); // NaN and the infinities are null
void cg_write_int(cg_writer *writer, const char *key, int64_t value);
void cg_write_bool(cg_writer *writer, const char *key, bool value);
void cg_write_null(cg_writer *writer, const char *key);
void cg_write_raw(cg_writer *writer, const char *key, const char *json, size_t size); // a value already in JSON

// Nested lists, or with `binary` a reference to the payload, which has a "shape" from rank 2 up.
void cg_write_array(cg_writer *writer, const char *key, cg_dtype dtype, const void *values, cg_shape shape);
void cg_write_doubles(cg_writer *writer, const char *key, const double *values, size_t count);

// Always a reference. Returns the array's place in the payload for the caller to fill before the next write, or NULL
// on failure.
void *cg_write_reference(cg_writer *writer, const char *key, cg_dtype dtype, cg_shape shape);
void cg_write_reference_members(cg_writer *writer, cg_dtype dtype, cg_shape shape, size_t offset_bytes);
void cg_write_file(cg_writer *writer, const char *key, const void *content, size_t size); // always a u8 reference
