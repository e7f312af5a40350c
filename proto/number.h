// Decimal numbers, correctly rounded whatever the locale. Thread-safe.
// The form is [+-] digits [. digits] [e [+-] digits], with a digit on at least one side of the point. The exponent
// may also be marked by Fortran's D, and the minus sign be U+2212. NaN, infinity and overflow are not numbers.
#pragma once
#include <stdbool.h>
#include <stddef.h>

// Reads the number that starts at `at`, never touching `end` or beyond. Returns where it stops, or NULL.
const char *cg_number_scan(const char *at, const char *end, double *value);

// Succeeds when the whole text is one number.
bool cg_number_parse(const char *text, size_t length, double *value);
