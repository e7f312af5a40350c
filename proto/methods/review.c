// Checking a network, comparing plans for it, and shutting part of it down.
#include "proto/methods/study.h"

#include "water/model/model.h"

static const cg_member any_column = {
    .forms = CG_AS_ARRAY | CG_AS_LIST,
    .each = CG_EACH (CG_AS_TEXT | CG_AS_NUMBER | CG_AS_NULL, NULL),
};

static const cg_member review_result[] = {
    CG_WITH(cg_solve_result),
    {"summary", CG_AS_LIST, .each = CG_EACH (CG_AS_OBJECT, .members = CG_MEMBERS({"label text", CG_AS_TEXT}))},
    {"units?", CG_AS_OBJECT, .members = cg_units_result},
    {"unit_of?", CG_AS_OBJECT, "The unit of each column", .each = &cg_any_text},
    {"node_table? link_table?", CG_AS_OBJECT, "Columns of equal length", .each = &any_column},
    {"rank?", CG_AS_OBJECT, .members = CG_MEMBERS({"column worst", CG_AS_TEXT})},
    {0},
};

static const cg_member finding[] = {
    {"severity", CG_AS_CHOICE, .choices = "error warning note"},
    {"code message", CG_AS_TEXT},
    {"kind", CG_AS_CHOICE | CG_AS_NULL, "Of the elements", .choices = "node link pattern curve"},
    {"ids", CG_AS_LIST, .each = &cg_any_text},
    {"line", CG_AS_WHOLE | CG_AS_NULL},
    {"x y", CG_AS_NUMBER, "Of the first element"},
    {0},
};

const cg_method_spec cg_network_check_spec = {
    "Finds the [likely mistakes](checking.md) in a network.",
    CG_MEMBERS({"duration", CG_AS_WHOLE, "Seconds to simulate; by default the file's, as far as that is quick",
                CG_RANGE(0, CG_MAX_TIME_S)},
               CG_INCLUDE_PARAM, CG_NETWORK_PARAMS),
    CG_MEMBERS(CG_WITH(review_result), CG_PERHAPS_WITH(cg_network_result),
               {"findings", CG_AS_LIST, "Gravest first", .each = CG_EACH (CG_AS_OBJECT, .members = finding)},
               {"severities", CG_AS_OBJECT, .members = CG_MEMBERS({"error warning note", CG_AS_WHOLE})}),
};

static const cg_member chart[] = {
    {"title unit", CG_AS_TEXT},
    {"lines", CG_AS_LIST, "One for each label", .each = &cg_any_array},
    {0},
};

static const cg_member series[] = {
    {"time", CG_AS_ARRAY},
    {"labels", CG_AS_LIST, .each = &cg_any_text},
    {"charts", CG_AS_LIST, .each = CG_EACH (CG_AS_OBJECT, .members = chart)},
    {0},
};

static const cg_member plan_params[] = {
    {"name", CG_AS_TEXT, CG_REQUIRED},
    {"inp", CG_AS_FILE, "The plan's own file; the base's by default"},
    CG_SCENARIO_PARAM("[Changes](batches.md) to that file"),
    {0},
};

static const cg_member compare_params[] = {
    {"plans", CG_AS_LIST, .each = CG_EACH (CG_AS_OBJECT, .members = plan_params), CG_RANGE(1, 8), CG_REQUIRED},
    CG_SCENARIO_PARAM("Changes to the base alone"),
    {"duration", CG_AS_WHOLE, "Seconds to simulate; the base's by default", CG_RANGE(0, CG_MAX_TIME_S)},
    CG_MIN_PRESSURE_PARAM,
    {"required", CG_AS_NUMBER | CG_AS_OBJECT, "The fire flow needed, for all or by ID", CG_RANGE(0, 1e9),
     .each = &cg_any_number},
    {"at", CG_AS_WHOLE | CG_AS_TEXT, "The time of the fire: `peak` (the default), seconds or `H:MM`"},
    {"nodes", CG_AS_LIST, "At most 12, to have series of", .each = &cg_any_text},
    {"links", CG_AS_LIST, "Likewise", .each = &cg_any_text},
    CG_CORRECTED_PARAM,
    {"include", CG_AS_LIST, "Any part gives the topology, coordinates and values of all plans together",
     .each = &cg_network_part},
    CG_NETWORK_PARAMS,
    {0},
};

static const cg_member plan[] = {
    {"plan", CG_AS_TEXT},
    {"min_pressure", CG_AS_NUMBER, "Of any customer; null if one is cut off"},
    {"lowest_at", CG_AS_TEXT | CG_AS_NULL, "That customer, or the first to be cut off"},
    {"dry_customers", CG_AS_WHOLE, "Those who at some time get under 1% of their demand"},
    {"low_customers volume_unmet energy peak_power cost_per_day failing_hydrants", CG_AS_NUMBER},
    {0},
};

static const cg_member change[] = {
    {"plan id property", CG_AS_TEXT},
    {"kind", CG_AS_CHOICE, .choices = "node link pattern curve control rule option"},
    {"before after", CG_AS_NUMBER | CG_AS_TEXT | CG_AS_NULL},
    {"unit", CG_AS_TEXT | CG_AS_NULL},
    {"time", CG_AS_NUMBER, "Of a timed change"},
    {0},
};

static const cg_member hydrant[] = {
    {"plan node", CG_AS_TEXT},
    {"verdict", CG_AS_CHOICE, .choices = "pass fail"},
    {"flow_before flow_after", CG_AS_NUMBER},
    {0},
};

const cg_method_spec cg_network_compare_spec = {
    "[Compares](comparing.md) a network with other files or with scenarios.",
    compare_params,
    CG_MEMBERS(
        CG_WITH(review_result), CG_PERHAPS_WITH(cg_network_result), {"series", CG_AS_OBJECT, .members = series},
        {"plans", CG_AS_LIST, "The base first", .each = CG_EACH (CG_AS_OBJECT, .members = plan)},
        {"changes", CG_AS_LIST, "The first 10,000 of each plan", .each = CG_EACH (CG_AS_OBJECT, .members = change)},
        {"hydrants?", CG_AS_LIST, .each = CG_EACH (CG_AS_OBJECT, .members = hydrant)}),
};

static const cg_member shutdown_params[] = {
    CG_STUDY_PARAMS,
    {"link", CG_AS_TEXT, "The one to take out of service", CG_REQUIRED},
    {"valves", CG_AS_OBJECT, "Isolation valves: each on a link, beside a node", .members = cg_valves_params,
     CG_REQUIRED},
    {"duration", CG_AS_WHOLE, "Seconds to keep it shut", CG_RANGE(0, CG_MAX_TIME_S), CG_DEFAULT(86400)},
    CG_MIN_PRESSURE_PARAM,
    {0},
};

static const cg_member stuck_valve[] = {
    {"valve", CG_AS_TEXT},
    {"close_instead", CG_AS_LIST, .each = &cg_any_text},
    {"more_customers", CG_AS_WHOLE},
    {"open_to", CG_AS_TEXT | CG_AS_NULL, "A tank or reservoir that no valve then shuts off"},
    {0},
};

static const cg_member customer[] = {
    {"node", CG_AS_TEXT},
    {"state", CG_AS_CHOICE, .choices = "dry low"},
    {"after min_pressure pressure_change volume_lost", CG_AS_NUMBER},
    {0},
};

static const cg_member tank[] = {
    {"node", CG_AS_TEXT}, {"hours_to_empty hours_if_intact lowest_level", CG_AS_NUMBER}, {0}};

const cg_method_spec cg_network_shutdown_spec = {
    "Plans the [shutdown](shutdown.md) of one link.",
    shutdown_params,
    CG_MEMBERS(
        CG_WITH(review_result), CG_PERHAPS_WITH(cg_network_result), {"series", CG_AS_OBJECT, .members = series},
        {"valves", CG_AS_LIST, .each = CG_EACH (CG_AS_OBJECT, .members = CG_MEMBERS({"valve link node", CG_AS_TEXT}))},
        {"if_stuck", CG_AS_LIST, .each = CG_EACH (CG_AS_OBJECT, .members = stuck_valve)},
        {"customers", CG_AS_LIST, "Worst first", .each = CG_EACH (CG_AS_OBJECT, .members = customer)},
        {"tanks", CG_AS_LIST, .each = CG_EACH (CG_AS_OBJECT, .members = tank)},
        {"marked", CG_AS_OBJECT,
         .members = CG_MEMBERS({"label", CG_AS_TEXT}, {"links", CG_AS_LIST, .each = &cg_any_text})}),
};
