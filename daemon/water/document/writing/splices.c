// New lines, and the changed file in the encoding of the old.
#include "water/document/writing/draft.h"

#include <iconv.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

// The decoded bytes from `at` to `end` give way to `text`. Those at one place go by their rank, then their order.
typedef struct splice {
    int at, end, rank, order;
    cg_span text;
} splice;

enum { IN_OLD_SECTION, IN_NEW_SECTION, IN_LAST_SECTION = IN_NEW_SECTION + CG_INP_SECTION_COUNT, IN_OLD_LINE };

static void add_splice(cg_draft *draft, splice added)
{
    if (draft->status == CG_OK && draft->splices.size % (1024 * sizeof added) == 0)
        draft->status = cg_task_reserve(draft->task, 2048 * sizeof added, draft->err);
    if (cg_draft_goes_on(draft))
        cg_bytes_append(&draft->splices, &added, sizeof added);
}

static void add_line(cg_draft *draft, int at, int rank, bool comes_last, const char *text)
{
    const char *line = cg_draft_format(draft, "%s%s", text, draft->ending);
    const int order = comes_last ? INT_MAX : (int)(draft->splices.size / sizeof(splice));
    add_splice(draft, (splice){at, at, rank, order, {line, strlen(line)}});
}

const char *cg_draft_row(cg_draft *draft, const char *const *fields)
{
    const size_t first_width = 16, width = 11;
    size_t size_bytes = 0;
    for (const char *const *field = fields; *field; field++)
        size_bytes += strlen(*field) + first_width + 1;
    char *row = cg_draft_alloc(draft, size_bytes, 1), *at = row;
    if (!row)
        return "";
    for (const char *const *field = fields; *field; field++) {
        const char *column_end = at + 1 + (field == fields ? first_width : width);
        *at++ = ' ';
        at = stpcpy(at, *field);
        while (field[1] && at < column_end)
            *at++ = ' ';
    }
    return row;
}

static void add_to_place(cg_draft *draft, cg_draft_place *place, int rank, cg_inp_section section, const char *text)
{
    if (place->needs_header && !place->has_header) {
        add_line(draft, place->at, rank, false, cg_draft_format(draft, "[%s]", cg_inp_section_name(section)));
        add_line(draft, place->at, rank, true, "");
        place->has_header = true;
    }
    add_line(draft, place->at, place->needs_header ? rank : IN_OLD_SECTION, false, text);
}

void cg_draft_append(cg_draft *draft, cg_inp_section section, const char *text)
{
    add_to_place(draft, &draft->places[section], IN_NEW_SECTION + (int)section, section, text);
}

void cg_draft_append_last(cg_draft *draft, cg_inp_section section, const char *text)
{
    draft->last_place.has_header = false;
    add_to_place(draft, &draft->last_place, IN_LAST_SECTION, section, text);
}

void cg_draft_insert_before(cg_draft *draft, const cg_draft_line *line, const char *text)
{
    add_line(draft, line->at, IN_OLD_SECTION, false, text);
}

void cg_draft_insert_after(cg_draft *draft, const cg_draft_line *line, const char *text)
{
    add_line(draft, line->end, IN_OLD_SECTION, false, text);
}

static bool continues(char byte)
{
    return (byte & 0xC0) == 0x80;
}

// Only the part that differs is written anew, so a comment in an unknown encoding keeps its bytes.
static void splice_line(cg_draft *draft, const cg_draft_line *line)
{
    const char *old = draft->text.data + line->at, *now = line->text.data;
    if (line->is_dropped)
        add_splice(draft, (splice){line->at, line->end, IN_OLD_LINE, 0, {"", 0}});
    if (line->is_dropped || now == old)
        return;
    const int length = (int)line->text.length, shorter = length < line->length ? length : line->length;
    int head = 0, tail = 0;
    while (head < shorter && old[head] == now[head])
        head++;
    while (head > 0 && head < shorter && continues(old[head]))
        head--;
    while (tail < shorter - head && old[line->length - 1 - tail] == now[length - 1 - tail])
        tail++;
    while (tail > 0 && continues(now[length - tail]))
        tail--;
    const cg_span middle = {now + head, (size_t)(length - head - tail)};
    add_splice(draft, (splice){line->at + head, line->at + line->length - tail, IN_OLD_LINE, 0, middle});
}

static int compare_splices(const void *left, const void *right)
{
    const splice *a = left, *b = right;
    if (a->at != b->at)
        return a->at - b->at;
    return a->rank != b->rank ? a->rank - b->rank : a->order - b->order;
}

static const struct {
    const char *name;
    size_t unit_bytes, mark_bytes;
} ENCODINGS[] = {
    [CG_UTF8] = {"UTF-8", 1, 3},        [CG_UTF16_LE] = {"UTF-16LE", 2, 2}, [CG_UTF16_BE] = {"UTF-16BE", 2, 2},
    [CG_UTF32_LE] = {"UTF-32LE", 4, 4}, [CG_UTF32_BE] = {"UTF-32BE", 4, 4}, [CG_WINDOWS_1252] = {"WINDOWS-1252", 1, 3}};

// A place in the decoded text, and the same place in the file.
typedef struct cursor {
    size_t decoded, raw;
} cursor;

static size_t character_bytes(char lead)
{
    return (unsigned char)lead < 0x80 ? 1 : (unsigned char)lead < 0xE0 ? 2 : (unsigned char)lead < 0xF0 ? 3 : 4;
}

static cursor advance(const cg_draft *draft, cursor at, size_t to)
{
    const size_t unit_bytes = ENCODINGS[draft->text.encoding].unit_bytes;
    if (draft->text.encoding == CG_UTF8)
        return (cursor){to, at.raw + to - at.decoded};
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

// The inverse of cg_text_decode: what Windows-1252 lacks is a byte that kept its value, or else stays UTF-8.
static void encode(iconv_t converter, cg_span text, cg_bytes *out)
{
    char *in = (char *)text.data, *start = cg_bytes_room(out, 4 * text.length + 1), *at = start;
    size_t left = text.length, room_bytes = 4 * text.length;
    while (start && iconv(converter, &in, &left, &at, &room_bytes) == (size_t)-1) {
        const size_t size = character_bytes(*in) < left ? character_bytes(*in) : left;
        at = size == 2 && *in == '\xC2' ? mempcpy(at, in + 1, 1) : mempcpy(at, in, size);
        in += size;
        left -= size;
    }
    out->size += start ? (size_t)(at - start) : 0;
}

static void write_splices(cg_draft *draft, iconv_t converter, cg_bytes *out)
{
    const cg_text *text = &draft->text;
    splice *splices = (splice *)draft->splices.data;
    const size_t count = draft->splices.size / sizeof *splices;
    if (count > 1)
        qsort(splices, count, sizeof *splices, compare_splices);
    bool lacks_ending = text->size_bytes > 0 && !memchr("\r\n", text->data[text->size_bytes - 1], 2);
    cursor at = {0, text->had_mark ? ENCODINGS[text->encoding].mark_bytes : 0};
    size_t copied_bytes = 0;
    for (size_t i = 0; i < count && cg_draft_goes_on(draft); i++) {
        at = advance(draft, at, (size_t)splices[i].at);
        cg_bytes_append(out, draft->source.data + copied_bytes, at.raw - copied_bytes);
        if (lacks_ending && at.decoded == text->size_bytes && splices[i].rank != IN_OLD_LINE) {
            encode(converter, (cg_span){draft->ending, strlen(draft->ending)}, out);
            lacks_ending = false;
        }
        encode(converter, splices[i].text, out);
        at = advance(draft, at, (size_t)splices[i].end);
        copied_bytes = at.raw;
    }
    cg_bytes_append(out, draft->source.data + copied_bytes, draft->source.length - copied_bytes);
}

cg_status cg_draft_finish(cg_draft *draft, cg_bytes *out)
{
    for (int i = 0; i < draft->line_count && cg_draft_goes_on(draft); i++)
        splice_line(draft, &draft->lines[i]);
    CG_TRY(draft->status);
    size_t size_bytes = draft->source.length;
    for (size_t i = 0; i < draft->splices.size / sizeof(splice); i++)
        size_bytes += ((splice *)draft->splices.data)[i].text.length * ENCODINGS[draft->text.encoding].unit_bytes;
    CG_TRY(cg_task_reserve(draft->task, size_bytes, draft->err));
    cg_bytes_room(out, size_bytes);
    iconv_t converter = iconv_open(ENCODINGS[draft->text.encoding].name, "UTF-8");
    if (converter == (iconv_t)-1)
        return cg_fail(draft->err, CG_ERR_SYSTEM, "iconv cannot write %s", ENCODINGS[draft->text.encoding].name);
    write_splices(draft, converter, out);
    iconv_close(converter);
    CG_TRY(draft->status);
    if (out->status != CG_OK || draft->splices.status != CG_OK)
        return cg_fail(draft->err, CG_ERR_MEMORY, "there is not enough memory to write the network");
    return CG_OK;
}
