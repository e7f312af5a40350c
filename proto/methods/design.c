#include "proto/methods/search.h"

#include "water/model/model.h"

static const cg_member sizes[] = {
    {"diameter", CG_AS_ARRAY, "0 is no pipe", CG_REQUIRED},
    {"cost", CG_AS_ARRAY, "Of a unit of length", CG_REQUIRED},
    {"roughness", CG_AS_ARRAY, "Of a new pipe; by default that of the one in the file"},
    {0},
};

static const cg_member params[] = {
    CG_SEARCH_PARAMS,
    CG_LIMIT_PARAMS,
    {"sizes", CG_AS_OBJECT, "The catalogue, of at most 200", .members = sizes, CG_REQUIRED},
    CG_IDS_PARAM("pipes", "The pipes to size"),
    {"keep_existing", CG_AS_BOOL, "A pipe may stay as it is, at no cost"},
    {"max_velocity", CG_AS_NUMBER, "In those pipes, without a fire", CG_RANGE(0, 1e9), .excludes_least = true},
    {"duration", CG_AS_WHOLE, "Seconds over which the limits hold; the file's by default", CG_RANGE(0, CG_MAX_TIME_S)},
    {"scenarios", CG_AS_LIST, "Loading cases besides the file's own",
     .each = CG_EACH (CG_AS_OBJECT, .derived = CG_DERIVED_SCENARIO)},
    {"table", CG_AS_OBJECT, "The same as a table", .members = cg_table_params},
    {"required", CG_AS_NUMBER | CG_AS_OBJECT, "The fire flow needed, for all junctions or by ID", CG_RANGE(0, 1e9),
     .each = &cg_any_number},
    {"fire_pressure", CG_AS_NUMBER, "To keep during a fire; `min_pressure` by default", CG_RANGE(-1e6, 1e6)},
    {"at", CG_AS_WHOLE | CG_AS_TEXT, "The time of the fires: `peak` (the default), seconds or `H:MM`"},
    {"front", CG_AS_BOOL, "Spend half of the search on the front of cost against resilience"},
    {0},
};

static const cg_member works[] = {
    {"link", CG_AS_LIST, .each = &cg_any_text},
    {"diameter cost length old_diameter unit_cost", CG_AS_ARRAY},
    {0},
};

static const cg_member front[] = {
    {"cost resilience", CG_AS_ARRAY},
    {"link", CG_AS_LIST, .each = &cg_any_text},
    {"diameter", CG_AS_ARRAY, "[design, link]"},
    {0},
};

const cg_method_spec cg_network_design_spec = {
    "Finds the [cheapest sizes of pipe](design.md) that keep the limits.",
    params,
    CG_MEMBERS(CG_WITH(cg_search_result), CG_BREACHES_RESULT, {"cost", CG_AS_NUMBER},
               {"table", CG_AS_OBJECT, "The works", .members = works},
               {"conditions", CG_AS_OBJECT, .members = cg_study_conditions, .each = &cg_any_number},
               {"fires?", CG_AS_OBJECT,
                .members = CG_MEMBERS({"count failing_before failing out_of_reach time", CG_AS_WHOLE})},
               {"front?", CG_AS_OBJECT, .members = front}),
};
