// How a study's result names the rows that fail and those that have no result. The daemon writes it for a whole
// study, and cgctl for one that it merges from shards.
#pragma once
#include "proto/writer.h"

typedef struct cg_id_list {
    const char **ids; // [count]
    size_t count;
} cg_id_list;

typedef struct cg_study_failures {
    cg_id_list failing, missing; // each by falling badness
    bool are_links;
} cg_study_failures;

// Of a row's ranking value, less its own limit if it has one. A row without a value is the worst.
double cg_failure_badness(double value, bool worst_is_high);

void cg_failures_write_lists(cg_writer *writer, const cg_study_failures *failures); // "failing" and "missing"
void cg_failures_write_marks(cg_writer *writer, const cg_study_failures *failures); // "marked", if there are any

// Each writes into the open list "summary".
void cg_failures_write_lines(cg_writer *writer, const cg_study_failures *failures);
void cg_summary_write_line(cg_writer *writer, const char *label, const char *text);
