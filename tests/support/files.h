// Files for tests: a private temporary folder, the project's own files, and the public data.
#pragma once
#include <stddef.h>

// The path of `name` in the test's temporary folder, which is removed when the test ends.
const char *test_path(const char *name);

// Write `name` in that folder and return its path.
const char *test_write(const char *name, const char *text);
const char *test_write_bytes(const char *name, const void *bytes, size_t size_bytes);

// A file's content followed by a NUL. size_bytes may be NULL.
char *test_read(const char *path, size_t *size_bytes);

// The path of a file of the project, such as "docs/examples/town.inp".
const char *test_source(const char *relative_path);

// The path of a file under CGD_TEST_DATA, such as "networks/net3.inp". Skips the test when it is not there.
const char *test_data(const char *relative_path);

// "cgd" or "cgctl" from the same build as the test; the bare name, for PATH, where the build folder is gone.
// CGD_TEST_PROGRAMS names a folder of instrumented ones to use instead.
const char *test_program(const char *name);
