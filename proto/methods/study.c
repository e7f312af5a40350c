// The studies of a water network. Values are in the file's units.
#include "proto/methods/study.h"

#include "proto/shard.h"
#include "water/study/leaks/signatures.h"

const cg_member cg_study_params[] = {
    CG_SCENARIO_PARAM("[Changes](batches.md) to make first"),
    {"demand_multiplier", CG_AS_NUMBER, CG_RANGE(0, 1e6), CG_DEFAULT(1)},
    {"at", CG_AS_WHOLE | CG_AS_TEXT, "`peak` (the default), seconds or `H:MM`"},
    {"tank_levels", CG_AS_CHOICE, "At that time", .choices = "simulated file", CG_DEFAULT(0)},
    CG_CORRECTED_PARAM,
    CG_QUALITY_TYPE_PARAM,
    CG_INCLUDE_PARAM,
    CG_NETWORK_PARAMS,
    {0},
};

const cg_member cg_shard_params[] = {
    {"index", CG_AS_WHOLE, "At most `count`", CG_RANGE(1, CG_MAX_SHARDS), CG_REQUIRED},
    {"count", CG_AS_WHOLE, CG_RANGE(1, CG_MAX_SHARDS), CG_REQUIRED},
    {0},
};

const cg_member cg_study_conditions[] = {
    {"time duration", CG_AS_WHOLE},
    {"at", CG_AS_CHOICE, .choices = "peak time"},
    {"tank_levels?", CG_AS_CHOICE, .choices = "simulated file"},
    {"demand_multiplier total_demand pressure_limit?", CG_AS_NUMBER},
    {0},
};

const cg_member cg_study_result[] = {
    CG_WITH(cg_solve_result),
    {"study", CG_AS_TEXT},
    {"units", CG_AS_OBJECT, .members = cg_units_result},
    CG_PERHAPS_WITH(cg_network_result),
    {"unit_of", CG_AS_OBJECT, "The unit of each column", .each = &cg_any_text},
    {"sorted?", CG_AS_BOOL, "In a shard: whether the rows are worst first"},
    {"failing?", CG_AS_LIST, "The rows that fail, worst first", .each = &cg_any_text},
    {"missing?", CG_AS_LIST, "The rows that did not converge", .each = &cg_any_text},
    {"marked?", CG_AS_OBJECT, "What a map marks",
     .members = CG_MEMBERS({"label", CG_AS_TEXT}, {"nodes? links?", CG_AS_LIST, .each = &cg_any_text})},
    {"rank", CG_AS_OBJECT,
     .members = CG_MEMBERS({"column limit_column?", CG_AS_TEXT}, {"worst", CG_AS_CHOICE, .choices = "low high"},
                           {"limit?", CG_AS_NUMBER})},
    {"summary", CG_AS_LIST, .each = CG_EACH (CG_AS_OBJECT, .members = CG_MEMBERS({"label text", CG_AS_TEXT}))},
    {"iterations", CG_AS_OBJECT,
     .members = CG_MEMBERS(CG_WITH(cg_iterations_result), {"batches solves trials", CG_AS_WHOLE})},
    {0},
};

// clang-format off
#define DURATION_PARAM {"duration", CG_AS_WHOLE, "Seconds to simulate", CG_RANGE(0, CG_MAX_TIME_S), CG_DEFAULT(0)}
#define SYSTEM_SPREAD_PARAM(usual) \
    {"system_spread", CG_AS_NUMBER, "The spread of all demands together", CG_RANGE(0, 1), CG_DEFAULT(usual)}
// clang-format on

static const cg_member fireflow_params[] = {
    CG_STUDY_PARAMS,
    CG_IDS_PARAM("nodes", "The hydrants"),
    {"tag", CG_AS_TEXT, "Only the junctions that have this tag"},
    CG_MIN_PRESSURE_PARAM,
    {"max_flow", CG_AS_NUMBER, "10,000 gpm or 630 L/s by default", CG_RANGE(0, 1e9), .excludes_least = true},
    {"max_velocity", CG_AS_NUMBER, CG_RANGE(0, 1e9), .excludes_least = true},
    {"required", CG_AS_NUMBER | CG_AS_OBJECT, "The flow needed, for all or by ID", CG_RANGE(0, 1e9),
     .each = &cg_any_number},
    CG_SHARD_PARAM,
    {0},
};

static const cg_member fireflow_table[] = {
    {"node", CG_AS_LIST, .each = &cg_any_text},
    {"static_pressure available_flow residual_pressure hydrant_flow", CG_AS_ARRAY},
    {"required_flow? pressure_at_available?", CG_AS_ARRAY},
    {"limiting_node limiting_link? weakest_link?", CG_AS_LIST, .each = &cg_text_or_null},
    {"limited_by", CG_AS_LIST,
     .each =
         CG_EACH (CG_AS_CHOICE,
                  .choices = "own_pressure other_pressure velocity cut_off not_converged max_flow static_pressure")},
    {"verdict?", CG_AS_LIST, .each = CG_EACH (CG_AS_CHOICE | CG_AS_NULL, .choices = "pass fail")},
    {"note", CG_AS_LIST, .each = CG_EACH (CG_AS_CHOICE | CG_AS_NULL, .choices = "cannot_be_drawn pump_suction")},
    {0},
};

const cg_method_spec cg_network_fireflow_spec = {
    "Finds the [flow that each hydrant can give](studies.md).",
    fireflow_params,
    CG_MEMBERS(
        CG_WITH(cg_study_result), {"table", CG_AS_OBJECT, .members = fireflow_table},
        {"to_fix?", CG_AS_LIST, "The links that cause failures, the most first",
         .each = CG_EACH (CG_AS_OBJECT, .members = CG_MEMBERS({"link", CG_AS_TEXT}, {"failures", CG_AS_WHOLE}))},
        {"conditions", CG_AS_OBJECT,
         .members = CG_MEMBERS(CG_WITH(cg_study_conditions), {"max_flow max_velocity? required?", CG_AS_NUMBER})}),
};

const cg_member cg_valves_params[] = {
    {"link", CG_AS_LIST | CG_AS_CHOICE, .each = &cg_any_text, .choices = "all", CG_REQUIRED},
    {"node", CG_AS_LIST | CG_AS_CHOICE, .each = &cg_any_text, .choices = "all", CG_REQUIRED},
    {"id", CG_AS_LIST, "Their own names; `LINK@NODE` by default", .each = &cg_any_text},
    {0},
};

static const cg_member criticality_params[] = {
    CG_STUDY_PARAMS,
    CG_IDS_PARAM("links", "The links to close"),
    CG_MIN_PRESSURE_PARAM,
    DURATION_PARAM,
    {"valves", CG_AS_OBJECT, "Isolation valves: each on a link, beside a node", .members = cg_valves_params},
    CG_SHARD_PARAM,
    {0},
};

static const cg_member criticality_table[] = {
    {"link", CG_AS_LIST, .each = &cg_any_text},
    {"demand_lost nodes_affected min_pressure junctions_cut_off volume_lost?", CG_AS_ARRAY},
    {"segment? segment_links? valves_to_close?", CG_AS_ARRAY},
    {"segment_members?", CG_AS_LIST, "The IDs of its links, with spaces between them", .each = &cg_any_text},
    {"min_pressure_node", CG_AS_LIST, .each = &cg_text_or_null},
    {0},
};

const cg_method_spec cg_network_criticality_spec = {
    "Ranks links by the [demand lost while each is closed](studies.md).",
    criticality_params,
    CG_MEMBERS(CG_WITH(cg_study_result), {"table", CG_AS_OBJECT, .members = criticality_table},
               {"conditions", CG_AS_OBJECT,
                .members = CG_MEMBERS(CG_WITH(cg_study_conditions),
                                      {"no_demand_at? full_demand_at? pressure_exponent?", CG_AS_NUMBER})}),
};

static const cg_member uncertainty_params[] = {
    CG_IDS_PARAM("nodes", "The junctions to study"),
    {"accuracy", CG_AS_NUMBER, "Replaces a looser `ACCURACY` in the file", CG_RANGE(1e-12, 0.1)},
    {"demand_spread", CG_AS_NUMBER, "The standard deviation of each junction's factor", CG_RANGE(0, 1),
     CG_DEFAULT(0.1)},
    {"roughness_spread", CG_AS_NUMBER, "That of each pipe's factor", CG_RANGE(0, 1), CG_DEFAULT(0.1)},
    {"distribution", CG_AS_CHOICE, .choices = "lognormal normal uniform", CG_DEFAULT(0)},
    {"seed", CG_AS_WHOLE, CG_RANGE(0, INT32_MAX), CG_DEFAULT(1)},
    CG_STUDY_PARAMS,
    {0},
};

// Which columns there are depends on the percentiles or the sensors.
static const cg_member uncertainty_result[] = {
    CG_WITH(cg_study_result),
    {"table", CG_AS_OBJECT, "Columns of equal length",
     .members = CG_MEMBERS({"node", CG_AS_LIST, .each = &cg_any_text}), .each = &cg_any_array},
    {"conditions", CG_AS_OBJECT, .members = cg_study_conditions, .each = &cg_any_number},
    {0},
};

static const cg_member montecarlo_params[] = {
    {"every study of uncertainty", .shared = uncertainty_params},
    SYSTEM_SPREAD_PARAM(0),
    DURATION_PARAM,
    {"samples", CG_AS_WHOLE, CG_RANGE(1, 1e9), CG_DEFAULT(1000)},
    {"first_sample", CG_AS_WHOLE, CG_RANGE(0, 1e9), CG_DEFAULT(0)},
    CG_MIN_PRESSURE_PARAM,
    {"percentiles", CG_AS_ARRAY, "Rising; 5, 50 and 95 by default"},
    {"keep", CG_AS_CHOICE, "What to return of each sample", .choices = "none pressures all", CG_DEFAULT(0)},
    {0},
};

static const cg_member samples[] = {
    {"columns?", CG_AS_LIST, "In a stream, with the first chunk and the result", .each = &cg_any_text},
    {"values?", CG_AS_ARRAY, "[sample, column]"},
    {0},
};

const cg_method_spec cg_network_montecarlo_spec = {
    "Finds the [spread of pressures](montecarlo.md) under uncertain demands and roughness.",
    montecarlo_params,
    CG_MEMBERS(CG_WITH(uncertainty_result), {"verdicts", CG_AS_OBJECT, .members = cg_verdicts_result},
               {"low_samples", CG_AS_WHOLE}, {"samples?", CG_AS_OBJECT, .members = samples}),
    CG_MEMBERS(CG_WITH(cg_chunk_start), {"samples", CG_AS_OBJECT, .members = samples}),
};

const cg_member cg_readings_params[] = {
    {"times", CG_AS_ARRAY, "Rising seconds", CG_REQUIRED},
    {"values", CG_AS_ARRAY, "[time, sensor], with null for a gap", CG_REQUIRED},
    {"clock", CG_AS_BOOL, "The times count from midnight"},
    {0},
};

static const cg_member leaks_params[] = {
    {"every study of uncertainty", .shared = uncertainty_params},
    SYSTEM_SPREAD_PARAM(0.05),
    {"sensors", CG_AS_LIST, "IDs, alone or after `pressure:`, `head:`, `level:` or `flow:`", .each = &cg_any_text,
     CG_RANGE(1, CG_MAX_SENSORS), CG_REQUIRED},
    {"size", CG_AS_NUMBER, "The leak's flow, or the first guess at it", CG_RANGE(1e-9, 1e9)},
    {"observed", CG_AS_OBJECT, .members = cg_readings_params},
    {"noise", CG_AS_NUMBER, "Of one pressure reading; estimated by default", CG_RANGE(0, 1e6)},
    {"flow_noise", CG_AS_NUMBER, "Of one flow reading; estimated by default", CG_RANGE(0, 1e9)},
    {"bias", CG_AS_NUMBER, "Of a pressure sensor, at every time", CG_RANGE(0, 1e3)},
    {0},
};

static const cg_member left_out[] = {
    {"sensor", CG_AS_TEXT},
    {"cause", CG_AS_CHOICE, .choices = "dropout stuck spike at_odds"},
    {"from to count", CG_AS_WHOLE},
    {0},
};

static const cg_member fit[] = {
    {"error_scale", CG_AS_NUMBER, "The model's errors as a multiple of those stated"},
    {"misfit_without_leak significance", CG_AS_NUMBER},
    {"leak_flow_low leak_flow_high", CG_AS_NUMBER, "The range that holds the leak's size with a probability of 95%"},
    {"left_out?", CG_AS_LIST, "The first 1,000 stretches of readings that were not used",
     .each = CG_EACH (CG_AS_OBJECT, .members = left_out)},
    {0},
};

const cg_method_spec cg_network_leaks_spec = {
    "Finds what sensors would see of a [leak](leaks.md), or which junction explains their readings.",
    leaks_params,
    CG_MEMBERS(CG_WITH(uncertainty_result), {"fit?", CG_AS_OBJECT, .members = fit}),
};
