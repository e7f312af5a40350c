// Saves an .inp file again, in one of the many ways that people and their programs do.
#pragma once
#include <stddef.h>
#include <stdint.h>

// `clean` is a generated town. The seed picks the encoding, line ending, letter case, spacing, quoting, comments,
// section order and padding. The bytes are released when the test ends.
const char *inp_rewrite(const char *clean, uint64_t seed, size_t *size_bytes);
