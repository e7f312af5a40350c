// Loading a water network, and simulating it once or in a batch. Values are in the file's units.
#include "proto/methods/common.h"
#include "water/model/model.h"

const cg_member cg_network_params[] = {
    {"inp", CG_AS_FILE, "An EPANET input file, gzipped or not", .or_else = "handle"},
    {"handle", CG_AS_TEXT, "From `network.load`"},
    CG_SOLVE_PARAMS,
    {0},
};

const cg_member cg_network_part = {.forms = CG_AS_CHOICE,
                                   .choices = "ids topology coordinates values patterns curves controls"};
const cg_member cg_units_result[] = {{"flow head pressure diameter velocity quality?", CG_AS_TEXT}, {0}};
const cg_member cg_verdicts_result[] = {{"solved cut_off not_converged", CG_AS_WHOLE}, {0}};

static const cg_member options[] = {
    {"duration hydraulic_step report_step report_start start_clock", CG_AS_WHOLE},
    {"statistic", CG_AS_CHOICE, .choices = "none average minimum maximum range"},
    {"headloss", CG_AS_CHOICE, .choices = "H-W D-W C-M"},
    {"demand_model", CG_AS_CHOICE, .choices = "DDA PDA"},
    {"accuracy specific_gravity", CG_AS_NUMBER},
    {"flow_code pressure_code", CG_AS_WHOLE, "As in EPANET's binary output"},
    {"quality", CG_AS_CHOICE, .choices = "none chemical age trace"},
    {"bulk_order wall_order", CG_AS_NUMBER, "Of the reactions"},
    {"chemical? trace_node?", CG_AS_TEXT},
    {0},
};

static const cg_member nodes[] = {
    {"id", CG_AS_LIST, .each = &cg_any_text},
    {"type?", CG_AS_LIST, .each = CG_EACH (CG_AS_CHOICE, .choices = "junction reservoir tank")},
    {"x? y? elevation? base_demand? emitter? initial_level? min_level? max_level? area?", CG_AS_ARRAY},
    {"tag?", CG_AS_LIST, .each = &cg_text_or_null},
    {0},
};

static const cg_member links[] = {
    {"id", CG_AS_LIST, .each = &cg_any_text},
    {"type?", CG_AS_LIST, .each = CG_EACH (CG_AS_CHOICE, .choices = "cv pipe pump prv psv pbv fcv tcv gpv pcv")},
    {"from? to? vertex_count? vertices? length? diameter? roughness? minor_loss? setting? status?", CG_AS_ARRAY},
    {"tag? curve?", CG_AS_LIST, .each = &cg_text_or_null},
    {0},
};

static const cg_member curve[] = {
    {"use", CG_AS_CHOICE | CG_AS_NULL, .choices = "head efficiency volume headloss valve"},
    {"points", CG_AS_ARRAY},
    {0},
};

static const cg_member control[] = {
    {"position line time?", CG_AS_WHOLE},
    {"link node?", CG_AS_TEXT},
    {"status", CG_AS_CHOICE, .choices = "closed open active"},
    {"trigger", CG_AS_CHOICE, .choices = "below above time clocktime"},
    {"setting? level?", CG_AS_NUMBER},
    {"enabled", CG_AS_BOOL},
    {0},
};

const cg_member cg_network_result[] = {
    {"title", CG_AS_LIST, .each = &cg_any_text},
    {"counts", CG_AS_OBJECT,
     .members = CG_MEMBERS({"nodes links junctions reservoirs tanks pipes pumps valves controls rules", CG_AS_WHOLE})},
    {"options", CG_AS_OBJECT, .members = options},
    {"nodes?", CG_AS_OBJECT, .members = nodes},
    {"links?", CG_AS_OBJECT, .members = links},
    {"patterns?", CG_AS_OBJECT, .each = &cg_any_array},
    {"curves?", CG_AS_OBJECT, .each = CG_EACH (CG_AS_OBJECT, .members = curve)},
    {"controls?", CG_AS_LIST, .each = CG_EACH (CG_AS_OBJECT, .members = control)},
    {0},
};

const cg_method_spec cg_network_load_spec = {
    "Reads and analyses a water network, and keeps it behind a handle.",
    CG_MEMBERS(CG_NETWORK_PARAMS,
               CG_SCENARIO_PARAM("Describe the network with its `add` and `remove`; the handle is still the file's"),
               CG_INCLUDE_PARAM, CG_TEMPORARY_PARAM),
    CG_MEMBERS({"handle", CG_AS_TEXT}, {"units", CG_AS_OBJECT, .members = cg_units_result}, CG_WITH(cg_network_result),
               CG_WITH(cg_timed_result)),
};

static const cg_member run_params[] = {
    {"duration", CG_AS_WHOLE, "Seconds, in place of the file's", CG_RANGE(0, CG_MAX_TIME_S)},
    CG_SCENARIO_PARAM("[Changes](batches.md) to make first"),
    {"start_state", CG_AS_ARRAY, "An earlier run's `end_state`; in a batch, one for all or one for each"},
    CG_CORRECTED_PARAM,
    CG_QUALITY_TYPE_PARAM,
    CG_NETWORK_PARAMS,
    {0},
};

static const cg_member selection[] = {
    CG_IDS_PARAM("nodes", "Nodes to report"),
    CG_IDS_PARAM("links", "Links to report"),
    {"fields", CG_AS_LIST | CG_AS_CHOICE, "[Fields](networks.md) to report", .choices = "all",
     .each = CG_EACH (CG_AS_TEXT, .derived = CG_DERIVED_FIELD_NAME)},
    {"times", CG_AS_ARRAY | CG_AS_CHOICE, "Report times, in seconds, or the end of the run", .choices = "end"},
    {"end_state", CG_AS_BOOL, "Return the state to go on from"},
    {0},
};

static const cg_member selected_rows[] = {
    {"units?", CG_AS_OBJECT, .members = cg_units_result},
    {"times? end_state?", CG_AS_ARRAY},
    {"nodes?", CG_AS_OBJECT, .derived = CG_DERIVED_NODE_FIELDS},
    {"links?", CG_AS_OBJECT, .derived = CG_DERIVED_LINK_FIELDS},
    {0},
};

static const cg_member solve_report[] = {
    {"every report", .shared = selection},
    CG_QUALITY_CRITERIA_PARAM,
    {"steps", CG_AS_BOOL, "List the time steps", CG_DEFAULT(true)},
    {"trials", CG_AS_BOOL, "List the trials"},
    {"events", CG_AS_BOOL, "List the changes of status"},
    {0},
};

static const cg_member solve_params[] = {
    {"every run", .shared = run_params},
    {"method", CG_AS_CHOICE, "For each trial's heads", .choices = "auto direct cg", CG_DEFAULT(0)},
    {"quality", CG_AS_BOOL, "False skips water quality", CG_DEFAULT(true)},
    CG_INCLUDE_PARAM,
    {"report", CG_AS_OBJECT, .members = solve_report},
    {0},
};

static const cg_member event[] = {
    {"time line?", CG_AS_WHOLE},
    {"kind", CG_AS_CHOICE, .choices = "pipe pump valve tank"},
    {"id state previous? node? rule?", CG_AS_TEXT},
    {"setting? level?", CG_AS_NUMBER},
    {"cause?", CG_AS_CHOICE, .choices = "hydraulics pattern control rule scenario"},
    {0},
};

static const cg_member solve_rows[] = {
    CG_WITH(selected_rows),
    {"steps?", CG_AS_OBJECT, .members = CG_MEMBERS({"time count microseconds", CG_AS_ARRAY})},
    {"trials?", CG_AS_OBJECT, .members = CG_MEMBERS({"residual microseconds", CG_AS_ARRAY})},
    {"events?", CG_AS_LIST, .each = CG_EACH (CG_AS_OBJECT, .members = event)},
    {0},
};

static const cg_member extreme[] = {{"value", CG_AS_NUMBER}, {"node? link?", CG_AS_TEXT}, {"time", CG_AS_WHOLE}, {0}};

static const cg_member energy[] = {
    {"kwh peak_kw demand_charge cost_per_day", CG_AS_NUMBER},
    {"pumps", CG_AS_LIST,
     .each = CG_EACH (CG_AS_OBJECT,
                      .members = CG_MEMBERS({"id", CG_AS_TEXT}, {"utilization efficiency kwh_per_volume", CG_AS_NUMBER},
                                            {"mean_kw peak_kw cost_per_day kwh", CG_AS_NUMBER}))},
    {0},
};

static const cg_member solve_result[] = {
    CG_WITH(cg_solve_result),
    CG_WITH(solve_rows),
    {"iterations", CG_AS_OBJECT, .members = cg_iterations_result},
    {"method?", CG_AS_CHOICE, .choices = "direct cg"},
    {"cg_iterations?", CG_AS_WHOLE, "Of conjugate gradients, in all trials"},
    {"network", CG_AS_OBJECT, .members = cg_network_result},
    {"summary", CG_AS_OBJECT,
     .members = CG_MEMBERS({"duration report_start end_time steps trials epanet_warning", CG_AS_WHOLE},
                           {"lowest_pressure highest_pressure", CG_AS_OBJECT | CG_AS_NULL, .members = extreme})},
    {"checks", CG_AS_OBJECT,
     .members = CG_MEMBERS({"mass_imbalance headloss_error", CG_AS_OBJECT | CG_AS_NULL, .members = extreme})},
    {"flow_balance", CG_AS_OBJECT,
     .members = CG_MEMBERS({"inflow consumers emitters leakage outflow deficit storage ratio", CG_AS_NUMBER})},
    {"energy?", CG_AS_OBJECT, .members = energy},
    {"quality_summary?", CG_AS_OBJECT,
     .members = CG_MEMBERS({"highest lowest", CG_AS_OBJECT | CG_AS_NULL, .members = extreme},
                           {"window detection_time?", CG_AS_WHOLE}, {"detection_node?", CG_AS_TEXT},
                           {"threshold?", CG_AS_NUMBER, "If there are sensors"},
                           {"hazard?", CG_AS_NUMBER, "Of a chemical, if it was given or there are sensors"},
                           {"low high share_outside mass_consumed? volume_consumed?", CG_AS_NUMBER})},
    {"mass_balance?", CG_AS_OBJECT,
     .members = CG_MEMBERS({"initial inflow outflow reacted final ratio", CG_AS_NUMBER},
                           {"bulk_per_hour wall_per_hour tank_per_hour source_per_hour", CG_AS_NUMBER})},
    {0},
};

const cg_method_spec cg_network_solve_spec = {
    "Simulates a water network.",
    solve_params,
    solve_result,
    CG_MEMBERS(CG_WITH(cg_chunk_start), CG_WITH(solve_rows)),
};

static const cg_member observed_series[] = {
    {"node", CG_AS_TEXT, .or_else = "link"},
    {"link", CG_AS_TEXT},
    {"field", CG_AS_TEXT, "A hydraulic field that is a number", .derived = CG_DERIVED_FIELD_NAME, CG_REQUIRED},
    {"times", CG_AS_ARRAY, "Seconds; the report times by default"},
    {"values", CG_AS_ARRAY, "With null for a gap", CG_REQUIRED},
    {"weight", CG_AS_NUMBER, CG_RANGE(0, 1e30), CG_DEFAULT(1)},
    {0},
};

#define VARIABLES CG_EACH (CG_AS_CHOICE, .choices = "roughness diameter demand emitter setting speed")

static const cg_member weights[] = {
    {"nodes", CG_AS_OBJECT, "For a field, [scenario, time, node]", .each = CG_EACH (CG_AS_ARRAY)},
    {"links", CG_AS_OBJECT, .each = CG_EACH (CG_AS_ARRAY)},
    {0},
};

const cg_member cg_quality_criteria_params[] = {
    {"window", CG_AS_WHOLE, "Seconds at the end of the run that the extremes and `share_outside` cover",
     CG_RANGE(1, CG_MAX_TIME_S), CG_DEFAULT(86400)},
    {"low", CG_AS_NUMBER, "The least quality within the limits; with no limit given, 0.2 mg/L for a chemical",
     CG_RANGE(-1e30, 1e30)},
    {"high", CG_AS_NUMBER, "The greatest; with no limit given, 72 hours for age", CG_RANGE(-1e30, 1e30)},
    CG_IDS_PARAM("sensors", "The nodes at which `detection_time` is taken"),
    {"threshold", CG_AS_NUMBER, "A sensor detects any quality above this", CG_RANGE(-1e30, 1e30), CG_DEFAULT(0)},
    {"hazard", CG_AS_NUMBER, "`volume_consumed` counts the water above this; 0.3 mg/L by default",
     CG_RANGE(-1e30, 1e30)},
    {0},
};

static const cg_member batch_report[] = {
    {"every report", .shared = selection},
    {"precision", CG_AS_CHOICE, "Of the fields", .choices = "double single", CG_DEFAULT(0)},
    {"threshold", CG_AS_NUMBER, "The pressure that `nodes_below` counts from", CG_RANGE(-1e12, 1e12)},
    CG_IDS_PARAM("watch", "The junctions whose pressures the summary covers"),
    {"energy", CG_AS_BOOL, "Add `energy_kwh` and `energy_cost`"},
    {"max_velocity", CG_AS_BOOL, "Add the highest velocity"},
    {"node_pressure", CG_AS_BOOL, "Add `node_pressure`"},
    CG_QUALITY_CRITERIA_PARAM,
    {"observed", CG_AS_LIST, "Readings for `misfit`", .each = CG_EACH (CG_AS_OBJECT, .members = observed_series)},
    {"gradient", CG_AS_LIST, "The properties to [differentiate](gradients.md) `misfit` by", .each = VARIABLES},
    {"weights", CG_AS_OBJECT, "Adds the gradient of the selected values times these", .members = weights},
    {"jacobian", CG_AS_LIST, "The properties to differentiate each selected value by", .each = VARIABLES},
    {0},
};

static const cg_member column[] = {
    {"name", CG_AS_TEXT, CG_REQUIRED},
    {"value", CG_AS_NUMBER | CG_AS_TEXT | CG_AS_BOOL | CG_AS_ARRAY},
    {"values", CG_AS_ARRAY},
    CG_IDS_PARAM("nodes", NULL),
    CG_IDS_PARAM("links", NULL),
    {"tag", CG_AS_TEXT},
    {"category", CG_AS_TEXT},
    {"hold", CG_AS_BOOL},
    {"start", CG_AS_WHOLE | CG_AS_TEXT},
    {"end", CG_AS_WHOLE | CG_AS_TEXT},
    {0},
};

const cg_member cg_table_params[] = {
    {"columns", CG_AS_LIST, "Names, or objects", .each = CG_EACH (CG_AS_TEXT | CG_AS_OBJECT, .members = column),
     CG_REQUIRED},
    {"rows", CG_AS_ARRAY, "A row for each scenario"},
    {0},
};

static const cg_member quality_use = {.forms = CG_AS_CHOICE, .choices = "changes chemical age trace"};

static const cg_member batch_params[] = {
    {"every run", .shared = run_params},
    {"scenarios", CG_AS_LIST, .each = CG_EACH (CG_AS_OBJECT, .derived = CG_DERIVED_SCENARIO), .or_else = "table"},
    {"table", CG_AS_OBJECT, .members = cg_table_params},
    {"quality", CG_AS_BOOL, "Simulate water quality too"},
    {"cold", CG_AS_BOOL, "Start each scenario as a single run would"},
    {"shared_hydraulics", CG_AS_BOOL,
     "The scenarios [differ only in sources and initial quality](shared-hydraulics.md)"},
    {"keep_going", CG_AS_BOOL, "Take a scenario past a step that fails"},
    {"out", CG_AS_OBJECT, "Arrays in [shared memory](arrays.md#in-the-protocol) for fields of the result, by name",
     .members = CG_MEMBERS({"nodes", CG_AS_OBJECT, .each = CG_EACH (CG_AS_ARRAY | CG_AS_NULL)},
                           {"links", CG_AS_OBJECT, .each = CG_EACH (CG_AS_ARRAY | CG_AS_NULL)})},
    {"check", CG_AS_BOOL, "Only check the request, and return `count`, `units` and the selection"},
    {"survey", CG_AS_BOOL, "Only check the scenarios, and return `count` and `quality_uses`"},
    {"quality_uses", CG_AS_LIST, "For [a part of a batch](batches.md#in-several-requests): what all its surveys gave",
     .each = &quality_use},
    {"report", CG_AS_OBJECT, .members = batch_report},
    {0},
};

const cg_member cg_summaries_result[] = {
    {"id? verdict min_pressure min_pressure_node min_pressure_time nodes_below nodes_cut_off", CG_AS_ARRAY},
    {"demand_not_met volume_not_met? node_pressure? max_velocity? max_velocity_link?", CG_AS_ARRAY},
    {"max_quality? max_quality_node? max_quality_time? min_quality? min_quality_node? min_quality_time?", CG_AS_ARRAY},
    {"share_outside? detection_time? detection_node? mass_consumed? volume_consumed?", CG_AS_ARRAY},
    {"energy_kwh? energy_cost? misfit? trials end_time? departures? quirks?", CG_AS_ARRAY},
    {"validity? switch_link? switch_time?", CG_AS_ARRAY},
    {0},
};

static const cg_member batch_rows[] = {
    CG_WITH(selected_rows),
    {"count", CG_AS_WHOLE},
    {"scenarios?", CG_AS_OBJECT, "A row for each scenario", .members = cg_summaries_result},
    {"gradient? jacobian?", CG_AS_OBJECT, "For each property", .each = CG_EACH (CG_AS_ARRAY)},
    {"backend?", CG_AS_CHOICE, .choices = "cpu gpu"},
    {"device?", CG_AS_TEXT},
    {0},
};

static const cg_member no_effect[] = {
    {"kind", CG_AS_TEXT},
    {"finding", CG_AS_TEXT, "What the warning says of the first scenario"},
    {"count", CG_AS_WHOLE},
    {"scenarios", CG_AS_LIST, "The first four, by position", .each = &cg_any_whole},
    {0},
};

static const cg_member batch_result[] = {
    CG_WITH(cg_timed_result),
    CG_WITH(batch_rows),
    {"status?", CG_AS_CHOICE, .choices = "solved not_converged"},
    {"duration?", CG_AS_WHOLE},
    {"threshold?", CG_AS_NUMBER},
    {"quality_uses?", CG_AS_LIST, "Of a survey: the scenarios' types of water quality, and whether any changes it",
     .each = &quality_use},
    {"sensors?", CG_AS_LIST, "Of the Jacobian",
     .each = CG_EACH (CG_AS_OBJECT, .members = CG_MEMBERS({"field id", CG_AS_TEXT}))},
    {"verdicts?", CG_AS_OBJECT, .members = cg_verdicts_result},
    {"iterations?", CG_AS_OBJECT, .members = CG_MEMBERS({"count slices", CG_AS_WHOLE}, {"microseconds", CG_AS_ARRAY})},
    {"no_effect?", CG_AS_LIST, "The no_effect warnings that concern only some scenarios, in parts",
     .each = CG_EACH (CG_AS_OBJECT, .members = no_effect)},
    {0},
};

const cg_method_spec cg_network_batch_spec = {
    "Simulates many [scenarios](batches.md) of one network.",
    batch_params,
    batch_result,
    CG_MEMBERS(CG_WITH(cg_chunk_start), CG_WITH(batch_rows)),
};
