// The daemon's no_effect warnings about some scenarios of one request, turned into one of each kind for the whole file,
// which names the scenarios by their IDs and lines.
#pragma once
#include "client/formats/input/scenarios/scenario_reader.h"

#include <cjson/cJSON.h>

// Whether cg_no_effect_merge stands in for this warning of the result.
bool cg_no_effect_replaces(const cJSON *result, const cJSON *warning);

// Adds what the result says of the part to a list of warnings.
cg_status cg_no_effect_merge(cJSON *warnings, const cJSON *result, const cg_part *part, cg_error *err);
