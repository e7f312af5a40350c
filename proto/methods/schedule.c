#include "proto/methods/search.h"

#include "water/model/model.h"

static const cg_member params[] = {
    CG_SEARCH_PARAMS,
    CG_LIMIT_PARAMS,
    CG_IDS_PARAM("pumps", "The pumps to schedule; the rest keep their controls"),
    {"max_starts", CG_AS_WHOLE, "Of each pump, counted round the clock", CG_RANGE(0, 1e6)},
    {"step", CG_AS_WHOLE, "Seconds between the times at which a pump may switch", CG_RANGE(1, CG_MAX_TIME_S),
     CG_DEFAULT(3600)},
    {"duration", CG_AS_WHOLE, "Seconds; by default the file's, or a day if it has none", CG_RANGE(1, CG_MAX_TIME_S)},
    CG_IDS_PARAM("variable_speed", "The pumps whose speed may vary; none by default"),
    {"min_speed", CG_AS_NUMBER, "Of those, while they run", CG_RANGE(0.01, 10), CG_DEFAULT(0.7)},
    {"max_speed", CG_AS_NUMBER, CG_RANGE(0.01, 10), CG_DEFAULT(1)},
    {0},
};

static const cg_member pumps[] = {
    {"link runs", CG_AS_LIST, .each = &cg_any_text},
    {"cost starts hours energy own_cost own_starts", CG_AS_ARRAY},
    {0},
};

static const cg_member operation[] = {
    {"cost energy", CG_AS_NUMBER},
    {"feasible", CG_AS_BOOL},
    {"time", CG_AS_ARRAY, "Of each hydraulic step"},
    {"speed price", CG_AS_ARRAY, "[time, pump]"},
    {"level", CG_AS_ARRAY, "[time, tank]"},
    {0},
};

static const cg_member tank[] = {{"id", CG_AS_TEXT}, {"min_level max_level", CG_AS_NUMBER}, {0}};

const cg_method_spec cg_network_schedule_spec = {
    "Finds the [cheapest times to run the pumps](schedule.md).",
    params,
    CG_MEMBERS(
        CG_WITH(cg_search_result), CG_BREACHES_RESULT, {"cost saving", CG_AS_NUMBER},
        {"table", CG_AS_OBJECT, .members = pumps},
        {"conditions", CG_AS_OBJECT, .members = cg_study_conditions, .each = &cg_any_number},
        {"speeds", CG_AS_ARRAY, "[pump, step]; 0 is off"},
        {"start_clock", CG_AS_WHOLE, "The time of day at time 0, in seconds"},
        {"tanks", CG_AS_LIST, .each = CG_EACH (CG_AS_OBJECT, .members = tank)},
        {"scheduled own", CG_AS_OBJECT, "A run of the answer, and of the file's own operation", .members = operation}),
};
