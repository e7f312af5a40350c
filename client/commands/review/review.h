// What `check`, `compare` and `shutdown` share: the network's file, the output files and the summary.
#pragma once
#include "client/formats/input/tables/known_network.h"
#include "client/map/crs.h"

typedef struct cg_review_job {
    const char *method, *title;
    const char *const *sections; // as in cg_review
    void *context;
    cg_known_network *network; // unless NULL, is loaded before write_params; the caller releases it
    // Each may be NULL. The first adds the params that no option's `param` covers. The second follows an input error,
    // to set client->blamed_path. The third sees the result before it is written.
    cg_status (*write_params)(void *context, cg_client *client, cg_writer *params);
    void (*blame)(void *context, cg_client *client);
    cg_status (*read_result)(void *context, cg_client *client, const cJSON *result);
    void (*print_more)(const char *path, const cJSON *result); // after the summary
} cg_review_job;

// Runs the method on the command's first operand, and does all the printing.
cg_status cg_review_submit(cg_client *client, const cg_review_job *job);

// clang-format off
#define CG_REVIEW_OUTPUT_OPTION \
    {"output", CG_OPTION_REPEATED, "FILE", "write an .html report with a map, or .json, .csv, .gpkg or .geojson", NULL}, \
    CG_CRS_OPTION
// clang-format on
