#include "water/study/leaks/screening.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_STUCK = 5, FEWEST_FOR_SPIKES = 5, LEAST_REACH = 3, MOST_REACH = 12 };
static const double vacuum_ft = -33.9, spike_deviations = 6.0, median_per_deviation = 0.6745;
// A change that any working sensor shows. That of a flow is a share of the total demand.
static const double plain_change_ft = 0.5, plain_change_share = 0.02;

enum { MILD_SPIKE = CG_READING_FAULTS }; // until the other sensors have been seen

// One sensor's readings that are not gaps or faults.
typedef struct series {
    const cg_screening *screening;
    int sensor, count;
    double *read, *simulated, *times; // [count]; the last are indices of the readings' times
    double *scratch;                  // [count]
    bool is_flow;
    const cg_tank *tank;          // or NULL
    double zero_ft, plain_change; // the reading at no pressure
} series;

static int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double cg_median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return values[count / 2];
}

static size_t place_of(const series *s, int time)
{
    return (size_t)time * (size_t)s->screening->readings->sensor_count + (size_t)s->sensor;
}

static void blame(const series *s, int i, cg_reading_fault fault)
{
    s->screening->faults[place_of(s, (int)s->times[i])] = fault;
}

static void gather(series *s)
{
    const cg_screening *all = s->screening;
    s->count = 0;
    for (int t = 0; t < all->readings->time_count; t++) {
        const size_t at = place_of(s, t);
        s->read[s->count] = all->readings->values[at];
        s->simulated[s->count] = all->simulated[at];
        s->times[s->count] = t;
        s->count += all->faults[at] == CG_READING_SOUND && !isnan(all->readings->values[at] - all->simulated[at]);
    }
}

// Loggers write 0, or a code such as -999, for a value that they lack. A tank may be empty and a flow nothing.
static void find_dropouts(const series *s)
{
    const double well_above_ft = 10.0;
    for (int i = 0; i < s->count && !s->is_flow; i++) {
        const bool is_zero = s->read[i] == 0.0 && fabs(s->simulated[i]) > well_above_ft && !s->tank;
        if (is_zero || (s->read[i] - s->zero_ft < vacuum_ft && s->simulated[i] - s->zero_ft > 0.0))
            blame(s, i, CG_READING_DROPOUT);
    }
}

// The finest step that the sensor takes, unless it takes too few to tell.
static double resolution(const series *s)
{
    double finest = INFINITY;
    int step_count = 0;
    for (int i = 1; i < s->count; i++) {
        if (s->read[i] != s->read[i - 1]) {
            finest = fmin(finest, fabs(s->read[i] - s->read[i - 1]));
            step_count++;
        }
    }
    return step_count > 2 ? finest : 0.0;
}

// A pump that is off, and a tank that is full or empty, hold still for hours, though not for all of the readings.
static bool may_rest(const series *s, int first, int end)
{
    if (end - first == s->count)
        return false;
    if (s->is_flow)
        return fabs(s->read[first]) < s->plain_change;
    const double elevation_ft =
        s->screening->model->nodes[s->screening->readings->sensors[s->sensor].index].elevation_ft;
    const double head_ft = s->read[first] - s->zero_ft + elevation_ft;
    return s->tank && fmin(s->tank->max_head_ft - head_ft, head_ft - s->tank->min_head_ft) < s->plain_change;
}

// Whether the model moves by this much, apart from its largest jump, which may be a switch at the wrong time.
static bool model_moves(const series *s, int first, int end, double change)
{
    int jump = first + 1;
    for (int i = first + 1; i < end; i++)
        if (fabs(s->simulated[i] - s->simulated[i - 1]) > fabs(s->simulated[jump] - s->simulated[jump - 1]))
            jump = i;
    double level = 0.0, least = 0.0, most = 0.0;
    for (int i = first + 1; i < end; i++) {
        level += i == jump ? 0.0 : s->simulated[i] - s->simulated[i - 1];
        least = fmin(least, level);
        most = fmax(most, level);
    }
    return most - least > change;
}

static void find_stuck(const series *s)
{
    const double change = fmax(s->plain_change, 3.0 * resolution(s));
    for (int first = 0, end = 0; first < s->count; first = end) {
        while (end < s->count && s->read[end] == s->read[first])
            end++;
        if (end - first < FEWEST_STUCK || may_rest(s, first, end) || !model_moves(s, first, end, change))
            continue;
        for (int i = first; i < end; i++)
            blame(s, i, CG_READING_STUCK);
    }
}

static double median_residual(const series *s, int first, int end)
{
    for (int i = first; i < end; i++)
        s->scratch[i - first] = s->read[i] - s->simulated[i];
    return cg_median(s->scratch, end - first);
}

// Hampel's filter on the residuals, with the model's whole range as a further allowance.
static void find_spikes(const series *s)
{
    const double usual = median_residual(s, 0, s->count);
    double least = INFINITY, most = -INFINITY;
    for (int i = 0; i < s->count; i++) {
        least = fmin(least, s->simulated[i]);
        most = fmax(most, s->simulated[i]);
        s->scratch[i] = fabs(s->read[i] - s->simulated[i] - usual);
    }
    const double deviation = cg_median(s->scratch, s->count) / median_per_deviation;
    const double margin = spike_deviations * deviation + 2.0 * s->plain_change;
    // A pump that the model never starts may run all the same.
    const double allowance = s->is_flow ? fmax(margin, s->screening->demand_cfs) : margin;
    const int reach = (int)fmin(fmax(s->count / 24.0, LEAST_REACH), MOST_REACH);
    for (int i = 0; i < s->count; i++) {
        const double excess = fmax(least - (s->read[i] - usual), s->read[i] - usual - most) - allowance;
        if (excess < 0.0)
            continue;
        const int end = (int)fmin(fmax(i - reach, 0) + 2 * reach + 1, s->count);
        const double nearby = median_residual(s, (int)fmax(end - 2 * reach - 1, 0), end);
        if (fabs(s->read[i] - s->simulated[i] - nearby) > margin && fabs(nearby - usual) < margin)
            blame(s, i, excess < most - least ? MILD_SPIKE : CG_READING_SPIKE);
    }
}

static void screen_sensor(const cg_screening *screening, int sensor)
{
    const cg_model *model = screening->model;
    const cg_pick *pick = &screening->readings->sensors[sensor];
    const size_t times = (size_t)screening->readings->time_count;
    series s = {.screening = screening,
                .sensor = sensor,
                .read = screening->scratch,
                .simulated = screening->scratch + times,
                .times = screening->scratch + 2 * times,
                .scratch = screening->scratch + 3 * times,
                .is_flow = pick->field == CG_FIELD_FLOW};
    s.plain_change = s.is_flow ? plain_change_share * screening->demand_cfs : plain_change_ft;
    s.zero_ft = pick->field == CG_FIELD_HEAD ? model->nodes[pick->index].elevation_ft : 0.0;
    if (!s.is_flow && pick->index >= model->junction_count)
        s.tank = &model->tanks[pick->index - model->junction_count];
    gather(&s);
    find_dropouts(&s);
    gather(&s);
    find_stuck(&s);
    gather(&s);
    if (s.count >= FEWEST_FOR_SPIKES)
        find_spikes(&s);
}

// A mild spike that several sensors share is the network's own, such as a pump that runs when the model's does not.
static void judge_mild_spikes(cg_reading_fault *faults, int sensor_count)
{
    int count = 0;
    for (int sensor = 0; sensor < sensor_count; sensor++)
        count += faults[sensor] == MILD_SPIKE;
    for (int sensor = 0; sensor < sensor_count; sensor++)
        if (faults[sensor] == MILD_SPIKE)
            faults[sensor] = count > 1 ? CG_READING_SOUND : CG_READING_SPIKE;
}

cg_status cg_screen_readings(const cg_screening *screening, const cg_shift *shift, cg_error *err)
{
    const cg_readings *readings = screening->readings;
    for (int sensor = 0; sensor < readings->sensor_count; sensor++) {
        screen_sensor(screening, sensor);
        CG_TRY(cg_shift_poll(shift, err));
    }
    for (size_t t = 0; t < (size_t)readings->time_count; t++)
        judge_mild_spikes(screening->faults + t * (size_t)readings->sensor_count, readings->sensor_count);
    return CG_OK;
}
