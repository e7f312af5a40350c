// A chunk of a batch's results, as the writers of each format see it.
#pragma once
#include "client/cli/client.h"
#include "client/formats/input/scenarios/scenario_reader.h"
#include "proto/array.h"
#include "proto/codes.h"

enum { CG_BATCH_MAX_COLUMNS = 64 };

typedef struct cg_name_list {
    const char *const *ids; // [count] borrowed
    size_t count;
} cg_name_list;

// A column of the summary, with one value for each scenario; or a field, with one for each time and element too.
typedef struct cg_chunk_column {
    const char *group, *name; // the group is "scenarios", "nodes" or "links"
    cg_array array;
    const cg_name_list *elements; // of a field
    const cg_name_list *words;    // what its codes stand for, or NULL
} cg_chunk_column;

typedef struct cg_batch_results {
    // For the whole batch.
    size_t total;
    cJSON *base_scenario; // an object with the heading that names it; see client/cli/output/heading.h
    cg_name_list network_ids[2], selected_ids[2]; // of nodes, then of links
    cJSON *heading;                               // the first chunk: units, times, backend and the selected IDs
    int *times_s;                                 // [time_count]
    size_t time_count;

    // For one chunk.
    const cg_part *part;
    size_t done, first, count; // the scenarios before the chunk, in all and in the part; and those in it
    size_t summary_count, column_count;
    cg_chunk_column columns[CG_BATCH_MAX_COLUMNS]; // those of the summary first
} cg_batch_results;

// `network` is the result of network.load, and is borrowed.
cg_status cg_batch_results_init(cg_batch_results *results, const cJSON *network, cg_error *err);
void cg_batch_results_free(cg_batch_results *results); // accepts a zeroed one

// The columns last as long as the chunk.
cg_status cg_batch_results_read(cg_batch_results *results, const cg_part *part, const cg_reply *chunk, cg_error *err);

// Each gives a column's value i. Null is NaN, and the word is NULL for that and for a plain number.
double cg_chunk_column_value(const cg_chunk_column *column, size_t i);
const char *cg_chunk_column_word(const cg_chunk_column *column, size_t i);

const cg_chunk_column *cg_batch_results_find(const cg_batch_results *results,
                                             const char *name); // NULL if there is none
double cg_batch_results_number(const cg_batch_results *results, const char *name,
                               size_t row); // of the summary; NaN if none
