// Releases what a test used when its process ends, whether it passed, failed or was skipped.
#pragma once
#include <stdarg.h>

// Calls release(object) at the end of the test, latest first. Returns object, which must not be NULL.
void *test_defer(void (*release)(void *), void *object);

// A formatted string that lives until the test ends.
char *test_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *test_format_list(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));
