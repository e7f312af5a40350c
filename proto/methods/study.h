// What the descriptions of the studies share.
#pragma once
#include "proto/methods/common.h"

extern const cg_member cg_study_params[];
extern const cg_member cg_study_result[]; // all but `table` and `conditions`
extern const cg_member cg_study_conditions[], cg_shard_params[], cg_readings_params[], cg_valves_params[];

// clang-format off
#define CG_STUDY_PARAMS {"every study", .shared = cg_study_params}
#define CG_MIN_PRESSURE_PARAM {"min_pressure", CG_AS_NUMBER, "20 psi or 14 m by default", CG_RANGE(-1e6, 1e6)}
#define CG_SHARD_PARAM {"shard", CG_AS_OBJECT, "Only this part of the rows", .members = cg_shard_params}
// clang-format on
