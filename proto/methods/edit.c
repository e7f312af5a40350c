// Writing a scenario into its network's file, and the elements that a scenario adds or removes.
#include "proto/methods/edit.h"
#include "proto/methods/common.h"

const cg_method_spec cg_network_edit_spec = {
    "Writes a scenario into a network's file, and changes only the lines that it affects.",
    CG_MEMBERS(CG_SCENARIO_PARAM("[Changes](editing.md) to write"), CG_NETWORK_PARAMS),
    CG_MEMBERS({"inp", CG_AS_FILE, "The new file, in the payload"}, CG_WITH(cg_timed_result)),
};

// clang-format off
#define SIGNED CG_RANGE(-1e12, 1e12)
#define NOT_NEGATIVE CG_RANGE(0, 1e12)
#define POSITIVE CG_RANGE(0, 1e12), .excludes_least = true
#define NODE_PARAMS \
    {"id", CG_AS_TEXT, CG_REQUIRED}, {"x", CG_AS_NUMBER, SIGNED}, {"y", CG_AS_NUMBER, SIGNED}, {"tag", CG_AS_TEXT}
#define LINK_PARAMS \
    {"id", CG_AS_TEXT, CG_REQUIRED}, {"from", CG_AS_TEXT, CG_REQUIRED}, {"to", CG_AS_TEXT, CG_REQUIRED}, \
    {"tag", CG_AS_TEXT}
#define LIST_OF(name, rows) {name, CG_AS_LIST, .each = CG_EACH (CG_AS_OBJECT, .members = (rows))}
// clang-format on

static const cg_member junction[] = {
    NODE_PARAMS,
    {"elevation", CG_AS_NUMBER, SIGNED, CG_REQUIRED},
    {"demand", CG_AS_NUMBER, SIGNED, CG_DEFAULT(0)},
    {"pattern", CG_AS_TEXT, "Without one it follows the file's default pattern"},
    {0},
};

static const cg_member reservoir[] = {
    NODE_PARAMS,
    {"head", CG_AS_NUMBER, SIGNED, CG_REQUIRED},
    {"pattern", CG_AS_TEXT},
    {0},
};

static const cg_member tank[] = {
    NODE_PARAMS,
    {"elevation", CG_AS_NUMBER, SIGNED, CG_REQUIRED},
    {"level", CG_AS_NUMBER, NOT_NEGATIVE, CG_REQUIRED},
    {"min_level", CG_AS_NUMBER, NOT_NEGATIVE, CG_DEFAULT(0)},
    {"max_level", CG_AS_NUMBER, NOT_NEGATIVE, CG_REQUIRED},
    {"tank_diameter", CG_AS_NUMBER, POSITIVE, .or_else = "diameter"},
    {"diameter", CG_AS_NUMBER, POSITIVE},
    {"min_volume", CG_AS_NUMBER, NOT_NEGATIVE, CG_DEFAULT(0)},
    {"curve", CG_AS_TEXT, "Volume against level"},
    {0},
};

static const cg_member pipe[] = {
    LINK_PARAMS,
    {"length", CG_AS_NUMBER, POSITIVE, CG_REQUIRED},
    {"diameter", CG_AS_NUMBER, POSITIVE, CG_REQUIRED},
    {"roughness", CG_AS_NUMBER, POSITIVE, CG_REQUIRED},
    {"minor_loss", CG_AS_NUMBER, NOT_NEGATIVE, CG_DEFAULT(0)},
    {"status", CG_AS_CHOICE, .choices = "open closed cv", CG_DEFAULT(0)},
    {0},
};

static const cg_member pump[] = {
    LINK_PARAMS,
    {"curve", CG_AS_TEXT, "Head against flow", .or_else = "power"},
    {"power", CG_AS_NUMBER, "In hp or kW", POSITIVE},
    {"speed", CG_AS_NUMBER, NOT_NEGATIVE},
    {"schedule", CG_AS_TEXT, "A speed pattern"},
    {0},
};

static const cg_member valve[] = {
    LINK_PARAMS,
    {"diameter", CG_AS_NUMBER, POSITIVE, CG_REQUIRED},
    {"type", CG_AS_CHOICE, .choices = "prv psv pbv fcv tcv gpv pcv", CG_REQUIRED},
    {"setting", CG_AS_NUMBER, "Of any but a GPV", NOT_NEGATIVE},
    {"minor_loss", CG_AS_NUMBER, NOT_NEGATIVE, CG_DEFAULT(0)},
    {"curve", CG_AS_TEXT, "Of a GPV or a PCV"},
    {0},
};

static const cg_member added[] = {
    LIST_OF("junctions", junction),
    LIST_OF("reservoirs", reservoir),
    LIST_OF("tanks", tank),
    LIST_OF("pipes", pipe),
    LIST_OF("pumps", pump),
    LIST_OF("valves", valve),
    {"patterns", CG_AS_OBJECT, "Factors, by ID", .each = &cg_any_array},
    {"curves", CG_AS_OBJECT, "Points, by ID", .each = &cg_any_array},
    {0},
};

static const cg_member removed[] = {
    {"nodes", CG_AS_LIST, "Their links go with them", .each = &cg_any_text},
    {"links", CG_AS_LIST, .each = &cg_any_text},
    {0},
};

const cg_member cg_structure_params[] = {
    {"add", CG_AS_OBJECT, "New elements; not in one scenario of a batch", .members = added},
    {"remove", CG_AS_OBJECT, "Likewise, elements to take away", .members = removed},
    {"tariff", CG_AS_OBJECT, "Likewise, [prices](schedule.md#tariffs) for every pump in place of the file's",
     .members = CG_MEMBERS({"time", CG_AS_ARRAY, "Seconds after midnight", CG_REQUIRED},
                           {"price", CG_AS_ARRAY, "Of a kWh, from that time on", CG_REQUIRED})},
    {0},
};
