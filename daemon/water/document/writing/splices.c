// New lines, and the changed file.
#include "water/document/writing/draft.h"
#include "water/document/writing/encoding.h"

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

// Only the words that differ are written anew, so a comment in an unknown encoding keeps its bytes.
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
    while (head > 0 && !cg_parts_words(now[head - 1]))
        head--;
    while (tail < shorter - head && old[line->length - 1 - tail] == now[length - 1 - tail])
        tail++;
    while (tail > 0 && !cg_parts_words(now[length - tail]))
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

static void write_splices(cg_draft *draft, const cg_encoder *encoder, cg_bytes *out)
{
    const cg_text *text = &draft->text;
    splice *splices = (splice *)draft->splices.data;
    const size_t count = draft->splices.size / sizeof *splices;
    if (count > 1)
        qsort(splices, count, sizeof *splices, compare_splices);
    bool lacks_ending = text->size_bytes > 0 && !memchr("\r\n", text->data[text->size_bytes - 1], 2);
    cg_file_place at = cg_file_place_first(draft);
    size_t copied_bytes = 0;
    for (size_t i = 0; i < count && cg_draft_goes_on(draft); i++) {
        at = cg_file_place_advance(draft, at, (size_t)splices[i].at);
        cg_bytes_append(out, draft->source.data + copied_bytes, at.raw - copied_bytes);
        if (lacks_ending && at.decoded == text->size_bytes && splices[i].rank != IN_OLD_LINE) {
            cg_encode(encoder, (cg_span){draft->ending, strlen(draft->ending)}, out);
            lacks_ending = false;
        }
        cg_encode(encoder, splices[i].text, out);
        at = cg_file_place_advance(draft, at, (size_t)splices[i].end);
        copied_bytes = at.raw;
    }
    cg_bytes_append(out, draft->source.data + copied_bytes, draft->source.length - copied_bytes);
}

cg_status cg_draft_finish(cg_draft *draft, cg_bytes *out)
{
    for (int i = 0; i < draft->line_count && cg_draft_goes_on(draft); i++)
        splice_line(draft, &draft->lines[i]);
    cg_encoder encoder;
    CG_TRY(cg_encoder_open(&encoder, draft));
    size_t size_bytes = draft->source.length;
    for (size_t i = 0; i < draft->splices.size / sizeof(splice); i++)
        size_bytes += ((splice *)draft->splices.data)[i].text.length * encoder.unit_bytes;
    draft->status = cg_task_reserve(draft->task, size_bytes, draft->err);
    if (draft->status == CG_OK) {
        cg_bytes_room(out, size_bytes);
        write_splices(draft, &encoder, out);
    }
    cg_encoder_close(&encoder);
    CG_TRY(draft->status);
    if (out->status != CG_OK || draft->splices.status != CG_OK)
        return cg_fail(draft->err, CG_ERR_MEMORY, "there is not enough memory to write the network");
    return CG_OK;
}
