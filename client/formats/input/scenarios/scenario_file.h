// --scenario FILE: one scenario as JSON, for any command that takes it.
#pragma once
#include "client/cli/client.h"

// Rows for the option table of each command that takes a scenario.
#define CG_CORRECTED_OPTION                                                                                    \
    {                                                                                                          \
        "corrected", CG_OPTION_FLAG, NULL, "give the right answer where EPANET has a known fault", "corrected" \
    }
#define CG_QUALITY_TYPE_OPTION                                                      \
    {                                                                               \
        "quality-type", CG_OPTION_TEXT, "age|chemical|trace:NODE",                  \
            "the water quality to simulate, in place of the file's", "quality_type" \
    }

// Parses one JSON object. On failure err->line is the line of the text at fault, from 1.
cg_status cg_scenario_parse(const char *text, size_t size_bytes, cJSON **out, cg_error *err);

// *out is NULL when the option was not given; the caller deletes it. A failure is blamed on that file.
cg_status cg_scenario_option_read(cg_client *client, cJSON **out);
void cg_scenario_write(cg_writer *params, const cJSON *scenario); // as "scenario"; nothing for NULL

// After a failed call: blames that file if the daemon refused the scenario.
void cg_scenario_option_blame(cg_client *client);
