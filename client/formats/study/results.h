// A study's result, ready to be written. It borrows from the reply.
#pragma once
#include "client/cli/client.h"
#include "client/map/map.h"
#include "proto/array.h"

enum { CG_STUDY_FACTS = 20 };

typedef struct cg_study_table {
    const cg_reply *reply;
    const char *title, *source;
    const cJSON *scenario; // for a map, as is the next; see cg_map
    int epsg;
    size_t row_count, column_count;
    cg_map_column *columns; // [column_count]; the first holds the IDs
    const cg_map_column *rank;
    double rank_limit;
    cg_file new_file; // for a format that needs it

    size_t fact_count; // the conditions, then the study's summary
    cg_map_fact facts[CG_STUDY_FACTS];
    char fact_texts[3][400];
} cg_study_table;

// Release the table even after a failure.
cg_status cg_study_table_read(cg_study_table *table, const cg_reply *reply, cg_error *err);
// Only the columns, from the member of this name; none if there is no such member.
cg_status cg_study_columns_read(cg_study_table *table, const cg_reply *reply, const char *name, cg_error *err);
void cg_study_table_release(cg_study_table *table);

const cg_map_column *cg_study_find_column(const cg_study_table *table, const char *name); // or NULL

// A list of strings and nulls as [*count] pointers into it, from malloc. NULL when out of memory.
const char **cg_study_texts(const cJSON *list, size_t *count);

void cg_study_print_worst(const cg_study_table *table); // the first columns of the worst few rows
