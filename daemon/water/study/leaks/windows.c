#include "water/study/leaks/windows.h"

#include "water/study/leaks/screening.h"
#include "water/study/leaks/whiten.h"

#include <math.h>
#include <string.h>

enum { USUAL_WINDOWS = 12, USUAL_LENGTH_S = 7200, WANTED_ENTRIES = 768, FEWEST_FOR_NOISE = 12 };

// Of a sensor with too few readings to tell, and the least error of a mean, which also covers that of linearising.
// Those of flows are shares of the total demand.
static const double usual_noise_ft = 0.05, usual_noise_share = 0.005;
static const double least_error_ft = 0.005, least_error_share = 0.001;
// How far an odd reading lies from those around it.
static const double odd_deviations = 5.0, least_odd_ft = 1.0, least_odd_share = 0.04;

typedef struct comparison {
    const cg_readings *readings;
    double *residuals; // [time_count * sensor_count] at first the simulated values
    double *steps;     // [CG_SCREENING_SCRATCH * time_count] scratch
} comparison;

static cg_status keep_simulated(void *context, const cg_batch_rows *rows, cg_error *err)
{
    const comparison *c = context;
    if (rows->outcomes->verdict == CG_VERDICT_NOT_CONVERGED)
        return cg_fail_field(err, "accuracy", "accuracy is not reached at %d s, even without a leak: try a larger one",
                             rows->outcomes->time_s);
    memcpy(c->residuals, rows->values,
           (size_t)c->readings->time_count * (size_t)c->readings->sensor_count * sizeof *c->residuals);
    return CG_OK;
}

static double residual_at(const comparison *c, int t, int sensor)
{
    return c->residuals[(size_t)t * (size_t)c->readings->sensor_count + (size_t)sensor];
}

// From the steps between successive residuals, in which a leak and the model's error nearly cancel. The median passes
// over pumps that switch. Steps of 0 are left out: a meter on a pump that is off says nothing of its noise.
static double estimate_noise(const comparison *c, int sensor, double fallback)
{
    const double median_per_deviation = 0.6745 * M_SQRT2;
    size_t count = 0;
    double before = NAN;
    for (int t = 0; t < c->readings->time_count; t++) {
        const double now = residual_at(c, t, sensor);
        if (fabs(now - before) > 0.0)
            c->steps[count++] = fabs(now - before);
        before = isnan(now) ? before : now;
    }
    if (count < FEWEST_FOR_NOISE)
        return fallback;
    return cg_median(c->steps, (int)count) / median_per_deviation;
}

// From the median of the residuals around it, or from 0 if there are too few of them.
static double departure(const comparison *c, int t, int sensor)
{
    enum { REACH = 3, FEWEST = 3 };
    double near[2 * REACH + 1];
    int count = 0;
    for (int i = t > REACH ? t - REACH : 0; i <= t + REACH && i < c->readings->time_count; i++) {
        near[count] = residual_at(c, i, sensor);
        count += !isnan(near[count]);
    }
    return residual_at(c, t, sensor) - (count >= FEWEST ? cg_median(near, count) : 0.0);
}

static int find_odd_reading(const comparison *c, const cg_window *window, int sensor, double least)
{
    int odd = CG_NONE;
    for (int t = window->first; t < window->end; t++) {
        const double size = fabs(departure(c, t, sensor));
        if (size > least) {
            least = size;
            odd = t * c->readings->sensor_count + sensor;
        }
    }
    return odd;
}

static void average_sensor(const comparison *c, const cg_locate_request *request, double demand_cfs, int sensor,
                           cg_windows *windows)
{
    const bool is_flow = c->readings->sensors[sensor].field == CG_FIELD_FLOW;
    const double least = is_flow ? least_error_share * demand_cfs : least_error_ft;
    double noise = is_flow ? request->noise_cfs : request->noise_ft;
    if (isnan(noise))
        noise = estimate_noise(c, sensor, is_flow ? usual_noise_share * demand_cfs : usual_noise_ft);
    const double least_odd = fmax(odd_deviations * noise, is_flow ? least_odd_share * demand_cfs : least_odd_ft);
    for (int w = 0; w < windows->count; w++) {
        double sum = 0.0, count = 0.0;
        for (int t = windows->each[w].first; t < windows->each[w].end; t++) {
            const double residual = residual_at(c, t, sensor);
            sum += isnan(residual) ? 0.0 : residual;
            count += !isnan(residual);
        }
        const int entry = w * windows->sensor_count + sensor;
        windows->odd_readings[entry] = find_odd_reading(c, &windows->each[w], sensor, least_odd);
        if (count == 0.0)
            continue;
        windows->weights[entry] = 1.0 / sqrt(noise * noise / count + least * least);
        windows->residual[entry] = windows->weights[entry] * sum / count;
        windows->used_count++;
    }
}

static int count_windows(const cg_readings *readings, int duration_s)
{
    int count = duration_s / USUAL_LENGTH_S > USUAL_WINDOWS ? duration_s / USUAL_LENGTH_S : USUAL_WINDOWS;
    count = count < readings->time_count ? count : readings->time_count;
    count = count < WANTED_ENTRIES / readings->sensor_count ? count : WANTED_ENTRIES / readings->sensor_count;
    return count > 0 ? count : 1;
}

static cg_status lay_out(cg_study *study, const cg_readings *readings, cg_windows *out, cg_error *err)
{
    const cg_model *model = &study->edited.model;
    *out = (cg_windows){.model = model, .sensor_count = readings->sensor_count, .pick_count = readings->sensor_count};
    out->count = count_windows(readings, study->request.duration_s);
    out->entry_count = out->count * out->sensor_count;
    out->each = cg_study_alloc(study, (size_t)out->count, sizeof *out->each, err);
    out->picks = cg_study_alloc(study, (size_t)out->sensor_count + (size_t)model->tank_count, sizeof *out->picks, err);
    out->weights = cg_study_alloc(study, 2 * (size_t)out->entry_count, sizeof(double), err);
    if (!out->each || !out->picks || !out->weights)
        return err->status;
    out->residual = out->weights + out->entry_count;
    memcpy(out->picks, readings->sensors, (size_t)out->sensor_count * sizeof *out->picks);
    for (int tank = 0; tank < model->tank_count; tank++)
        if (model->tanks[tank].area_ft2 > 0.0)
            out->picks[out->pick_count++] = (cg_pick){CG_FIELD_DEMAND, model->junction_count + tank, 1.0};
    out->tank_count = out->pick_count - out->sensor_count;
    for (int w = 0; w < out->count; w++) {
        cg_window *window = &out->each[w];
        window->first = (int)((long long)w * readings->time_count / out->count);
        window->end = (int)((w + 1LL) * readings->time_count / out->count);
        window->time_s = readings->times_s[(window->first + window->end - 1) / 2];
        window->length_s = readings->times_s[window->end - (w + 1 == out->count)] - readings->times_s[window->first];
    }
    return CG_OK;
}

cg_status cg_windows_make(cg_study *study, const cg_locate_request *request, cg_windows *out, cg_error *err)
{
    const cg_readings *readings = &request->readings;
    CG_TRY(lay_out(study, readings, out, err));
    comparison c = {.readings = readings};
    const size_t times = (size_t)readings->time_count, count = times * (size_t)out->sensor_count;
    c.steps = cg_study_alloc(study, times, CG_SCREENING_SCRATCH * sizeof(double), err);
    c.residuals = cg_study_alloc(study, count, sizeof(double), err);
    out->faults = cg_study_alloc(study, count, sizeof *out->faults, err);
    out->odd_readings = cg_study_alloc(study, (size_t)out->entry_count, sizeof *out->odd_readings, err);
    if (!c.steps || !c.residuals || !out->faults || !out->odd_readings)
        return err->status;
    cg_batch_options options = cg_study_options(study);
    options.pick_count = readings->sensor_count;
    options.picks = readings->sensors;
    options.time_count = readings->time_count;
    options.times_s = readings->times_s;
    CG_TRY(cg_study_run_base(study, &options, keep_simulated, &c, err));
    const double demand_cfs = fmax(study->total_demand_cfs, cg_leak_usual_cfs(study));
    const cg_screening screening = {&study->edited.model, readings, c.residuals, demand_cfs, c.steps, out->faults};
    const cg_shift shift = {study->request.pool, study->request.task, study->progress_from};
    CG_TRY(cg_screen_readings(&screening, &shift, err));
    for (int sensor = 0; sensor < out->sensor_count; sensor++) {
        for (size_t i = (size_t)sensor; i < count; i += (size_t)out->sensor_count)
            c.residuals[i] = out->faults[i] == CG_READING_SOUND ? readings->values[i] - c.residuals[i] : NAN;
        average_sensor(&c, request, demand_cfs, sensor, out);
        CG_TRY(cg_shift_poll(&shift, err));
    }
    if (out->used_count == 0)
        return cg_fail_field(err, "observed",
                             "observed holds no reading of a sensor that the model supplies, other than of dead or "
                             "stuck ones");
    return CG_OK;
}

const cg_tank *cg_windows_tank(const cg_windows *windows, int i)
{
    return &windows->model->tanks[windows->picks[windows->sensor_count + i].index - windows->model->junction_count];
}

// A dh/dt = q + g h, where g <= 0 is what the tank's own rise does to its inflow; by implicit steps, for stiff ones.
static void add_drift(const cg_windows *windows, const double *changes, int tank, double *vector)
{
    const size_t picks = (size_t)windows->pick_count, inflow = (size_t)windows->sensor_count + (size_t)tank;
    double rise_ft = 0.0;
    for (const cg_window *window = windows->each; window < windows->each + windows->count; window++) {
        const double *per_foot = window->per_foot + (size_t)tank * picks;
        const double feet_per_cfs = window->length_s / cg_windows_tank(windows, tank)->area_ft2;
        const double end_ft =
            (rise_ft + feet_per_cfs * changes[inflow]) / (1.0 - feet_per_cfs * fmin(per_foot[inflow], 0.0));
        const double share = window->end - window->first > 1 ? 0.5 : 0.0; // a lone reading opens its window
        for (int sensor = 0; sensor < windows->sensor_count; sensor++)
            *vector++ += per_foot[sensor] * (rise_ft + share * (end_ft - rise_ft));
        rise_ft = end_ft;
        changes += picks;
    }
}

bool cg_windows_fold(const cg_windows *windows, const double *changes, double *vector)
{
    const size_t sensors = (size_t)windows->sensor_count;
    for (size_t w = 0; w < (size_t)windows->count; w++)
        memcpy(vector + w * sensors, changes + w * (size_t)windows->pick_count, sensors * sizeof *vector);
    for (int tank = 0; tank < windows->tank_count; tank++)
        add_drift(windows, changes, tank, vector);
    bool is_whole = true;
    for (int entry = 0; entry < windows->entry_count; entry++) {
        vector[entry] = windows->weights[entry] > 0.0 ? vector[entry] * windows->weights[entry] : 0.0;
        is_whole = is_whole && isfinite(vector[entry]);
    }
    return is_whole;
}
