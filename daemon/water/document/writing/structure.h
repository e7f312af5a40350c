// Adds elements to a model's file and removes others. Thread-safe.
#pragma once
#include "proto/bytes.h"
#include "water/document/reader.h"

enum { CG_NEW_LINE_FIELDS = 12 };

typedef struct cg_new_line {
    cg_inp_section section;
    const char *fields[CG_NEW_LINE_FIELDS]; // up to the first NULL; without quotes
} cg_new_line;

// The price of a kWh for every pump, from each time of day on. It repeats after the day of its last time.
typedef struct cg_tariff {
    int count;          // 0 leaves the file's prices
    const int *clock_s; // [count] rising, from midnight of the first day
    const double *prices;
} cg_tariff;

typedef struct cg_structure {
    cg_tariff tariff;
    bool *is_removed[2];      // by CG_NODES and CG_LINKS, for each element; a removed node's links are marked too
    const cg_new_line *lines; // [line_count]
    int line_count;
} cg_structure;

// Whether a control goes with its link or its node.
static inline bool cg_structure_drops(const cg_structure *structure, const cg_control *control)
{
    return structure->is_removed[CG_LINKS][control->link] ||
           (control->node != CG_NONE && structure->is_removed[CG_NODES][control->node]);
}

// Shortens the pattern step if the tariff needs it (tariff.c).
struct cg_draft;
void cg_write_tariff(struct cg_draft *draft, const cg_model *model, const cg_tariff *tariff);

// Appends the changed file to `out`, which the caller frees, also on failure. An element takes with it every line that
// is about it, its controls, and its actions in rules; a rule that tests it, or a trace from it, fails with
// CG_ERR_INPUT. Whether the new lines make sense is for cg_inp_read to say.
cg_status cg_document_restructure(const cg_model *model, const cg_structure *structure, cg_task *task, cg_bytes *out,
                                  cg_error *err);
