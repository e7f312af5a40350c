// A file that is being changed line by line. Whatever is not changed keeps its bytes: comments, order, spacing,
// encoding, line ends and unknown sections. Used by one thread.
//
// Failure is sticky: make every change, then ask cg_draft_finish. Texts that these functions return last until
// cg_draft_release, and are "" after a failure.
#pragma once
#include "proto/bytes.h"
#include "water/document/reader.h"

// A line that holds data.
typedef struct cg_draft_line {
    cg_span text;        // as it now reads, without its ending
    int at, length, end; // in the decoded file; `end` is past the ending
    bool is_dropped;
    cg_inp_section section;
    struct cg_draft_line *next; // in the same section
} cg_draft_line;

// Where a section's new lines go.
typedef struct cg_draft_place {
    int at;
    bool needs_header, has_header;
} cg_draft_place;

typedef struct cg_draft {
    cg_span source; // the file's bytes; borrowed
    cg_text text;
    const char *ending; // of new lines
    cg_task *task;
    cg_error *err;
    cg_status status;
    unsigned work;

    cg_draft_line *lines, *first[CG_INP_SECTION_COUNT];
    int line_count;
    cg_draft_place places[CG_INP_SECTION_COUNT], last_place; // the second is below everything that EPANET reads
    cg_bytes splices;
    struct cg_draft_chunk *chunks;
    cg_inp split; // the fields of the line that was split last
} cg_draft;

#define CG_EACH_LINE(line, draft, section) \
    for (cg_draft_line * (line) = (draft)->first[section]; (line) && cg_draft_goes_on(draft); (line) = (line)->next)

// ---- draft.c

// The source is a file that cg_inp_read accepts. The caller releases the draft, also on failure.
cg_status cg_draft_open(cg_draft *draft, cg_span source, cg_task *task, cg_error *err);
void cg_draft_release(cg_draft *draft);

bool cg_draft_goes_on(cg_draft *draft); // counts a step of work, and now and then polls the task
void cg_draft_refuse(cg_draft *draft, const char *format, ...) __attribute__((format(printf, 2, 3)));
void *cg_draft_alloc(cg_draft *draft, size_t count, size_t item_bytes); // zeroed; NULL after a failure
const char *cg_draft_format(cg_draft *draft, const char *format, ...) __attribute__((format(printf, 2, 3)));

// ---- lines.c

const cg_inp *cg_draft_split(cg_draft *draft, const cg_draft_line *line); // valid until the next change or split
int cg_draft_element(cg_draft *draft, const cg_draft_line *line, int field, const cg_model *model, cg_name_space space);

const char *cg_draft_number(cg_draft *draft, double value);
const char *cg_draft_id(cg_draft *draft, const char *id); // in quotes if it needs them
const char *cg_draft_time(cg_draft *draft, int time_s);   // in a form that EPANET does not read a second early

// The field exists, or is the one after the last. Later columns stay where they are as far as there is room.
void cg_draft_set(cg_draft *draft, cg_draft_line *line, int field, const char *text);
void cg_draft_set_number(cg_draft *draft, cg_draft_line *line, int field, double value); // unless it says so already
void cg_draft_fill(cg_draft *draft, cg_draft_line *line, int field, const char *text);   // unless there is one
void cg_draft_erase(cg_draft *draft, cg_draft_line *line, int field, int count);
void cg_draft_comment_out(cg_draft *draft, cg_draft_line *line);

// ---- splices.c

#define CG_FIELDS(...) ((const char *const[]){__VA_ARGS__, NULL})

// Lays out fields, up to the first NULL, as a row of a table.
const char *cg_draft_row(cg_draft *draft, const char *const *fields);
// A new line: at the end of a section, below everything that it may name; or beside another line.
void cg_draft_append(cg_draft *draft, cg_inp_section section, const char *text);
void cg_draft_append_last(cg_draft *draft, cg_inp_section section, const char *text); // under a header of its own
void cg_draft_insert_before(cg_draft *draft, const cg_draft_line *line, const char *text);
void cg_draft_insert_after(cg_draft *draft, const cg_draft_line *line, const char *text);

// Appends the changed file to `out`, which the caller frees.
cg_status cg_draft_finish(cg_draft *draft, cg_bytes *out);
