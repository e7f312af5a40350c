// A draft's memory, and the index of its lines.
#include "water/document/writing/draft.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 16, WORK_PER_POLL = 1 << 14, UNKNOWN = CG_INP_SECTION_COUNT };

struct cg_draft_chunk {
    struct cg_draft_chunk *next;
    size_t used_bytes, size_bytes;
    _Alignas(double) char data[];
};

bool cg_draft_goes_on(cg_draft *draft)
{
    if (++draft->work % WORK_PER_POLL == 0 && draft->status == CG_OK)
        draft->status = cg_task_poll(draft->task, 0, 0, draft->err);
    return draft->status == CG_OK;
}

void cg_draft_refuse(cg_draft *draft, const char *format, ...)
{
    char text[sizeof draft->err->message];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (draft->status == CG_OK)
        draft->status = cg_fail_field(draft->err, "scenario", "scenario: %s", text);
}

static bool add_chunk(cg_draft *draft, size_t size_bytes)
{
    draft->status = cg_task_reserve(draft->task, size_bytes, draft->err);
    struct cg_draft_chunk *chunk = draft->status == CG_OK ? calloc(1, sizeof *chunk + size_bytes) : NULL;
    if (chunk) {
        chunk->next = draft->chunks;
        chunk->size_bytes = size_bytes;
        draft->chunks = chunk;
    } else if (draft->status == CG_OK) {
        draft->status = cg_fail(draft->err, CG_ERR_MEMORY, "there is not enough memory to write the network");
    }
    return chunk;
}

void *cg_draft_alloc(cg_draft *draft, size_t count, size_t item_bytes)
{
    const size_t size_bytes = (count * item_bytes / sizeof(double) + 1) * sizeof(double);
    const bool fits = draft->chunks && draft->chunks->size_bytes - draft->chunks->used_bytes >= size_bytes;
    if (draft->status != CG_OK || (!fits && !add_chunk(draft, size_bytes > CHUNK_BYTES ? size_bytes : CHUNK_BYTES)))
        return NULL;
    draft->chunks->used_bytes += size_bytes;
    return draft->chunks->data + draft->chunks->used_bytes - size_bytes;
}

const char *cg_draft_format(cg_draft *draft, const char *format, ...)
{
    va_list args, again;
    va_start(args, format);
    va_copy(again, args);
    char brief[128];
    const size_t size_bytes = (size_t)vsnprintf(brief, sizeof brief, format, args) + 1;
    char *text = cg_draft_alloc(draft, size_bytes, 1);
    if (text && size_bytes <= sizeof brief)
        memcpy(text, brief, size_bytes);
    else if (text)
        (void)vsnprintf(text, size_bytes, format, again);
    va_end(again);
    va_end(args);
    return text ? text : "";
}

static int section_of(cg_span header)
{
    const char *closing = memchr(header.data, ']', header.length);
    if (!closing)
        return CG_NONE;
    const cg_span name = cg_inp_trim((cg_span){header.data + 1, (size_t)(closing - header.data - 1)});
    for (int section = 0; section < CG_INP_SECTION_COUNT; section++) {
        const char *known = cg_inp_section_name((cg_inp_section)section);
        if (name.length == strlen(known) && cg_inp_starts_with(name, known))
            return section;
    }
    return UNKNOWN;
}

static bool defines_nodes(int section)
{
    return section >= CG_INP_JUNCTIONS && section <= CG_INP_TANKS;
}

static bool defines_links(int section)
{
    return section >= CG_INP_PIPES && section <= CG_INP_VALVES;
}

// Offsets in the decoded file.
typedef struct scan {
    int section;
    bool has_data;
    int block_end[CG_INP_SECTION_COUNT + 1]; // of each section's last block: past its data, or else its first comments
    int first_link_header;                   // or 0
    int nodes_end, definitions_end;          // the header after the last block that defines any
    cg_draft_line *last[CG_INP_SECTION_COUNT];
} scan;

static void close_block(scan *s, int at)
{
    if (s->has_data && defines_nodes(s->section))
        s->nodes_end = at;
    if (s->has_data && (defines_nodes(s->section) || defines_links(s->section)))
        s->definitions_end = at;
}

static void add_line(cg_draft *draft, scan *s, cg_span text, int end)
{
    cg_draft_line *line = &draft->lines[draft->line_count++];
    *line = (cg_draft_line){.text = text,
                            .at = (int)(text.data - draft->text.data),
                            .length = (int)text.length,
                            .end = end,
                            .section = (cg_inp_section)s->section};
    *(s->last[s->section] ? &s->last[s->section]->next : &draft->first[s->section]) = line;
    s->last[s->section] = line;
}

// Returns where EPANET stops reading.
static int scan_lines(cg_draft *draft, scan *s)
{
    cg_lines lines = cg_lines_start(draft->text.data, draft->text.size_bytes);
    for (cg_span text; cg_lines_next(&lines, &text) && cg_draft_goes_on(draft);) {
        const int at = (int)(text.data - draft->text.data), end = (int)(lines.next - draft->text.data);
        if (text.length >= 3 && memcmp(text.data, "\xEF\xBB\xBF", 3) == 0)
            text = (cg_span){text.data + 3, text.length - 3};
        const cg_span data = cg_inp_trim(text);
        if (data.length == 0 || data.data[0] == '\0')
            continue;
        const int section = data.data[0] == '[' ? section_of(data) : CG_NONE;
        if (section == CG_INP_END)
            return at;
        if (section != CG_NONE) {
            close_block(s, at);
            s->section = section;
            s->has_data = false;
            if (defines_links(section) && s->first_link_header == 0)
                s->first_link_header = at;
        } else if (data.data[0] != ';') {
            s->has_data = true;
            if (s->section != UNKNOWN)
                add_line(draft, s, text, end);
        } else if (s->has_data || s->block_end[s->section] != at) {
            continue;
        }
        s->block_end[s->section] = end;
    }
    return (int)draft->text.size_bytes;
}

// EPANET needs nodes above the links that join them, and both above whatever else names them.
static void choose_places(cg_draft *draft, const scan *s, int end)
{
    const int nodes_end = s->nodes_end > s->first_link_header ? s->nodes_end : s->first_link_header;
    int links_end = s->definitions_end > nodes_end ? s->definitions_end : nodes_end;
    for (int section = 0; section < CG_INP_SECTION_COUNT; section++) {
        const int own = s->block_end[section];
        cg_draft_place *place = &draft->places[section];
        if (defines_nodes(section))
            *place =
                own > 0 && own <= nodes_end ? (cg_draft_place){.at = own} : (cg_draft_place){nodes_end, true, false};
        else if (defines_links(section))
            *place = own > nodes_end ? (cg_draft_place){.at = own} : (cg_draft_place){links_end, true, false};
        else
            *place = own > (section < CG_INP_JUNCTIONS ? 0 : links_end) ? (cg_draft_place){.at = own}
                                                                        : (cg_draft_place){end, true, false};
        if (defines_links(section) && place->at > links_end)
            links_end = place->at;
    }
    draft->last_place = (cg_draft_place){end, true, false};
}

cg_status cg_draft_open(cg_draft *draft, cg_span source, cg_task *task, cg_error *err)
{
    *draft = (cg_draft){.source = source, .task = task, .err = err, .ending = "\n"};
    if (!cg_text_decode(source.data, source.length, &draft->text))
        return draft->status = cg_fail(err, CG_ERR_SYSTEM, "%s", draft->text.failure);
    draft->status = cg_task_reserve(task, draft->text.owned ? draft->text.size_bytes : 0, err);
    cg_lines lines = cg_lines_start(draft->text.data, draft->text.size_bytes);
    size_t count = 0;
    for (cg_span text; cg_lines_next(&lines, &text) && cg_draft_goes_on(draft); count += text.length > 0) {
        const char *ending = text.data + text.length;
        if (lines.number == 1 && lines.next > ending)
            draft->ending = cg_draft_format(draft, "%.*s", (int)(lines.next - ending), ending);
    }
    draft->lines = cg_draft_alloc(draft, count, sizeof *draft->lines);
    scan s = {.section = UNKNOWN};
    const int end = scan_lines(draft, &s);
    close_block(&s, end);
    choose_places(draft, &s, end);
    return draft->status;
}

void cg_draft_release(cg_draft *draft)
{
    while (draft->chunks) {
        struct cg_draft_chunk *chunk = draft->chunks;
        draft->chunks = chunk->next;
        free(chunk);
    }
    cg_bytes_free(&draft->splices);
    cg_text_release(&draft->text);
}
