// A streamed network result. Whatever grows with the duration waits in temporary files, one for each array, so that
// every output format can read it in its own order and memory holds one row.
#pragma once
#include "client/cli/client.h"
#include "water/model/field_kinds.h"

#include <stdio.h>

typedef enum cg_run_group { CG_RUN_NODES, CG_RUN_LINKS, CG_RUN_STEPS, CG_RUN_TRIALS, CG_RUN_COUNT } cg_run_group;
extern const char *const cg_run_group_names[CG_RUN_COUNT];

typedef struct cg_run_column {
    cg_run_group group;
    char name[32];
    cg_dtype dtype; // in the spool
    size_t width;   // values in a row; 1 for steps and trials
    size_t row_count;
    FILE *spool;
    double *row; // [width] the row last read
} cg_run_column;

enum { CG_RUN_MAX_COLUMNS = 32 };

// Starts zeroed.
typedef struct cg_results {
    const char *source;    // the path of the network's file; borrowed
    const cJSON *scenario; // for a map, as is the next; see cg_map
    int epsg;
    cg_reply reply; // everything that is not spooled; its iterations are plain lists
    cg_run_column times;
    cg_run_column columns[CG_RUN_MAX_COLUMNS];
    size_t column_count;
    FILE *events;        // one object of JSON on each line, or NULL when they were not asked for
    const char **ids[2]; // [id_count] by CG_RUN_NODES and CG_RUN_LINKS
    size_t id_count[2];
    const char *statistic;   // set by cg_results_reduce
    bool has_chosen_fields;  // by the user
    bool leads_with_quality; // it was asked for, so a map opens on it
} cg_results;

// Sends the request that was begun, which must ask for a binary stream. Release the results even after a failure.
cg_status cg_results_receive(cg_results *results, cg_client *client);
void cg_results_release(cg_results *results);

// What lies at a path of keys in the reply, such as "network.options.statistic"; NULL if nothing does.
const cJSON *cg_results_item(const cg_results *results, const char *path);
const char *cg_field_unit(cg_field field, const cJSON *units); // given a result's `units`; NULL if it has none
const cg_run_column *cg_results_column(const cg_results *results, cg_run_group group, const char *name); // or NULL

// Reading starts over for every column and for the events.
void cg_results_rewind(cg_results *results);
cg_status cg_run_column_read_row(cg_run_column *column, cg_error *err);
cg_status cg_results_read_row(cg_results *results, cg_error *err); // of the times, and every node and link column

// The results without the fields that the daemon sends only on request. The copy borrows everything.
cg_results cg_results_with_usual_fields(const cg_results *results);

// Replaces the rows by one, as the file's STATISTIC option asks, if it has one.
cg_status cg_results_reduce(cg_results *results, cg_error *err);

const char *cg_link_status_name(double code);
