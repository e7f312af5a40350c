// The result of a check, a comparison or a shutdown (daemon/methods/review/review.h), ready to be written.
#pragma once
#include "client/cli/client.h"

typedef struct cg_review {
    const cg_reply *reply;
    const char *title, *source;
    const char *const *sections; // the result's members that the page shows beside the map; ends with NULL
    int epsg;                    // of --crs, or 0
} cg_review;

// Prints the first objects of a list in the result as a table, under a title. `columns` ends with NULL; those that
// the objects lack are left out. Prints nothing for an empty list.
void cg_review_print_list(const cJSON *result, const char *name, const char *title, const char *const *columns,
                          int most_rows);

const char *cg_review_unit(const cJSON *result, const char *column); // or NULL
