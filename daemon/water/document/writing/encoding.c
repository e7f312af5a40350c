#include "water/document/writing/encoding.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    size_t unit_bytes, mark_bytes;
} ENCODINGS[] = {
    [CG_UTF8] = {"UTF-8", 1, 3},        [CG_UTF16_LE] = {"UTF-16LE", 2, 2}, [CG_UTF16_BE] = {"UTF-16BE", 2, 2},
    [CG_UTF32_LE] = {"UTF-32LE", 4, 4}, [CG_UTF32_BE] = {"UTF-32BE", 4, 4}, [CG_WINDOWS_1252] = {"WINDOWS-1252", 1, 3}};

cg_file_place cg_file_place_first(const cg_draft *draft)
{
    return (cg_file_place){0, draft->text.had_mark ? ENCODINGS[draft->text.encoding].mark_bytes : 0};
}

static size_t character_bytes(char lead)
{
    return (unsigned char)lead < 0x80 ? 1 : (unsigned char)lead < 0xE0 ? 2 : (unsigned char)lead < 0xF0 ? 3 : 4;
}

cg_file_place cg_file_place_advance(const cg_draft *draft, cg_file_place at, size_t to)
{
    const size_t unit_bytes = ENCODINGS[draft->text.encoding].unit_bytes;
    if (draft->text.encoding == CG_UTF8)
        return (cg_file_place){to, at.raw + to - at.decoded};
    while (at.decoded < to) {
        const char *character = draft->text.data + at.decoded;
        const size_t size = character_bytes(*character);
        if (unit_bytes > 1)
            at.raw += size == 4 ? 4 : unit_bytes;
        else if (size > 1 && at.raw + size <= draft->source.length &&
                 memcmp(character, draft->source.data + at.raw, size) == 0)
            at.raw += size; // UTF-8 amid the rest
        else
            at.raw++;
        at.decoded += size;
    }
    at.raw = at.raw < draft->source.length ? at.raw : draft->source.length;
    return at;
}

// A file that is read as Windows-1252 may hold UTF-8 too, or another code page that here and there passes for it.
// EPANET matches IDs by their bytes, so those cannot be found again by converting.
typedef struct cg_spelling {
    cg_span word, raw;
} cg_spelling;

static int compare_spellings(const void *left, const void *right)
{
    const cg_span a = ((const cg_spelling *)left)->word, b = ((const cg_spelling *)right)->word;
    return a.length != b.length ? (a.length > b.length) - (a.length < b.length) : memcmp(a.data, b.data, a.length);
}

// The first word beyond ASCII, or else an empty one at the end.
static cg_span next_foreign_word(const char *from, const char *end)
{
    const char *start = from;
    while (start < end && (unsigned char)*start < 0x80)
        start++;
    const char *stop = start;
    while (start < end && start > from && !cg_parts_words(start[-1]))
        start--;
    while (stop < end && !cg_parts_words(*stop))
        stop++;
    return (cg_span){start, (size_t)(stop - start)};
}

// Counts those of the lines that hold data, and lists them unless `list` is NULL.
static size_t list_spellings(cg_draft *draft, cg_spelling *list)
{
    size_t count = 0;
    cg_file_place at = cg_file_place_first(draft);
    for (const cg_draft_line *line = draft->lines; line < draft->lines + draft->line_count; line++) {
        if (line->section == CG_INP_TITLE || line->section == CG_INP_LABELS)
            continue;
        const char *start = draft->text.data + line->at, *comment = memchr(start, ';', (size_t)line->length);
        const char *end = comment ? comment : start + line->length;
        for (cg_span word = next_foreign_word(start, end); cg_draft_goes_on(draft) && word.length > 0;
             word = next_foreign_word(word.data + word.length, end), count++) {
            if (!list)
                continue;
            const cg_file_place first = cg_file_place_advance(draft, at, (size_t)(word.data - draft->text.data));
            at = cg_file_place_advance(draft, first, first.decoded + word.length);
            list[count] = (cg_spelling){word, {draft->source.data + first.raw, at.raw - first.raw}};
        }
    }
    return count;
}

cg_status cg_encoder_open(cg_encoder *encoder, cg_draft *draft)
{
    const cg_encoding encoding = draft->text.encoding;
    const size_t count = encoding == CG_WINDOWS_1252 && draft->splices.size > 0 ? list_spellings(draft, NULL) : 0;
    cg_spelling *spellings = cg_draft_alloc(draft, count, sizeof *spellings);
    if (count > 0 && spellings)
        qsort(spellings, list_spellings(draft, spellings), sizeof *spellings, compare_spellings);
    CG_TRY(draft->status);
    *encoder = (cg_encoder){draft, iconv_open(ENCODINGS[encoding].name, "UTF-8"), ENCODINGS[encoding].unit_bytes,
                            spellings, count};
    if (encoder->converter == (iconv_t)-1)
        return cg_fail(draft->err, CG_ERR_SYSTEM, "iconv cannot write %s", ENCODINGS[encoding].name);
    return CG_OK;
}

void cg_encoder_close(cg_encoder *encoder)
{
    iconv_close(encoder->converter);
}

// Returns false at a character that the encoding lacks.
static bool convert(const cg_encoder *encoder, cg_span text, cg_bytes *out)
{
    size_t room_bytes = encoder->unit_bytes * text.length;
    char *in = (char *)text.data, *start = cg_bytes_room(out, room_bytes + 1), *at = start;
    if (!start)
        return true; // `out` keeps that failure
    const bool is_whole = iconv(encoder->converter, &in, &text.length, &at, &room_bytes) != (size_t)-1;
    out->size += (size_t)(at - start);
    return is_whole;
}

// Some pairs of Windows-1252's characters are read back as one of UTF-8.
static bool reads_back(cg_span raw, cg_span word)
{
    cg_text text;
    const bool is_same = cg_text_decode(raw.data, raw.length, &text) && text.size_bytes == word.length &&
                         memcmp(text.data, word.data, word.length) == 0;
    cg_text_release(&text);
    return is_same;
}

static void encode_word(const cg_encoder *encoder, cg_span word, cg_bytes *out)
{
    const cg_encoding encoding = encoder->draft->text.encoding;
    const cg_spelling *known = bsearch(&(cg_spelling){.word = word}, encoder->spellings, encoder->spelling_count,
                                       sizeof *known, compare_spellings);
    const size_t start = out->size;
    if (known)
        cg_bytes_append(out, known->raw.data, known->raw.length);
    else if (!convert(encoder, word, out) ||
             (encoding == CG_WINDOWS_1252 && out->status == CG_OK &&
              !reads_back((cg_span){(const char *)out->data + start, out->size - start}, word)))
        cg_draft_refuse(encoder->draft,
                        "'%.*s' cannot be written in %s, as which the file was read; choose another name, or convert "
                        "the file to UTF-8",
                        CG_INP_SHOW(word), ENCODINGS[encoding].name);
}

void cg_encode(const cg_encoder *encoder, cg_span text, cg_bytes *out)
{
    for (const char *at = text.data, *end = at + text.length; at < end;) {
        const cg_span word = next_foreign_word(at, end);
        convert(encoder, (cg_span){at, (size_t)(word.data - at)}, out);
        if (word.length > 0)
            encode_word(encoder, word, out);
        at = word.data + word.length;
    }
}
