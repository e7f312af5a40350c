#include "proto/methods/search.h"

static const cg_member groups[] = {
    {"name", CG_AS_LIST, "Of at most 256 groups", .each = &cg_any_text, CG_REQUIRED},
    {"property", CG_AS_LIST, "A scenario field, such as `roughness_scale`", .each = &cg_any_text, CG_REQUIRED},
    {"elements", CG_AS_LIST, "`all`, `tag:NAME`, `pattern:ID`, `diameter:LOW-HIGH`, or IDs separated by spaces",
     .each = &cg_any_text, CG_REQUIRED},
    {"low", CG_AS_ARRAY, CG_REQUIRED},
    {"high", CG_AS_ARRAY, CG_REQUIRED},
    {0},
};

static const cg_member hydrants[] = {
    {"hydrant", CG_AS_LIST, "The junction that flows, in each of at most 2,000 tests", .each = &cg_any_text,
     CG_REQUIRED},
    {"flow", CG_AS_ARRAY, CG_REQUIRED},
    {"gauge", CG_AS_LIST, "Where the pressure is read; at the hydrant by default",
     .each = CG_EACH (CG_AS_TEXT | CG_AS_NULL)},
    {"residual", CG_AS_ARRAY, "The pressure during the test", CG_REQUIRED},
    {"static", CG_AS_ARRAY, "The pressure before it"},
    {"time", CG_AS_ARRAY, "Seconds from the start of the simulation; 0 by default"},
    {0},
};

#define NOISE_PARAM(name, meaning)                       \
    {                                                    \
        name, CG_AS_NUMBER, meaning, CG_RANGE(1e-9, 1e9) \
    }

static const cg_member params[] = {
    CG_SEARCH_PARAMS,
    {"sensors", CG_AS_LIST, "As in `network.leaks`", .each = &cg_any_text},
    {"observed", CG_AS_OBJECT, .members = cg_readings_params},
    {"at", CG_AS_WHOLE | CG_AS_TEXT, "The time of the first reading, in seconds or as `H:MM`"},
    {"hydrants", CG_AS_OBJECT, "Flow tests, as columns", .members = hydrants},
    {"groups", CG_AS_OBJECT, "The parameters, as columns", .members = groups},
    {"each_pipe", CG_AS_BOOL, "Also fit a factor on each pipe's roughness"},
    {"spread", CG_AS_NUMBER, "The standard deviation of those factors", CG_RANGE(0.001, 2), CG_DEFAULT(0.15)},
    {"hold_out", CG_AS_WHOLE, "Seconds at the end of the readings that are never fitted", CG_RANGE(0, 1e9)},
    {"initial_levels", CG_AS_CHOICE, "Of tanks", .choices = "file observed", CG_DEFAULT(0)},
    NOISE_PARAM("noise", "Of one pressure reading; estimated by default"),
    NOISE_PARAM("level_noise", "Of one level, likewise"),
    NOISE_PARAM("flow_noise", "Of one flow, likewise"),
    {"with_inp", CG_AS_BOOL, "Return the calibrated file"},
    {0},
};

static const cg_member parameter[] = {
    {"value error", CG_AS_NUMBER, "The error is a standard deviation"},
    {"low high", CG_AS_NUMBER, "The 95% range"},
    {"identified", CG_AS_CHOICE, "Whether the readings tell it", .choices = "yes partly no"},
    {"at_bound", CG_AS_BOOL},
    {"property", CG_AS_TEXT},
    {"elements", CG_AS_WHOLE},
    {0},
};

static const cg_member sensors[] = {
    {"sensor unit", CG_AS_LIST, .each = &cg_any_text},
    {"error bias error_before bias_before held_out_error held_out_bias relative_error readings outliers", CG_AS_ARRAY},
    {0},
};

const cg_method_spec cg_network_calibrate_spec = {
    "Fits a network to what sensors and hydrant tests read, or only compares the two: see "
    "[calibration](calibration.md).",
    params,
    CG_MEMBERS(
        CG_WITH(cg_search_result), {"table", CG_AS_OBJECT, "A row for each sensor", .members = sensors},
        {"conditions", CG_AS_OBJECT, .members = cg_study_conditions},
        {"parameters", CG_AS_OBJECT, "By name", .each = CG_EACH (CG_AS_OBJECT, .members = parameter)},
        {"pipes?", CG_AS_OBJECT, "Each pipe's own factor",
         .members = CG_MEMBERS({"link identified", CG_AS_LIST, .each = &cg_any_text}, {"value error", CG_AS_ARRAY})},
        {"readings", CG_AS_OBJECT, "`sensor` is a row of the table",
         .members = CG_MEMBERS({"sensor time observed before modelled", CG_AS_ARRAY})},
        {"held_out_from?", CG_AS_WHOLE, "The time of the first reading that was held out"},
        {"inp?", CG_AS_FILE, "The calibrated file"}),
};
