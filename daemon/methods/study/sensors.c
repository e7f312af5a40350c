#include "methods/study/sensors.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { PRESSURE, HEAD, LEVEL, FLOW, QUANTITY_COUNT };
enum { MAX_READINGS = 1 << 24, DAY_S = 86400 };
static const char *const prefixes[QUANTITY_COUNT] = {"pressure:", "head:", "level:", "flow:"};

// A bare ID is a node's pressure, or else a link's flow.
static int read_quantity(const cg_model *model, const char **name)
{
    if (cg_model_find(model, CG_NODES, *name) != CG_NONE)
        return PRESSURE;
    if (cg_model_find(model, CG_LINKS, *name) != CG_NONE)
        return FLOW;
    for (int quantity = 0; quantity < QUANTITY_COUNT; quantity++) {
        if (strncmp(*name, prefixes[quantity], strlen(prefixes[quantity])) == 0) {
            *name += strlen(prefixes[quantity]);
            return quantity;
        }
    }
    return CG_NONE;
}

static cg_status refuse_name(const cg_params *params, const cg_model *model, const char *name, cg_error *err)
{
    const char *meant = cg_model_suggest(model, CG_NODES, name);
    meant = meant ? meant : cg_model_suggest(model, CG_LINKS, name);
    if (meant)
        return cg_params_fail(params, "sensors", err,
                              "names '%.100s', which is no node or link; did you mean '%.100s'?", name, meant);
    return cg_params_fail(params, "sensors", err,
                          "names '%.100s', which is no node or link; a sensor is an ID, alone or after pressure:, "
                          "head:, level: or flow:",
                          name);
}

static cg_status add_sensor(const cg_params *params, const cg_model *model, const char *id, cg_sensors *out,
                            cg_error *err)
{
    const cg_units *units = &model->units;
    const int quantity = read_quantity(model, &id);
    if (quantity == CG_NONE)
        return refuse_name(params, model, id, err);
    cg_pick pick = {quantity == FLOW ? CG_FIELD_FLOW : quantity == HEAD ? CG_FIELD_HEAD : CG_FIELD_PRESSURE, 0, 1.0};
    CG_TRY(cg_network_find(params, "sensors", model, quantity == FLOW ? CG_LINKS : CG_NODES, id, &pick.index, err));
    for (int i = 0; i < out->count; i++)
        if (out->picks[i].index == pick.index && (out->picks[i].field == CG_FIELD_FLOW) == (quantity == FLOW))
            return cg_params_fail(params, "sensors", err, "names '%.100s' twice", id);
    const size_t size = strlen(prefixes[quantity]) + strlen(id) + 1;
    char *name = cg_call_alloc(params->call, size, 1, err);
    if (!name)
        return err->status;
    snprintf(name, size, "%s%s", prefixes[quantity], id);
    out->picks[out->count] = pick;
    out->each[out->count++] = quantity == FLOW       ? (cg_sensor){name, units->flow_name, units->flow_per_cfs}
                              : quantity == PRESSURE ? (cg_sensor){name, units->pressure_name, units->pressure_per_ft}
                                                     : (cg_sensor){name, units->length_name, units->length_per_ft};
    return CG_OK;
}

cg_status cg_sensors_param(const cg_params *params, const cg_model *model, cg_sensors *out, cg_error *err)
{
    const cJSON *list = cg_params_get(params, "sensors");
    const int count = cJSON_IsArray(list) ? cJSON_GetArraySize(list) : 0;
    if (count < 1 || count > CG_MAX_SENSORS)
        return cg_params_fail(params, "sensors", err, "must be a list of 1 to %d names", CG_MAX_SENSORS);
    *out = (cg_sensors){.each = cg_call_alloc(params->call, (size_t)count, sizeof *out->each, err),
                        .picks = cg_call_alloc(params->call, (size_t)count, sizeof *out->picks, err)};
    if (!out->each || !out->picks)
        return err->status;
    for (const cJSON *name = list->child; name; name = name->next) {
        if (!cJSON_IsString(name))
            return cg_params_fail(params, "sensors", err, "must hold names as strings");
        CG_TRY(add_sensor(params, model, name->valuestring, out, err));
    }
    return CG_OK;
}

static cg_status read_times(const cg_params *observed, cg_study_request *study, cg_readings *out, cg_error *err)
{
    cg_ints given;
    bool is_clock = false;
    CG_TRY(cg_params_bool(observed, "clock", &is_clock, err));
    CG_TRY(cg_params_ints(observed, "times", &given, err));
    if (given.count == 0 || given.count > MAX_READINGS / (size_t)out->sensor_count)
        return cg_params_fail(observed, "times", err, "must hold from 1 to %d times", MAX_READINGS / out->sensor_count);
    for (size_t t = 0; t < given.count; t++)
        if (given.values[t] <= (t == 0 ? -1 : given.values[t - 1]) || given.values[t] > CG_MAX_TIME_S)
            return cg_params_fail(observed, "times", err, "must be rising seconds from 0 to %d", CG_MAX_TIME_S);
    int *times_s = cg_call_alloc(observed->call, given.count, sizeof *times_s, err);
    if (!times_s)
        return err->status;
    const int first_s = given.values[0], start_clock_s = cg_network_model(study->network)->times.start_clock_s;
    if (study->at_s == CG_AT_PEAK)
        study->at_s = is_clock ? (first_s + DAY_S - start_clock_s % DAY_S) % DAY_S : first_s;
    study->duration_s = given.values[given.count - 1] - first_s;
    for (size_t t = 0; t < given.count; t++)
        times_s[t] = given.values[t] - first_s + study->at_s;
    out->times_s = times_s;
    out->time_count = (int)given.count;
    return CG_OK;
}

cg_status cg_readings_param(const cg_params *params, const cg_sensors *sensors, cg_study_request *study,
                            cg_readings *out, cg_error *err)
{
    const double largest = 1e12;
    const size_t width = (size_t)sensors->count;
    cg_params observed;
    cg_doubles given;
    if (cg_params_get(params, "at") && study->at_s == CG_AT_PEAK)
        return cg_params_fail(params, "at", err, "cannot be peak with readings: it is the time of the first of them");
    *out = (cg_readings){.sensor_count = sensors->count, .sensors = sensors->picks};
    CG_TRY(cg_params_object(params, "observed", &observed, err));
    CG_TRY(read_times(&observed, study, out, err));
    CG_TRY(cg_params_doubles(&observed, "values", &given, err));
    if (given.count != (size_t)out->time_count * width || (given.shape.rank > 1 && given.shape.size[1] != width))
        return cg_params_fail(&observed, "values", err, "must have a row of %d sensors for each of the %d times",
                              sensors->count, out->time_count);
    double *values = cg_call_alloc(params->call, given.count, sizeof *values, err);
    if (!values)
        return err->status;
    for (size_t i = 0; i < given.count; i++) {
        if (fabs(given.values[i]) > largest)
            return cg_params_fail(&observed, "values", err, "holds %g for %s, which is no reading", given.values[i],
                                  sensors->each[i % width].name);
        values[i] = given.values[i] / sensors->each[i % width].scale;
    }
    out->values = values;
    return CG_OK;
}
