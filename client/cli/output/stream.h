// A stream to write to that remembers why it first failed. With stdio alone, errno is long gone by the time that
// anyone looks at ferror.
#pragma once
#include <stdbool.h>
#include <stdio.h>

// Takes over the descriptor, also on failure. Returns NULL, with errno set, for a negative one or without memory.
FILE *cg_stream_open(int descriptor);

// Flushes. Returns false, with the cause in errno, if this or any earlier write failed.
bool cg_stream_flush(FILE *stream);
