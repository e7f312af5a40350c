// Scenarios that stay in the daemon, and go on step by step.
#include "proto/methods/common.h"
#include "water/model/model.h"

enum { MAX_COUNT = 1 << 24 };

static const cg_member report[] = {
    CG_IDS_PARAM("nodes", "Nodes to report"),
    CG_IDS_PARAM("links", "Links to report"),
    {"fields", CG_AS_LIST | CG_AS_CHOICE, "[Fields](networks.md) to report", .choices = "all",
     .each = CG_EACH (CG_AS_TEXT, .derived = CG_DERIVED_FIELD_NAME)},
    {"precision", CG_AS_CHOICE, "Of the fields", .choices = "double single", CG_DEFAULT(0)},
    {"threshold", CG_AS_NUMBER, "The pressure that `nodes_below` counts from", CG_RANGE(-1e12, 1e12)},
    CG_IDS_PARAM("watch", "The junctions whose pressures the summary covers"),
    {"energy", CG_AS_BOOL, "Add `energy_kwh` and `energy_cost`", CG_DEFAULT(true)},
    {"max_velocity", CG_AS_BOOL, "Add the highest velocity"},
    CG_QUALITY_CRITERIA_PARAM,
    {"end_state", CG_AS_BOOL, "Return every step's state to go on from"},
    {0},
};

const cg_method_spec cg_simulation_open_spec = {
    "Keeps scenarios of a network behind a handle, to be [stepped](stepping.md), until it is released or this "
    "connection closes.",
    CG_MEMBERS({"count", CG_AS_WHOLE, "Of scenarios", CG_RANGE(1, MAX_COUNT), CG_DEFAULT(1)},
               CG_SCENARIO_PARAM("[Changes](batches.md) that every scenario starts with"),
               {"start_state", CG_AS_ARRAY, "An `end_state`, which every scenario starts from"}, CG_CORRECTED_PARAM,
               CG_QUALITY_TYPE_PARAM, {"quality", CG_AS_BOOL, "Simulate water quality too"},
               {"report", CG_AS_OBJECT, "What every step returns", .members = report}, CG_NETWORK_PARAMS),
    CG_MEMBERS({"handle device", CG_AS_TEXT}, {"count time", CG_AS_WHOLE}, {"threshold", CG_AS_NUMBER},
               {"backend", CG_AS_CHOICE, .choices = "cpu gpu"}, {"units", CG_AS_OBJECT, .members = cg_units_result},
               {"nodes?", CG_AS_OBJECT, .derived = CG_DERIVED_NODE_FIELDS},
               {"links?", CG_AS_OBJECT, .derived = CG_DERIVED_LINK_FIELDS}, CG_WITH(cg_timed_result)),
};

// clang-format off
#define HANDLE_PARAM {"handle", CG_AS_TEXT, "From `simulation.open`", CG_REQUIRED}
// clang-format on

const cg_method_spec cg_simulation_step_spec = {
    "Makes changes to a simulation's scenarios, takes them on, and returns their values at the end.",
    CG_MEMBERS(
        HANDLE_PARAM,
        {"seconds", CG_AS_WHOLE, "0 solves the scenarios where they stand", CG_RANGE(0, CG_MAX_TIME_S), CG_REQUIRED},
        {"table", CG_AS_OBJECT, "As in `network.batch`, with a row for each scenario", .members = cg_table_params},
        {"report", CG_AS_OBJECT,
         .members = CG_MEMBERS({"end_state", CG_AS_BOOL, "Return this step's state to go on from"})},
        {"progress", CG_AS_BOOL, "Send `progress` notifications"}, CG_METHOD_PARAMS),
    CG_MEMBERS({"scenarios", CG_AS_OBJECT, "A row for each scenario", .members = cg_summaries_result},
               {"nodes?", CG_AS_OBJECT, .derived = CG_DERIVED_NODE_FIELDS},
               {"links?", CG_AS_OBJECT, .derived = CG_DERIVED_LINK_FIELDS}, {"end_state?", CG_AS_ARRAY},
               CG_WITH(cg_solve_result)),
    .keeps_order = true,
};

const cg_method_spec cg_simulation_reset_spec = {
    "Takes scenarios of a simulation back to their start, and undoes their steps' changes.",
    CG_MEMBERS(HANDLE_PARAM,
               {"scenarios", CG_AS_ARRAY, "Their positions, or true or false for each scenario; all by default"},
               CG_METHOD_PARAMS),
    CG_MEMBERS({"count", CG_AS_WHOLE, "Of those that were reset"}),
    .keeps_order = true,
};
