#include "proto/methods/search.h"

const cg_member cg_search_params[] = {
    {"seconds", CG_AS_NUMBER, "How long to search; 60 by default, unless `evaluations` is given", CG_RANGE(0, 1e9),
     .excludes_least = true},
    {"evaluations", CG_AS_NUMBER, "How many scenarios to try. Without `seconds`, the search then repeats exactly",
     CG_RANGE(1, 1e15)},
    {"seed", CG_AS_WHOLE, CG_RANGE(0, INT32_MAX), CG_DEFAULT(1)},
    CG_SCENARIO_PARAM("[Changes](batches.md) to make first"),
    CG_CORRECTED_PARAM,
    CG_QUALITY_TYPE_PARAM,
    CG_INCLUDE_PARAM,
    CG_NETWORK_PARAMS,
    {0},
};

static const cg_member search[] = {
    {"feasible", CG_AS_BOOL, "Whether the answer keeps every limit"},
    {"best", CG_AS_NUMBER, "Its cost or misfit, if so"},
    {"evaluations seed", CG_AS_WHOLE},
    {"seconds", CG_AS_NUMBER},
    {"ended_by", CG_AS_CHOICE, .choices = "finished seconds evaluations interrupt"},
    {"history", CG_AS_OBJECT, "The best so far, as it fell",
     .members = CG_MEMBERS({"evaluations seconds best", CG_AS_ARRAY})},
    {0},
};

const cg_member cg_search_result[] = {
    CG_WITH(cg_study_result),
    {"search", CG_AS_OBJECT, .members = search},
    {"answer?", CG_AS_OBJECT, "What was found, as changes to the file", .derived = CG_DERIVED_SCENARIO},
    {0},
};

const cg_member cg_limit_params[] = {
    {"limits", CG_AS_OBJECT, "Pressures for some junctions, with null for no limit",
     .members = CG_MEMBERS({"node", CG_AS_LIST | CG_AS_CHOICE, .each = &cg_any_text, .choices = "all", CG_REQUIRED},
                           {"min_pressure", CG_AS_ARRAY}, {"max_pressure", CG_AS_ARRAY})},
    {"min_pressure", CG_AS_NUMBER,
     "For every other junction with a demand; without `limits`, 20 psi or 14 m by default", CG_RANGE(-1e6, 1e6)},
    {0},
};

const cg_member cg_breach_result[] = {
    {"limit", CG_AS_CHOICE, .choices = "min_pressure max_pressure max_velocity fire_flow end_level max_starts supply"},
    {"id?", CG_AS_TEXT, "Of the node or link"},
    {"case?", CG_AS_WHOLE, "The position of the loading case"},
    {"time?", CG_AS_WHOLE},
    {"value allowed", CG_AS_NUMBER, "For a fire flow, pressures; null where there is no water"},
    {0},
};
