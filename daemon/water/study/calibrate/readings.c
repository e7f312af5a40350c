#include "water/study/calibrate/readings.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_PICKED = 1 << 24 };

static const double usual_noise_ft[CG_GAUGE_KINDS] = {[CG_GAUGE_PRESSURE] = 1,
                                                      [CG_GAUGE_LEVEL] = 0.15,
                                                      [CG_GAUGE_STATIC] = 1.5,
                                                      [CG_GAUGE_RESIDUAL] = 2,
                                                      [CG_GAUGE_DROP] = 1};

static int compare_times(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static int compare_times_and_places(const void *left, const void *right)
{
    const int *a = left, *b = right;
    return a[0] != b[0] ? a[0] - b[0] : a[1] - b[1];
}

static int find_time(const int *times_s, int count, int time_s)
{
    const int *found = count > 0 ? bsearch(&time_s, times_s, (size_t)count, sizeof time_s, compare_times) : NULL;
    return found ? (int)(found - times_s) : CG_NONE;
}

// Finds each test the first second from its time on in which nothing else is read.
static void place_tests(const cg_reading_request *request, int (*order)[2], int *starts_s)
{
    for (int i = 0; i < request->test_count; i++) {
        order[i][0] = request->tests[i].time_s;
        order[i][1] = i;
    }
    qsort(order, (size_t)request->test_count, sizeof *order, compare_times_and_places);
    for (int i = 0, free_s = 0; i < request->test_count; i++, free_s += 2) {
        free_s = order[i][0] > free_s ? order[i][0] : free_s;
        while (find_time(request->series.times_s, request->series.time_count, free_s + 1) != CG_NONE)
            free_s++;
        starts_s[order[i][1]] = free_s;
    }
}

static void merge_times(const cg_reading_request *request, const int *starts_s, cg_reading_set *set)
{
    int count = 0;
    for (int t = 0; t < request->series.time_count; t++)
        set->times_s[count++] = request->series.times_s[t];
    for (int i = 0; i < 2 * request->test_count; i++)
        set->times_s[count++] = starts_s[i / 2] + i % 2;
    qsort(set->times_s, (size_t)count, sizeof(int), compare_times);
    for (int t = 0; t < count; t++)
        if (t == 0 || set->times_s[t] != set->times_s[set->time_count - 1])
            set->times_s[set->time_count++] = set->times_s[t];
}

static int pick_pressure(cg_reading_set *set, int node)
{
    for (int p = 0; p < set->pick_count; p++)
        if (set->picks[p].field == CG_FIELD_PRESSURE && set->picks[p].index == node)
            return p;
    set->picks[set->pick_count] = (cg_pick){CG_FIELD_PRESSURE, node, 1};
    return set->pick_count++;
}

static int cell_of(const cg_reading_set *set, int time_s, int pick)
{
    return find_time(set->times_s, set->time_count, time_s) * set->pick_count + pick;
}

static void add_gauge(const cg_reading_request *request, cg_gauge_kind kind, int source, double usual,
                      cg_reading_set *set)
{
    const double stated = kind <= CG_GAUGE_FLOW ? request->noise[kind] : NAN;
    const double noise = isnan(stated) ? usual : stated;
    set->gauges[set->gauge_count++] = (cg_gauge){kind, source, noise, !isnan(stated), noise};
}

// A meter is taken to be out by 2% of what it reads, and a model by a little of all the demand.
static double usual_flow_noise_cfs(const cg_readings *series, int sensor, double demand_cfs)
{
    double sum_cfs = 0, count = 0;
    for (size_t t = 0; t < (size_t)series->time_count; t++) {
        const double value = series->values[t * (size_t)series->sensor_count + (size_t)sensor];
        sum_cfs += isnan(value) ? 0 : fabs(value);
        count += !isnan(value);
    }
    return 0.02 * sum_cfs / fmax(count, 1) + 0.001 * demand_cfs + 1e-4;
}

static void add_sensors(const cg_reading_request *request, const cg_study *study, cg_reading_set *set)
{
    for (int s = 0; s < request->series.sensor_count; s++) {
        const cg_pick *pick = &request->series.sensors[s];
        const cg_gauge_kind kind = pick->field == CG_FIELD_FLOW                  ? CG_GAUGE_FLOW
                                   : pick->index >= study->model->junction_count ? CG_GAUGE_LEVEL
                                                                                 : CG_GAUGE_PRESSURE;
        add_gauge(request, kind, s,
                  kind == CG_GAUGE_FLOW ? usual_flow_noise_cfs(&request->series, s, study->total_demand_cfs)
                                        : usual_noise_ft[kind],
                  set);
        set->picks[set->pick_count++] = *pick;
    }
    for (int i = 0; i < request->test_count; i++)
        pick_pressure(set, request->tests[i].gauge_node);
}

static void add_edit(cg_reading_set *set, cg_edit edit, int time_s)
{
    edit.time_s = time_s;
    set->edits[set->edit_count++] = edit;
}

static void add_test(const cg_reading_request *request, int i, int start_s, cg_reading_set *set)
{
    const cg_hydrant_test *test = &request->tests[i];
    const int pick = pick_pressure(set, test->gauge_node);
    const int before = cell_of(set, start_s, pick), during = cell_of(set, start_s + 1, pick);
    const bool has_static = !isnan(test->static_ft);
    add_edit(set, cg_edit_of(CG_EDIT_EXTRA_DEMAND, test->hydrant, CG_ADD, test->flow_cfs), start_s + 1);
    add_edit(set, cg_edit_of(CG_EDIT_EXTRA_DEMAND, test->hydrant, CG_ADD, -test->flow_cfs), start_s + 2);
    set->each[set->count++] = (cg_gauge_reading){set->gauge_count, test->time_s, has_static ? before : during, CG_NONE,
                                                 has_static ? test->static_ft : test->residual_ft};
    const cg_gauge_kind kind = has_static ? CG_GAUGE_STATIC : CG_GAUGE_RESIDUAL;
    add_gauge(request, kind, i, usual_noise_ft[kind], set);
    if (!has_static)
        return;
    set->each[set->count++] =
        (cg_gauge_reading){set->gauge_count, test->time_s, before, during, test->static_ft - test->residual_ft};
    add_gauge(request, CG_GAUGE_DROP, i, usual_noise_ft[CG_GAUGE_DROP], set);
}

static void add_series(const cg_reading_request *request, const cg_model *model, cg_reading_set *set)
{
    const cg_readings *series = &request->series;
    const double *value = series->values;
    set->kept_count = set->count;
    for (int t = 0; t < series->time_count; t++) {
        const int time_s = series->times_s[t], first_cell = cell_of(set, time_s, 0);
        for (int s = 0; s < series->sensor_count; s++, value++)
            if (!isnan(*value))
                set->each[set->count++] = (cg_gauge_reading){s, time_s, first_cell + s, CG_NONE, *value};
        if (time_s <= request->held_out_after_s)
            set->kept_count = set->count;
    }
    for (int t = 0; t < set->time_count; t++)
        if (set->times_s[t] % model->times.report_step_s != 0)
            add_edit(set, cg_edit_of(CG_EDIT_PARAMETER, CG_DEMAND_MULTIPLIER, CG_SCALE, 1), set->times_s[t]);
}

cg_status cg_reading_set_make(const cg_reading_request *request, cg_study *study, cg_reading_set *out, cg_error *err)
{
    const size_t tests = (size_t)request->test_count, sensors = (size_t)request->series.sensor_count;
    const size_t times = (size_t)request->series.time_count + 2 * tests;
    if (times * (sensors + tests) > MAX_PICKED)
        return cg_fail(err, CG_ERR_LIMIT, "the times by the sensors and tests may be at most %d", MAX_PICKED);
    *out = (cg_reading_set){.gauges = cg_study_alloc(study, sensors + 2 * tests, sizeof *out->gauges, err),
                            .each = cg_study_alloc(study, times * sensors + 2 * tests, sizeof *out->each, err),
                            .picks = cg_study_alloc(study, sensors + tests, sizeof *out->picks, err),
                            .times_s = cg_study_alloc(study, times, sizeof *out->times_s, err),
                            .edits = cg_study_alloc(study, times + 2 * tests, sizeof *out->edits, err)};
    int(*order)[2] = cg_study_alloc(study, tests, sizeof *order, err);
    int *starts_s = cg_study_alloc(study, tests, sizeof *starts_s, err);
    if (!out->gauges || !out->each || !out->picks || !out->times_s || !out->edits || !order || !starts_s)
        return err->status;
    place_tests(request, order, starts_s);
    merge_times(request, starts_s, out);
    add_sensors(request, study, out);
    for (int i = 0; i < request->test_count; i++)
        add_test(request, i, starts_s[i], out);
    out->hydrant_edit_count = out->edit_count;
    add_series(request, study->model, out);
    if (out->kept_count == 0 && out->count > 0)
        return cg_fail_field(err, "hold_out", "hold_out leaves no reading to fit");
    return out->count > 0 ? CG_OK : cg_fail_field(err, "observed", "observed holds no readings");
}

void cg_reading_set_model(const cg_reading_set *set, int count, const double *picked, size_t stride, double *out)
{
    for (const cg_gauge_reading *r = set->each; r < set->each + count; r++)
        *out++ =
            picked[(size_t)r->cell * stride] - (r->less_cell == CG_NONE ? 0 : picked[(size_t)r->less_cell * stride]);
}

int cg_first_level_edits(const cg_readings *series, const cg_model *model, cg_edit *edits)
{
    int count = 0;
    for (int s = 0; s < series->sensor_count && series->times_s[0] == 0; s++) {
        const cg_pick *pick = &series->sensors[s];
        if (pick->field == CG_FIELD_FLOW || pick->index < model->junction_count || isnan(series->values[s]))
            continue;
        const cg_tank *tank = &model->tanks[pick->index - model->junction_count];
        const double datum_ft = pick->field == CG_FIELD_HEAD ? 0 : model->nodes[pick->index].elevation_ft;
        const double head_ft = fmin(fmax(datum_ft + series->values[s], tank->min_head_ft), tank->max_head_ft);
        if (tank->area_ft2 > 0)
            edits[count++] = cg_edit_of(CG_EDIT_HEAD, pick->index, CG_SET, head_ft);
    }
    return count;
}
