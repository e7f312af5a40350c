// A growable run of bytes. A zeroed cg_bytes is empty and unbounded. Failure is sticky, so that a series of appends
// needs one check at its end.
#pragma once
#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct cg_bytes {
    char *data; // from malloc, unless it is borrowed
    size_t size, capacity;
    size_t limit;     // on size; 0 for none
    cg_status status; // CG_ERR_LIMIT or CG_ERR_MEMORY once it has failed to grow
    bool is_borrowed;
} cg_bytes;

// Has an empty run use this memory until it outgrows it or is freed. The limit does not apply to what fits there.
void cg_bytes_borrow(cg_bytes *bytes, char *memory, size_t size_bytes);

// Makes room for `count` more bytes and returns where they start, or NULL. The caller adds what it used to `size`.
char *cg_bytes_room(cg_bytes *bytes, size_t count);
void cg_bytes_append(cg_bytes *bytes, const void *data, size_t count);
void cg_bytes_free(cg_bytes *bytes); // leaves it empty, with the same limit
