#include "proto/text.h"

#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { REPLACEMENT = 0xFFFD, CTRL_Z = 0x1A, SAMPLE_BYTES = 512 };

static const struct {
    const char *mark;
    size_t mark_bytes, unit_bytes;
    size_t low_byte; // the place of a unit's least significant byte
} FORMS[] = {
    [CG_UTF8] = {"\xEF\xBB\xBF", 3, 1, 0},     [CG_UTF16_LE] = {"\xFF\xFE", 2, 2, 0},
    [CG_UTF16_BE] = {"\xFE\xFF", 2, 2, 1},     [CG_UTF32_LE] = {"\xFF\xFE\0\0", 4, 4, 0},
    [CG_UTF32_BE] = {"\0\0\xFE\xFF", 4, 4, 3},
};

// Bytes 0x80 to 0x9F. The five that the code page leaves out keep their values, so distinct names stay distinct.
static const uint16_t WINDOWS_1252[32] = {0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021,
                                          0x02C6, 0x2030, 0x0160, 0x2039, 0x0152, 0x008D, 0x017D, 0x008F,
                                          0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022, 0x2013, 0x2014,
                                          0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178};

static uint32_t read_unit(const unsigned char *at, cg_encoding encoding)
{
    uint32_t unit = 0;
    for (size_t i = 0; i < FORMS[encoding].unit_bytes; i++)
        unit |= (uint32_t)at[i ^ FORMS[encoding].low_byte] << (8 * i);
    return unit;
}

// Whether most of the first units, NULs aside, are ASCII when read in a wide encoding.
static bool looks_like(const unsigned char *bytes, size_t size, cg_encoding encoding)
{
    const size_t step = FORMS[encoding].unit_bytes;
    int ascii = 0, other = 0;
    for (size_t i = 0; i + step <= size && i < SAMPLE_BYTES; i += step) {
        const uint32_t unit = read_unit(bytes + i, encoding);
        ascii += unit > 0 && unit < 0x80;
        other += unit >= 0x80;
    }
    return ascii > other && ascii > 1;
}

static cg_encoding detect(const unsigned char *bytes, size_t size, bool *had_mark)
{
    // The mark of UTF-32LE begins with that of UTF-16LE, so the widest come first.
    for (int form = CG_UTF32_BE; form >= CG_UTF8; form--) {
        *had_mark = size >= FORMS[form].mark_bytes && memcmp(bytes, FORMS[form].mark, FORMS[form].mark_bytes) == 0;
        if (*had_mark)
            return (cg_encoding)form;
    }
    for (int form = CG_UTF32_BE; form > CG_UTF8; form--)
        if (looks_like(bytes, size, (cg_encoding)form))
            return (cg_encoding)form;
    return CG_UTF8;
}

static char *put_character(char *out, uint32_t code)
{
    if (code > 0x10FFFF || (code >= 0xD800 && code < 0xE000))
        code = REPLACEMENT;
    static const uint32_t LEADS[] = {0x00, 0xC0, 0xE0, 0xF0};
    const int extra = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(LEADS[extra] | code >> (6 * extra));
    for (int i = extra - 1; i >= 0; i--)
        *out++ = (char)(0x80 | (code >> (6 * i) & 0x3F));
    return out;
}

static char *convert_wide(const unsigned char *bytes, size_t size, cg_encoding encoding, char *out)
{
    const size_t step = FORMS[encoding].unit_bytes;
    for (size_t i = 0; i + step <= size; i += step) {
        uint32_t code = read_unit(bytes + i, encoding);
        if (code >= 0xD800 && code < 0xDC00 && i + 2 * step <= size) {
            const uint32_t low = read_unit(bytes + i + step, encoding);
            if (low >= 0xDC00 && low < 0xE000) {
                code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
                i += step;
            }
        }
        out = put_character(out, code);
    }
    return out;
}

// The length of the UTF-8 character at the start, or 0 if it is malformed, overlong or a surrogate.
static size_t character_length(const unsigned char *bytes, size_t size)
{
    const unsigned lead = bytes[0];
    if (lead < 0x80)
        return 1;
    const size_t length = 2U + (lead >= 0xE0) + (lead >= 0xF0);
    if (lead < 0xC2 || lead > 0xF4 || length > size)
        return 0;
    for (size_t i = 1; i < length; i++)
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
    const bool overlong = (lead == 0xE0 && bytes[1] < 0xA0) || (lead == 0xF0 && bytes[1] < 0x90);
    const bool unassigned = (lead == 0xED && bytes[1] >= 0xA0) || (lead == 0xF4 && bytes[1] >= 0x90);
    return overlong || unassigned ? 0 : length;
}

static size_t valid_prefix(const unsigned char *bytes, size_t size)
{
    size_t at = 0;
    while (at < size) {
        uint64_t words[4];
        if (size - at >= sizeof words) {
            memcpy(words, bytes + at, sizeof words);
            if (((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080U) == 0) {
                at += sizeof words;
                continue;
            }
        }
        const size_t length = character_length(bytes + at, size - at);
        if (length == 0)
            break;
        at += length;
    }
    return at;
}

static char *convert_legacy(const unsigned char *bytes, size_t size, char *out)
{
    for (size_t at = 0; at < size; at++) {
        const size_t valid = valid_prefix(bytes + at, size - at);
        out = mempcpy(out, bytes + at, valid);
        at += valid;
        if (at < size)
            out = put_character(out, bytes[at] < 0xA0 ? WINDOWS_1252[bytes[at] - 0x80] : bytes[at]);
    }
    return out;
}

static size_t without_padding(const char *data, size_t size)
{
    size_t kept = size;
    for (size_t i = size; i > 0; i--) {
        if (data[i - 1] == '\0' || data[i - 1] == CTRL_Z)
            kept = i - 1;
        else if (data[i - 1] != '\n' && data[i - 1] != '\r')
            break;
    }
    return kept;
}

bool cg_text_decode(const void *bytes, size_t size_bytes, cg_text *out)
{
    *out = (cg_text){.data = ""};
    if (size_bytes == 0)
        return true;
    out->encoding = detect(bytes, size_bytes, &out->had_mark);
    const size_t skipped = out->had_mark ? FORMS[out->encoding].mark_bytes : 0;
    const unsigned char *body = (const unsigned char *)bytes + skipped;
    size_t size = size_bytes - skipped;
    if (out->encoding == CG_UTF8 && valid_prefix(body, size) < size)
        out->encoding = CG_WINDOWS_1252;
    out->data = (const char *)body;
    if (out->encoding != CG_UTF8) {
        out->owned = size < SIZE_MAX / 4 ? malloc(3 * size + 1) : NULL;
        if (!out->owned)
            return false;
        const char *end = out->encoding == CG_WINDOWS_1252 ? convert_legacy(body, size, out->owned)
                                                           : convert_wide(body, size, out->encoding, out->owned);
        out->data = out->owned;
        size = (size_t)(end - out->owned);
    }
    out->size_bytes = without_padding(out->data, size);
    return true;
}

void cg_text_release(cg_text *text)
{
    free(text->owned);
    *text = (cg_text){.data = ""};
}

cg_lines cg_lines_start(const char *data, size_t size_bytes)
{
    return (cg_lines){.next = data, .end = data + size_bytes};
}

// Searches only when the last find lies behind, so that an ending which the file lacks costs one scan in all.
static const char *find_next(const cg_lines *lines, const char *known, char wanted)
{
    if (known && known >= lines->next)
        return known;
    const char *found = memchr(lines->next, wanted, (size_t)(lines->end - lines->next));
    return found ? found : lines->end;
}

bool cg_lines_next(cg_lines *lines, cg_span *line)
{
    if (lines->next >= lines->end)
        return false;
    lines->feed = find_next(lines, lines->feed, '\n');
    lines->carriage = find_next(lines, lines->carriage, '\r');
    const char *stop = lines->feed < lines->carriage ? lines->feed : lines->carriage;
    *line = (cg_span){lines->next, (size_t)(stop - lines->next)};
    if (lines->feed < lines->end && lines->feed - stop <= 2 && (lines->feed == stop || lines->feed[-1] == '\r'))
        stop = lines->feed;
    lines->next = stop < lines->end ? stop + 1 : stop;
    lines->number += lines->number < INT_MAX;
    return true;
}
