#include "proto/scan.h"

#include <string.h>

// The bytes that need a look; all others are passed over.
static const bool in_string[256] = {[0] = true, ['"'] = true, ['\\'] = true};
static const bool in_structure[256] = {
    [0] = true, ['"'] = true, [','] = true, [':'] = true, ['['] = true, [']'] = true, ['{'] = true, ['}'] = true};

static cg_envelope_key envelope_key(const char *name, size_t size)
{
    static const char *const names[CG_KEY_COUNT] = {"", "id", "method", "bytes"};
    for (int key = CG_KEY_ID; key < CG_KEY_COUNT; key++)
        if (strlen(names[key]) == size && memcmp(names[key], name, size) == 0)
            return (cg_envelope_key)key;
    return CG_KEY_OTHER;
}

static void end_top_value(cg_scan *scan, const char *line, size_t end)
{
    size_t start = scan->value_start;
    if (start > 0 && scan->key != CG_KEY_OTHER && scan->values[scan->key].size == 0) {
        while (start < end && (unsigned char)line[start] <= ' ')
            start++;
        while (end > start && (unsigned char)line[end - 1] <= ' ')
            end--;
        scan->values[scan->key] = (cg_extent){start, end - start};
    }
    scan->value_start = 0;
    scan->key = CG_KEY_OTHER;
}

static void take_string_byte(cg_scan *scan, const char *line, size_t at)
{
    if (line[at] == '\\') {
        scan->escaped = true;
    } else if (line[at] == '"') {
        scan->in_string = false;
        if (scan->depth == 1 && scan->value_start == 0)
            scan->key = envelope_key(line + scan->string_start, at - scan->string_start);
    }
}

static void take_structure_byte(cg_scan *scan, const char *line, size_t at)
{
    switch (line[at]) {
    case '"':
        scan->in_string = true;
        scan->string_start = at + 1;
        break;
    case ':':
        if (scan->depth == 1)
            scan->value_start = at + 1;
        break;
    case ',':
        scan->elements++;
        if (scan->depth == 1)
            end_top_value(scan, line, at);
        break;
    case '[':
    case '{':
        scan->elements++;
        if (++scan->depth > scan->max_depth)
            scan->max_depth = scan->depth;
        break;
    case ']':
    case '}':
        if (scan->depth == 1)
            end_top_value(scan, line, at);
        scan->depth -= scan->depth > 0;
        break;
    default:
        break;
    }
}

void cg_scan_line(cg_scan *scan, const char *line, size_t size)
{
    static const char escaped_nul[] = "u0000";
    size_t at = scan->position;
    while (at < size) {
        if (scan->escaped) {
            if (line[at] == 'u' && size - at < strlen(escaped_nul))
                break; // the rest of the escape has not arrived
            scan->has_nul |= line[at] == 'u' && memcmp(line + at, escaped_nul, strlen(escaped_nul)) == 0;
            scan->escaped = false;
            at++;
            continue;
        }
        const bool *stops = scan->in_string ? in_string : in_structure;
        while (at < size && !stops[(unsigned char)line[at]])
            at++;
        if (at == size)
            break;
        scan->has_nul |= line[at] == '\0';
        if (scan->in_string)
            take_string_byte(scan, line, at);
        else
            take_structure_byte(scan, line, at);
        at++;
    }
    scan->position = at;
}
