// How a study's result names the rows that fail and those that have no result. The daemon writes it for a whole
// study, and cgctl for one that it merges from shards.
#pragma once
#include "proto/writer.h"

// A table may have a column that names the link to blame for each failure, and a `note` that keeps a row out of the
// ranks.
#define CG_CAUSE_COLUMN "weakest_link"
#define CG_UNRANKED_NOTE "pump_suction"

typedef struct cg_id_list {
    const char **ids; // [count]
    size_t count;
} cg_id_list;

typedef struct cg_study_failures {
    cg_id_list failing, missing; // each by falling badness
    bool are_links;
    cg_id_list
        causes; // the cells of CG_CAUSE_COLUMN that are not empty, after cg_failures_sort_causes; NULL without it
} cg_study_failures;

// Of a row's ranking value, less its own limit if it has one. A row without a value is the worst.
double cg_failure_badness(double value, bool worst_is_high);

// Puts the commonest first, and equal ones together. False when memory runs out.
bool cg_failures_sort_causes(cg_id_list causes);

void cg_failures_write_lists(cg_writer *writer, const cg_study_failures *failures); // "failing", "missing", "to_fix"
void cg_failures_write_marks(cg_writer *writer, const cg_study_failures *failures); // "marked", if there are any

// Each writes into the open list "summary".
void cg_failures_write_lines(cg_writer *writer, const cg_study_failures *failures);
void cg_summary_write_line(cg_writer *writer, const char *label, const char *text);
