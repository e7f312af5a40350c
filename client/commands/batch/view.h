// Where a batch's results go: --json, --output, and the overview for people.
#pragma once
#include "client/commands/batch/overview.h"
#include "client/formats/formats.h"

// Starts zeroed but for `client`.
typedef struct cg_batch_view {
    cg_client *client;
    cg_output output;
    bool omits_values; // in a format that does not need them, although the chunks have them for another
    cg_batch_results results;
    cg_overview overview;
} cg_batch_view;

// Opens each --output, in the format of its extension.
cg_status cg_batch_view_open(cg_batch_view *view, cg_error *err);
void cg_batch_view_release(cg_batch_view *view);

cg_status cg_batch_view_take(cg_batch_view *view, const cg_part *part, const cg_reply *chunk, cg_error *err);

// Commits the files and prints the overview. `result` is that of the last request.
cg_status cg_batch_view_finish(cg_batch_view *view, const char *subject, const cJSON *result, cg_error *err);
