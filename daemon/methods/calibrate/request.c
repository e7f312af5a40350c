#include "methods/calibrate/calibrate.h"

#include <math.h>
#include <stdio.h>

enum { MAX_TESTS = 2000, FEWEST_TIMES_TO_HOLD_OUT = 12 };

// One that is absent gives NULL.
static cg_status read_numbers(const cg_params *table, const char *name, int count, const double **out, cg_error *err)
{
    cg_doubles given = {0};
    if (cg_params_get(table, name))
        CG_TRY(cg_params_doubles(table, name, &given, err));
    *out = given.values;
    return !cg_params_get(table, name) || given.count == (size_t)count
               ? CG_OK
               : cg_params_fail(table, name, err, "has %zu numbers for %d rows", given.count, count);
}

static cg_status read_texts(const cg_params *table, const char *name, int count, bool has_gaps, const cJSON **first,
                            cg_error *err)
{
    const cJSON *list = cg_params_get(table, name);
    *first = list ? list->child : NULL;
    bool is_sound = !list || (cJSON_IsArray(list) && cJSON_GetArraySize(list) == count);
    for (const cJSON *item = *first; item; item = item->next)
        is_sound &= cJSON_IsString(item) || (has_gaps && cJSON_IsNull(item));
    return is_sound ? CG_OK : cg_params_fail(table, name, err, "must be a list of %d strings", count);
}

static cg_status count_rows(const cg_params *table, const char *name, int most, int *count, cg_error *err)
{
    const cJSON *list = cg_params_get(table, name);
    *count = cJSON_IsArray(list) ? cJSON_GetArraySize(list) : 0;
    return !table->json || (*count > 0 && *count <= most)
               ? CG_OK
               : cg_params_fail(table, name, err, "must be a list of 1 to %d strings", most);
}

static cg_status read_test(const cg_params *table, const cg_model *model, const char *hydrant, const char *gauge,
                           const double *numbers, cg_hydrant_test *out, cg_error *err)
{
    const double flow = numbers[0], residual = numbers[1], before = numbers[2], time_s = numbers[3], most = 1e9;
    CG_TRY(cg_network_find(table, "hydrant", model, CG_NODES, hydrant, &out->hydrant, err));
    CG_TRY(cg_network_find(table, "gauge", model, CG_NODES, gauge ? gauge : hydrant, &out->gauge_node, err));
    if (out->hydrant >= model->junction_count)
        return cg_params_fail(table, "hydrant", err, "names '%.100s', which is not a junction", hydrant);
    if (!(flow > 0 && flow < most))
        return cg_params_fail(table, "flow", err, "must be above 0, and is %g at '%.100s'", flow, hydrant);
    if (!(fabs(residual) < most) || fabs(before) > most)
        return cg_params_fail(table, "residual", err, "or static is no pressure at '%.100s'", hydrant);
    if (before < residual)
        return cg_params_fail(table, "static", err, "is below the residual pressure at '%.100s'; are they swapped?",
                              hydrant);
    if (time_s < 0 || time_s > CG_MAX_TIME_S / 2.0)
        return cg_params_fail(table, "time", err, "is %g s at '%.100s', which is outside any run", time_s, hydrant);
    out->flow_cfs = flow / model->units.flow_per_cfs;
    out->residual_ft = residual / model->units.pressure_per_ft;
    out->static_ft = before / model->units.pressure_per_ft;
    out->time_s = isnan(time_s) ? 0 : (int)lround(time_s);
    return CG_OK;
}

static cg_status read_tests(cg_calibrate_call *c, cg_error *err)
{
    static const char *const names[] = {"flow", "residual", "static", "time"};
    enum { NUMBERS = sizeof names / sizeof *names };
    cg_params table;
    const double *columns[NUMBERS];
    const cJSON *hydrant = NULL, *gauge = NULL;
    int count = 0;
    CG_TRY(cg_params_object(&c->call->params, "hydrants", &table, err));
    CG_TRY(count_rows(&table, "hydrant", MAX_TESTS, &count, err));
    CG_TRY(read_texts(&table, "hydrant", count, false, &hydrant, err));
    CG_TRY(read_texts(&table, "gauge", count, true, &gauge, err));
    for (int n = 0; n < NUMBERS; n++)
        CG_TRY(read_numbers(&table, names[n], count, &columns[n], err));
    cg_hydrant_test *tests = cg_call_alloc(c->call, (size_t)count + 1, sizeof *tests, err);
    if (!tests)
        return err->status;
    for (int i = 0; hydrant; i++, hydrant = hydrant->next, gauge = gauge ? gauge->next : NULL) {
        double numbers[NUMBERS];
        for (int n = 0; n < NUMBERS; n++)
            numbers[n] = columns[n] ? columns[n][i] : NAN;
        CG_TRY(read_test(&table, c->model, hydrant->valuestring, cJSON_GetStringValue(gauge), numbers, &tests[i], err));
    }
    c->request.tests = tests;
    c->request.test_count = count;
    return CG_OK;
}

// By default the last quarter is held out to try the model on, and is fitted afterwards.
static cg_status read_hold_out(cg_calibrate_call *c, cg_error *err)
{
    const cg_params *params = &c->call->params;
    const cg_readings *series = &c->request.series;
    const int last_s = series->times_s[series->time_count - 1];
    const bool fits = cg_params_get(params, "groups") || cJSON_IsTrue(cg_params_get(params, "each_pipe"));
    int hold_out_s = fits && series->time_count >= FEWEST_TIMES_TO_HOLD_OUT
                         ? last_s - series->times_s[series->time_count - 1 - series->time_count / 4]
                         : 0;
    CG_TRY(cg_params_whole(params, "hold_out", &hold_out_s, err));
    c->calibration.uses_held_out = !cg_params_get(params, "hold_out");
    c->request.held_out_after_s = last_s - hold_out_s;
    return CG_OK;
}

static cg_status read_series(cg_calibrate_call *c, cg_error *err)
{
    const cg_params *params = &c->call->params;
    cg_study_request times = c->base; // the study itself starts at 0
    CG_TRY(cg_sensors_param(params, c->model, &c->sensors, err));
    CG_TRY(cg_study_time_param(params, &times.at_s, err));
    CG_TRY(cg_readings_param(params, &c->sensors, &times, &c->request.series, err));
    if (times.duration_s > CG_MAX_TIME_S - times.at_s)
        return cg_params_fail(params, "at", err, "puts the last reading after %d s", CG_MAX_TIME_S);
    return read_hold_out(c, err);
}

cg_status cg_calibrate_readings_param(cg_calibrate_call *c, cg_error *err)
{
    const cg_params *params = &c->call->params;
    const cg_units *units = &c->model->units;
    const char *const noises[] = {
        [CG_GAUGE_PRESSURE] = "noise", [CG_GAUGE_LEVEL] = "level_noise", [CG_GAUGE_FLOW] = "flow_noise"};
    const double scales[] = {[CG_GAUGE_PRESSURE] = units->pressure_per_ft,
                             [CG_GAUGE_LEVEL] = units->length_per_ft,
                             [CG_GAUGE_FLOW] = units->flow_per_cfs};
    if (!cg_params_get(params, "observed") && !cg_params_get(params, "hydrants"))
        return cg_params_fail(params, "observed", err, "is missing: give readings, hydrant tests or both");
    for (int kind = 0; kind <= CG_GAUGE_FLOW; kind++) {
        double noise = NAN;
        CG_TRY(cg_params_number(params, noises[kind], &noise, err));
        c->request.noise[kind] = noise / scales[kind];
    }
    int levels = 0;
    CG_TRY(cg_params_one_of(params, "initial_levels", &levels, err));
    c->starts_at_readings = levels == 1;
    if (cg_params_get(params, "observed"))
        CG_TRY(read_series(c, err));
    return read_tests(c, err);
}

static cg_status read_groups(cg_calibrate_call *c, const cg_params *table, int count, cg_error *err)
{
    const cJSON *name = NULL, *property = NULL, *elements = NULL;
    const double *low = NULL, *high = NULL;
    CG_TRY(read_texts(table, "name", count, false, &name, err));
    CG_TRY(read_texts(table, "property", count, false, &property, err));
    CG_TRY(read_texts(table, "elements", count, false, &elements, err));
    CG_TRY(read_numbers(table, "low", count, &low, err));
    CG_TRY(read_numbers(table, "high", count, &high, err));
    for (int i = 0; name; i++, name = name->next, property = property->next, elements = elements->next) {
        const cg_parameter_group group = {name->valuestring, property->valuestring, elements->valuestring, low[i],
                                          high[i]};
        const cg_status status = cg_parameters_add_group(&c->parameters, &group, &c->study, err);
        if (status == CG_ERR_INPUT) {
            const cg_error cause = *err;
            return cg_fail_field(err, "groups", "the group '%.60s': %s", group.name, cause.message);
        }
        CG_TRY(status);
    }
    return CG_OK;
}

// Pipes that are alike are wrong alike, so without groups they get one in common.
cg_status cg_calibrate_parameters_param(cg_calibrate_call *c, cg_error *err)
{
    const cg_params *params = &c->call->params;
    const bool is_darcy = c->model->options.headloss == CG_DARCY_WEISBACH;
    const cg_parameter_group all_pipes = {"all pipes", "roughness_scale", "all", is_darcy ? 0.1 : 0.4,
                                          is_darcy ? 20 : 1.6};
    cg_params table;
    bool has_pipes = false;
    double spread = 0;
    int count = 0;
    CG_TRY(cg_params_bool(params, "each_pipe", &has_pipes, err));
    CG_TRY(cg_params_number(params, "spread", &spread, err));
    CG_TRY(cg_params_object(params, "groups", &table, err));
    CG_TRY(count_rows(&table, "name", CG_MAX_GROUPS, &count, err));
    const size_t most = (size_t)count + 1 + (has_pipes ? (size_t)c->model->link_count : 0);
    c->parameters.each = cg_study_alloc(&c->study, most, sizeof *c->parameters.each, err);
    if (!c->parameters.each)
        return err->status;
    CG_TRY(read_groups(c, &table, count, err));
    if (has_pipes && count == 0)
        CG_TRY(cg_parameters_add_group(&c->parameters, &all_pipes, &c->study, err));
    return has_pipes ? cg_parameters_add_pipes(&c->parameters, spread, &c->study, err) : CG_OK;
}
