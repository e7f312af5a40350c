// One cheap pass over a line of JSON as it arrives, which learns what is needed before it is parsed: how costly the
// parse will be, and where the envelope's values stand. It does not check the syntax.
#pragma once
#include <stdbool.h>
#include <stddef.h>

typedef struct cg_extent {
    size_t start, size; // in the line; size 0 when absent
} cg_extent;

typedef enum cg_envelope_key { CG_KEY_OTHER, CG_KEY_ID, CG_KEY_METHOD, CG_KEY_BYTES, CG_KEY_COUNT } cg_envelope_key;

// Zeroed for each line.
typedef struct cg_scan {
    size_t elements;                // an upper bound on the values in the line, less one
    size_t max_depth;               // of objects and lists
    bool has_nul;                   // raw, or escaped in a string: cJSON would cut the string there
    cg_extent values[CG_KEY_COUNT]; // the top-level values as JSON text, quotes included

    size_t position, depth, string_start, value_start;
    bool in_string, escaped;
    cg_envelope_key key;
} cg_scan;

// Goes on through line[scan->position .. size). The line may have moved since the last call.
void cg_scan_line(cg_scan *scan, const char *line, size_t size);
