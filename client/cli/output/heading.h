// What every output of a run says ahead of its figures: which scenario was solved, and the warnings, gravest first.
// They are put at the head of the result itself, where each format finds them:
//
//     {"scenario_file": "a.json", "scenario_id": "Alternative A", "corrected": true, "warnings": [...], ...}
//
// The first three are there only if they apply.
#pragma once
#include "client/cli/client.h"

#include <stdio.h>

// From the command line and the parsed --scenario, which may be NULL. `result` is any JSON object.
cg_status cg_heading_add(const cJSON *result, const cg_arguments *arguments, const cJSON *scenario, cg_error *err);

// The same, from an object that has a heading already, such as the first message of a shard.
cg_status cg_heading_copy(const cJSON *result, const cJSON *from, cg_error *err);

// Writes the members that name the scenario into the writer's open object.
void cg_heading_write(cg_writer *writer, const cJSON *result);

typedef struct cg_heading_text {
    char text[400];
} cg_heading_text;

// "Alternative A (a.json), with EPANET's faults corrected"; empty for a plain run of the file.
cg_heading_text cg_heading_scenario(const cJSON *result);

// Each code once, with spaces between them.
cg_heading_text cg_heading_warning_codes(const cJSON *result);

// For CSV, which has no room but in columns: a comma and a cell for each member that the result has, or with
// `is_header` their names. The warnings are given by their codes.
void cg_heading_write_csv(FILE *stream, const cJSON *result, bool is_header);
char *cg_heading_csv_cells(const cJSON *result); // the same cells, from malloc, to repeat on every row; or NULL
