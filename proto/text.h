// Text files as people save them: any common encoding to UTF-8, and any line ending to lines. Thread-safe.
#pragma once
#include <stdbool.h>
#include <stddef.h>

typedef enum cg_encoding {
    CG_UTF8,
    CG_UTF16_LE,
    CG_UTF16_BE,
    CG_UTF32_LE,
    CG_UTF32_BE,
    CG_WINDOWS_1252 // a guess: some bytes were not UTF-8
} cg_encoding;

typedef struct cg_text {
    const char *data; // valid UTF-8, not NUL-terminated; points into the input unless that had to be converted
    size_t size_bytes;
    cg_encoding encoding;
    bool had_mark;       // the input began with a byte-order mark
    char *owned;         // the converted copy, or NULL
    const char *failure; // why it could not be decoded, as a message
} cg_text;

// Drops a byte-order mark and any padding of NULs or Ctrl-Z at the end. UTF-16 and UTF-32 are recognised with or
// without a mark; elsewhere each byte that is not part of a UTF-8 character is read as Windows-1252. A copy takes at
// most 3 bytes per input byte. Returns false, setting `failure`, without memory or without the C library's iconv
// modules. The caller ends with cg_text_release.
bool cg_text_decode(const void *bytes, size_t size_bytes, cg_text *out);
void cg_text_release(cg_text *text);

// A piece of a text, not NUL-terminated.
typedef struct cg_span {
    const char *data;
    size_t length;
} cg_span;

typedef struct cg_lines {
    const char *next, *end;
    const char *feed, *carriage; // the next LF and CR once searched for, or `end` when there is none
    int number;                  // of the line last returned, from 1
} cg_lines;

cg_lines cg_lines_start(const char *data, size_t size_bytes);

// The next line, without its ending (LF, CR, CR LF or CR CR LF). Returns false after the last.
bool cg_lines_next(cg_lines *lines, cg_span *line);
