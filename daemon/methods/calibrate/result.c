#include "methods/calibrate/calibrate.h"
#include "water/study/calibrate/noise.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const knowledge_words[] = {
    [CG_WELL_KNOWN] = "yes", [CG_PARTLY_KNOWN] = "partly", [CG_UNKNOWN] = "no"};

// Of modelled less observed: sums at first, and then the root mean square and the mean.
typedef struct misses {
    double error, bias;
    int count;
} misses;

typedef struct sensor_row {
    cg_sensor sensor;
    misses after, before, held_out;
    double relative_error;
    int reading_count, outlier_count;
} sensor_row;

static cg_status name_test(const cg_calibrate_call *c, const cg_gauge *gauge, cg_sensor *out, cg_error *err)
{
    static const char *const words[] = {
        [CG_GAUGE_STATIC] = "static", [CG_GAUGE_RESIDUAL] = "residual", [CG_GAUGE_DROP] = "drop"};
    const cg_hydrant_test *test = &c->request.tests[gauge->source];
    const char *at = c->model->nodes[test->gauge_node].id, *hydrant = c->model->nodes[test->hydrant].id;
    const size_t size = strlen(at) + strlen(hydrant) + 40;
    char *name = cg_call_alloc(c->call, size, 1, err);
    if (!name)
        return err->status;
    snprintf(name, size, "%s:%s (test %d, %s)", words[gauge->kind], at, gauge->source + 1, hydrant);
    *out = (cg_sensor){name, c->model->units.pressure_name, c->model->units.pressure_per_ft};
    return CG_OK;
}

static void add_miss(misses *sums, double miss)
{
    if (!isnan(miss))
        *sums = (misses){sums->error + miss * miss, sums->bias + miss, sums->count + 1};
}

static void take_means(misses *sums)
{
    sums->error = sums->count > 0 ? sqrt(sums->error / sums->count) : NAN;
    sums->bias = sums->count > 0 ? sums->bias / sums->count : NAN;
}

static cg_status make_rows(const cg_calibrate_call *c, sensor_row *rows, cg_error *err)
{
    const cg_reading_set *set = &c->readings;
    const cg_calibration *found = &c->calibration;
    for (int g = 0; g < set->gauge_count; g++) {
        if (g < c->sensors.count)
            rows[g].sensor = c->sensors.each[g];
        else
            CG_TRY(name_test(c, &set->gauges[g], &rows[g].sensor, err));
    }
    for (int i = 0; i < set->count; i++) {
        sensor_row *row = &rows[set->each[i].gauge];
        const double value = set->each[i].value, scale = row->sensor.scale;
        add_miss(&row->after, (found->after[i] - value) * scale);
        add_miss(&row->before, (found->before[i] - value) * scale);
        add_miss(&row->held_out, i < set->kept_count ? NAN : (found->forecast[i] - value) * scale);
        row->reading_count++;
        row->outlier_count += cg_is_outlier(set, i, found->after[i]);
    }
    for (int g = 0; g < set->gauge_count; g++) {
        take_means(&rows[g].after);
        take_means(&rows[g].before);
        take_means(&rows[g].held_out);
        rows[g].relative_error = rows[g].after.error / (rows[g].sensor.scale * set->gauges[g].usual_noise);
    }
    return CG_OK;
}

static void write_parameters(cg_writer *writer, const cg_parameters *parameters)
{
    const double z_95 = 1.96;
    cg_write_object(writer, "parameters");
    for (const cg_parameter *p = parameters->each; p < parameters->each + parameters->group_count; p++) {
        cg_write_object(writer, p->name);
        cg_write_double(writer, "value", p->value);
        cg_write_double(writer, "error", p->error);
        cg_write_double(writer, "low", fmax(p->value - z_95 * p->error, p->low));
        cg_write_double(writer, "high", fmin(p->value + z_95 * p->error, p->high));
        cg_write_string(writer, "identified", knowledge_words[cg_parameter_knowledge(p)]);
        cg_write_bool(writer, "at_bound", cg_parameter_is_at_bound(p));
        cg_write_string(writer, "property", cg_property_form_name(p->form));
        cg_write_int(writer, "elements", p->element_count);
        cg_write_end(writer);
    }
    cg_write_end(writer);
}

static void write_pipes(cg_writer *writer, const cg_parameters *parameters, double *numbers)
{
    const cg_parameter *pipes = parameters->each + parameters->group_count;
    const size_t count = (size_t)(parameters->count - parameters->group_count);
    cg_write_object(writer, "pipes");
    for (int is_second = 0; is_second < 2; is_second++) {
        cg_write_list(writer, is_second ? "identified" : "link");
        for (size_t i = 0; i < count; i++) {
            cg_write_string(writer, NULL,
                            is_second ? knowledge_words[cg_parameter_knowledge(&pipes[i])] : pipes[i].name);
            numbers[i] = is_second ? pipes[i].error : pipes[i].value;
        }
        cg_write_end(writer);
        cg_write_doubles(writer, is_second ? "error" : "value", numbers, count);
    }
    cg_write_end(writer);
}

static void write_readings(const cg_calibrate_call *c, const sensor_row *rows, double *numbers)
{
    enum { SENSOR, TIME, OBSERVED, BEFORE, MODELLED, COLUMNS };
    static const char *const names[COLUMNS] = {"sensor", "time", "observed", "before", "modelled"};
    cg_write_object(c->call->result, "readings");
    for (int column = 0; column < COLUMNS; column++) {
        for (int i = 0; i < c->readings.count; i++) {
            const cg_gauge_reading *r = &c->readings.each[i];
            const double values[COLUMNS] = {r->gauge, r->time_s, r->value, c->calibration.before[i],
                                            c->calibration.after[i]};
            numbers[i] = values[column] * (column < OBSERVED ? 1 : rows[r->gauge].sensor.scale);
        }
        cg_write_doubles(c->call->result, names[column], numbers, (size_t)c->readings.count);
    }
    cg_write_end(c->call->result);
    if (c->readings.kept_count < c->readings.count)
        cg_write_int(c->call->result, "held_out_from", c->readings.each[c->readings.kept_count].time_s);
}

cg_status cg_calibrate_write(cg_calibrate_call *c, const cg_study *calibrated, cg_error *err)
{
    sensor_row *rows = cg_study_alloc(&c->study, (size_t)c->readings.gauge_count, sizeof *rows, err);
    double *numbers =
        cg_study_alloc(&c->study, (size_t)c->readings.count + (size_t)c->parameters.count, sizeof *numbers, err);
    if (!rows || !numbers)
        return err->status;
    CG_TRY(make_rows(c, rows, err));
#define COLUMN(name, kind, member)                                         \
    {                                                                      \
        name, CG_COLUMN_##kind, &rows->member, sizeof *rows, NULL, 1, NULL \
    }
    const cg_study_column columns[] = {
        COLUMN("sensor", TEXT, sensor.name),
        COLUMN("error", NUMBER, after.error),
        COLUMN("bias", NUMBER, after.bias),
        COLUMN("unit", TEXT, sensor.unit),
        COLUMN("outliers", COUNT, outlier_count),
        COLUMN("readings", COUNT, reading_count),
        COLUMN("relative_error", NUMBER, relative_error),
        COLUMN("error_before", NUMBER, before.error),
        COLUMN("bias_before", NUMBER, before.bias),
        COLUMN("held_out_error", NUMBER, held_out.error),
        COLUMN("held_out_bias", NUMBER, held_out.bias),
        {0},
    };
    cg_study_report report = {.study = "calibrate",
                              .row_count = c->readings.gauge_count,
                              .columns = columns,
                              .rank_column = 6,
                              .worst_is_high = true,
                              .failed_count = !c->calibration.has_converged};
    cg_calibrate_summarise(c, &report);
    CG_TRY(cg_study_write(c->call, calibrated, &report, err));
    cg_search_write(c->call, &c->search);
    write_parameters(c->call->result, &c->parameters);
    if (c->parameters.count > c->parameters.group_count)
        write_pipes(c->call->result, &c->parameters, numbers);
    write_readings(c, rows, numbers);
    return CG_OK;
}
