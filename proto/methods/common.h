// The parts that the descriptions of several methods share.
#pragma once
#include "proto/spec.h"

#include <stdint.h>

extern const cg_member cg_any_text, cg_any_whole, cg_any_number, cg_any_array, cg_text_or_null; // for `each`

extern const cg_member cg_method_params[], cg_solve_params[], cg_network_params[];
extern const cg_member cg_timed_result[]; // timing and warnings
extern const cg_member cg_solve_result[]; // and status, backend and device
extern const cg_member cg_chunk_start[], cg_iterations_result[], cg_units_result[], cg_verdicts_result[];
extern const cg_member cg_network_result[];                      // a network, as network.load describes it
extern const cg_member cg_table_params[], cg_summaries_result[]; // of a batch or a step
extern const cg_member cg_quality_criteria_params[];
extern const cg_member cg_network_part; // an item of `include`

// clang-format off
#define CG_METHOD_PARAMS {"every method", .shared = cg_method_params}
#define CG_SOLVE_PARAMS {"every solve", .shared = cg_solve_params}
#define CG_NETWORK_PARAMS {"every network method", .shared = cg_network_params}
#define CG_WITH(members) {"", .shared = (members)} // in a reply
#define CG_PERHAPS_WITH(members) {"?", .shared = (members)}

#define CG_IDS_PARAM(name, meaning) {name, CG_AS_LIST | CG_AS_CHOICE, meaning, .each = &cg_any_text, .choices = "all"}
#define CG_TEMPORARY_PARAM {"temporary", CG_AS_BOOL, "Release the handle when this connection closes"}
#define CG_INCLUDE_PARAM {"include", CG_AS_LIST, "Parts of the network to describe", .each = &cg_network_part}
#define CG_SCENARIO_PARAM(meaning) {"scenario", CG_AS_OBJECT, meaning, .derived = CG_DERIVED_SCENARIO}
#define CG_CORRECTED_PARAM \
    {"corrected", CG_AS_BOOL, "Give the right answer where [EPANET has a fault](epanet.md#epanets-faults)"}
#define CG_QUALITY_TYPE_PARAM \
    {"quality_type", CG_AS_TEXT, "In place of the file's: `none`, `chemical`, `age` or `trace:NODE`"}
#define CG_QUALITY_CRITERIA_PARAM \
    {"quality", CG_AS_OBJECT, "How [water quality](water-quality.md#summary) is summed up", .members = cg_quality_criteria_params}
// clang-format on
