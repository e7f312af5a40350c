// An input file, held whole and unchanged: gzipped content goes to the daemon still packed.
#pragma once
#include <stddef.h>

#include "base/error.h"

typedef struct cg_input {
    const char *path; // borrowed; as errors name it
    char *bytes;      // [size_bytes], then a NUL
    size_t size_bytes;
} cg_input;

// The path "-" is standard input. Fails with CG_ERR_INPUT and a message that names the file.
cg_status cg_input_read(cg_input *input, const char *path, cg_error *err);
void cg_input_release(cg_input *input); // accepts a zeroed or failed one

// Copies up to capacity bytes from the start of the content, unpacked if it is gzipped. Returns how many.
size_t cg_input_peek(const cg_input *input, char *start, size_t capacity);
