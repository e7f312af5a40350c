// Numbers as text, without the locale and without losing a bit.
#pragma once
#include <stddef.h>
#include <stdint.h>

enum { CG_NUMBER_BYTES = 48 }; // of room that each function needs; the text itself takes at most 25

// Each writes JSON and a closing NUL, and returns the length. Floating-point values get the fewest digits that read
// back as the same value; NaN and the infinities are written as null.
size_t cg_format_double(double value, char *text);
size_t cg_format_float(float value, char *text);
size_t cg_format_int(int64_t value, char *text);
