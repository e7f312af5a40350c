#include "proto/text.h"

#include <iconv.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { CTRL_Z = 0x1A, SAMPLE_BYTES = 512 };

static const struct {
    const char *name, *mark;
    size_t mark_bytes, unit_bytes;
    size_t low_byte; // the place of a unit's least significant byte
} FORMS[] = {
    [CG_UTF8] = {"UTF-8", "\xEF\xBB\xBF", 3, 1, 0},        [CG_UTF16_LE] = {"UTF-16LE", "\xFF\xFE", 2, 2, 0},
    [CG_UTF16_BE] = {"UTF-16BE", "\xFE\xFF", 2, 2, 1},     [CG_UTF32_LE] = {"UTF-32LE", "\xFF\xFE\0\0", 4, 4, 0},
    [CG_UTF32_BE] = {"UTF-32BE", "\0\0\xFE\xFF", 4, 4, 3}, [CG_WINDOWS_1252] = {"WINDOWS-1252", "", 0, 1, 0},
};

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

static bool open_converter(const char *to, cg_encoding from, iconv_t *converter, cg_text *text)
{
    *converter = iconv_open(to, FORMS[from].name);
    if (*converter != (iconv_t)-1)
        return true;
    text->failure = "iconv cannot load its gconv module for this encoding; save the file as UTF-8";
    return false;
}

static size_t ascii_prefix(const char *bytes, size_t size)
{
    size_t at = 0;
    for (uint64_t words[4]; size - at >= sizeof words; at += sizeof words) {
        memcpy(words, bytes + at, sizeof words);
        if ((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080U)
            break;
    }
    while (at < size && (unsigned char)bytes[at] < 0x80)
        at++;
    return at;
}

// The bytes in the first character, if that is UTF-8 beyond ASCII, and otherwise 0. `utf8` converts to wchar_t.
static size_t multibyte_length(iconv_t utf8, const char *bytes, size_t size)
{
    if (size < 2 || (unsigned char)bytes[0] < 0xC0 || (bytes[1] & 0xC0) != 0x80) // spares most calls
        return 0;
    wchar_t code = 0;
    char *in = (char *)bytes, *out = (char *)&code;
    size_t room_bytes = sizeof code;
    iconv(utf8, &in, &size, &out, &room_bytes);
    return code <= 0x10FFFF ? (size_t)(in - bytes) : 0; // glibc lets through codes beyond Unicode's last
}

static size_t utf8_prefix(iconv_t utf8, const char *bytes, size_t size)
{
    size_t at = 0;
    for (size_t length = 1; length > 0; at += length) {
        at += ascii_prefix(bytes + at, size - at);
        length = multibyte_length(utf8, bytes + at, size - at);
    }
    return at;
}

// Returns the end of what it wrote. A byte that Windows-1252 leaves out keeps its value, so that distinct names stay
// distinct. A damaged wide character becomes U+FFFD, and a last unit that was cut short is dropped.
static char *convert(iconv_t converter, size_t unit_bytes, const char *bytes, size_t size, char *out)
{
    char *in = (char *)bytes;
    size_t room_bytes = 3 * size;
    while (iconv(converter, &in, &size, &out, &room_bytes) == (size_t)-1 && size >= unit_bytes) {
        out = unit_bytes == 1 ? mempcpy(out, (char[]){'\xC2', *in}, 2) : mempcpy(out, "\xEF\xBF\xBD", 3);
        in += unit_bytes;
        size -= unit_bytes;
    }
    return out;
}

// A file that has been through two editors may hold both UTF-8 and Windows-1252.
static char *convert_mixed(iconv_t utf8, iconv_t windows, const char *bytes, size_t size, char *out)
{
    for (size_t at = 0, end = 0; at < size; at = end) {
        const size_t valid = utf8_prefix(utf8, bytes + at, size - at);
        out = mempcpy(out, bytes + at, valid);
        end = at += valid;
        while (end < size && multibyte_length(utf8, bytes + end, size - end) == 0)
            end++;
        out = convert(windows, 1, bytes + at, end - at, out);
    }
    return out;
}

static bool make_utf8(iconv_t utf8, cg_text *text)
{
    const size_t size = text->size_bytes;
    if (text->encoding == CG_UTF8 && utf8_prefix(utf8, text->data, size) == size)
        return true;
    if (text->encoding == CG_UTF8)
        text->encoding = CG_WINDOWS_1252;
    iconv_t converter;
    if (!open_converter("UTF-8", text->encoding, &converter, text))
        return false;
    text->owned = size < SIZE_MAX / 4 ? malloc(3 * size + 1) : NULL;
    if (text->owned) {
        const char *end = text->encoding == CG_WINDOWS_1252
                              ? convert_mixed(utf8, converter, text->data, size, text->owned)
                              : convert(converter, FORMS[text->encoding].unit_bytes, text->data, size, text->owned);
        text->data = text->owned;
        text->size_bytes = (size_t)(end - text->owned);
    } else {
        text->failure = "no memory to convert the text to UTF-8";
    }
    iconv_close(converter);
    return text->owned != NULL;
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
    out->data = (const char *)bytes + skipped;
    out->size_bytes = size_bytes - skipped;
    iconv_t utf8;
    if (!open_converter("WCHAR_T", CG_UTF8, &utf8, out))
        return false;
    const bool is_decoded = make_utf8(utf8, out);
    iconv_close(utf8);
    out->size_bytes = is_decoded ? without_padding(out->data, out->size_bytes) : 0;
    return is_decoded;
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
