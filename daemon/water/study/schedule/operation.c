#include "water/study/schedule/operation.h"

#include <string.h>

enum { MOST_SERIES_VALUES = 1 << 21 };
static const double no_water_ft = 1e5; // the severity of being cut off

typedef struct watcher {
    cg_operation_judge *judge;
    cg_operation *out;
    cg_warnings *warnings;
    int instant_count, stride; // the series keep every so many instants
    int time_s;                // of the instant before, whose rates hold until this one
    double demand_cfs, peak_kw;
    double *kw, *prices; // [pump_count of the model]
    cg_breach supply;
} watcher;

cg_status cg_operation_judge_init(cg_search *search, const cg_schedule_options *options, cg_operation_judge *judge,
                                  cg_error *err)
{
    *judge = (cg_operation_judge){.search = search, .options = options};
    judge->worst = cg_study_alloc(search->study, 2 * (size_t)options->model->junction_count, sizeof(cg_breach), err);
    judge->was_running = cg_study_alloc(search->study, 2 * (size_t)options->pump_count, sizeof(bool), err);
    judge->rates = cg_study_alloc(search->study, 2 * (size_t)options->model->pump_count, sizeof(double), err);
    return judge->worst && judge->was_running && judge->rates ? CG_OK : err->status;
}

static void watch_pressures(const watcher *w, const cg_instant *instant)
{
    const cg_schedule_options *options = w->judge->options;
    for (int j = 0; j < options->model->junction_count; j++) {
        const double pressure_ft = instant->head_ft[j] - options->model->nodes[j].elevation_ft;
        const double least_ft = options->limits.least_ft[j], most_ft = options->limits.most_ft[j];
        const double lack_ft = isnan(pressure_ft) && isfinite(least_ft) ? no_water_ft : least_ft - pressure_ft;
        cg_breach *worst = &w->judge->worst[2 * (size_t)j];
        if (lack_ft > worst[0].severity)
            worst[0] = (cg_breach){CG_LIMIT_MIN_PRESSURE, j, CG_NONE, instant->time_s, pressure_ft, least_ft, lack_ft};
        if (pressure_ft - most_ft > worst[1].severity)
            worst[1] = (cg_breach){CG_LIMIT_MAX_PRESSURE, j, CG_NONE, instant->time_s, pressure_ft, most_ft,
                                   pressure_ft - most_ft};
    }
}

static void count_use(watcher *w, const cg_instant *instant)
{
    const cg_schedule_options *options = w->judge->options;
    const cg_model *model = options->model;
    const double hours = (instant->time_s - w->time_s) / 3600.0;
    bool *at_first = w->judge->was_running, *of_late = at_first + options->pump_count;
    for (int p = 0; p < options->pump_count; p++) {
        const int link = options->pumps[p].link, pump = model->links[link].pump;
        struct cg_pump_use *use = &w->out->pumps[p];
        if (w->instant_count == 0)
            at_first[p] = of_late[p] = instant->state[link] > CG_CLOSED;
        const bool runs = instant->is_last ? at_first[p] : instant->state[link] > CG_CLOSED;
        use->starts += runs && !of_late[p];
        use->hours += of_late[p] * hours;
        use->energy_kwh += w->kw[pump] * hours;
        use->cost += w->kw[pump] * w->prices[pump] * hours;
        of_late[p] = runs;
    }
    double kw = 0;
    for (int pump = 0; pump < model->pump_count; pump++) {
        w->out->energy_kwh += w->kw[pump] * hours;
        w->out->cost += w->kw[pump] * w->prices[pump] * hours;
        kw += w->kw[pump] = instant->pump_kw[pump];
        w->prices[pump] = instant->pump_price[pump];
    }
    w->peak_kw = instant->is_last ? w->peak_kw : fmax(w->peak_kw, kw);
    w->judge->demand_ft3 += w->demand_cfs * hours * 3600;
    w->demand_cfs = 0;
    for (int j = 0; j < model->junction_count; j++)
        w->demand_cfs += fmax(instant->required_cfs[j], 0);
}

static double speed_of(const cg_model *model, const cg_instant *instant, int link)
{
    if (instant->state[link] <= CG_CLOSED)
        return 0;
    for (const cg_switch *s = instant->switches; s < instant->switches + instant->switch_count; s++)
        if (s->link == link)
            return s->setting;
    return model->links[link].setting;
}

static void record(const watcher *w, const cg_instant *instant)
{
    const cg_schedule_options *options = w->judge->options;
    const cg_model *model = options->model;
    cg_operation *out = w->out;
    const size_t t = (size_t)out->time_count++, pumps = (size_t)options->pump_count, tanks = (size_t)model->tank_count;
    out->times_s[t] = instant->time_s;
    for (size_t p = 0; p < pumps; p++) {
        out->speeds[t * pumps + p] = speed_of(model, instant, options->pumps[p].link);
        out->prices[t * pumps + p] = instant->pump_price[model->links[options->pumps[p].link].pump];
    }
    for (size_t i = 0, node = (size_t)model->junction_count; i < tanks; i++, node++)
        out->levels_ft[t * tanks + i] = instant->head_ft[node] - model->nodes[node].elevation_ft;
}

static void judge_tanks(const watcher *w, const cg_instant *instant)
{
    const cg_model *model = w->judge->options->model;
    for (int i = 0, node = model->junction_count; i < model->tank_count; i++, node++) {
        const double lack_ft = model->tanks[i].initial_head_ft - instant->head_ft[node],
                     floor_ft = model->nodes[node].elevation_ft;
        if (model->tanks[i].area_ft2 > 0 && lack_ft > CG_LEVEL_TOLERANCE_FT)
            cg_breaches_add(&w->out->breaches,
                            (cg_breach){CG_LIMIT_END_LEVEL, node, CG_NONE, CG_NONE, instant->head_ft[node] - floor_ft,
                                        model->tanks[i].initial_head_ft - floor_ft, lack_ft});
    }
}

static void watch(void *context, const cg_instant *instant)
{
    watcher *w = context;
    cg_warnings_observe(w->warnings, instant);
    w->out->is_doubtful |= (instant->departures & CG_DOUBTFUL_DEPARTURES) != 0;
    if ((!instant->converged || instant->cut_off_count > w->judge->cut_off_count) && w->supply.severity == 0)
        w->supply = (cg_breach){CG_LIMIT_SUPPLY, CG_NONE, CG_NONE, instant->time_s, NAN, NAN, no_water_ft / 2};
    watch_pressures(w, instant);
    count_use(w, instant);
    if (w->out->time_count < w->out->time_room && (w->instant_count % w->stride == 0 || instant->is_last))
        record(w, instant);
    if (instant->is_last)
        judge_tanks(w, instant);
    w->time_s = instant->time_s;
    w->instant_count++;
}

static void conclude(const watcher *w)
{
    const cg_schedule_options *options = w->judge->options;
    cg_operation *out = w->out;
    out->cost += options->model->demand_charge_per_kw * w->peak_kw;
    out->is_doubtful |= cg_warnings_epanet_code(w->warnings) != 0;
    if (w->supply.severity > 0)
        cg_breaches_add(&out->breaches, w->supply);
    for (const cg_breach *b = w->judge->worst; b < w->judge->worst + 2 * (size_t)options->model->junction_count; b++) {
        if (b->severity > 0)
            cg_breaches_add(&out->breaches, *b);
        if (b->kind == CG_LIMIT_MIN_PRESSURE && b->severity > out->tightest.severity)
            out->tightest = *b;
    }
    for (int p = 0; p < options->pump_count; p++)
        if (out->pumps[p].starts > options->most_starts)
            cg_breaches_add(&out->breaches, (cg_breach){CG_LIMIT_STARTS, options->pumps[p].link, CG_NONE, CG_NONE,
                                                        out->pumps[p].starts, options->most_starts, 1e-3});
}

static cg_status run(watcher *w, const cg_scenarios *scenario, cg_error *err)
{
    cg_operation_judge *judge = w->judge;
    const cg_schedule_options *options = judge->options;
    cg_operation *out = w->out;
    out->cost = out->energy_kwh = judge->demand_ft3 = 0;
    out->is_doubtful = false;
    out->breaches.count = out->breaches.listed_count = out->time_count = 0;
    out->tightest = (cg_breach){.element = CG_NONE, .severity = -INFINITY};
    memset(out->pumps, 0, (size_t)options->pump_count * sizeof *out->pumps);
    w->kw = memset(judge->rates, 0, 2 * (size_t)options->model->pump_count * sizeof(double));
    w->prices = w->kw + options->model->pump_count;
    for (int i = 0; i < 2 * options->model->junction_count; i++)
        judge->worst[i].severity = -INFINITY;
    const cg_run_options run_options = {.duration_s = options->request.duration_s, .scenarios = scenario};
    w->warnings = cg_warnings_create(options->model, run_options.duration_s);
    if (!w->warnings)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to confirm the schedule");
    const cg_status status = cg_search_confirm(judge->search, &run_options, watch, w, err);
    conclude(w);
    cg_warnings_destroy(w->warnings);
    return status;
}

cg_status cg_judge_operation(cg_operation_judge *judge, const cg_scenarios *scenario, bool wants_series,
                             cg_operation *out, cg_error *err)
{
    cg_study *study = judge->search->study;
    const size_t pumps = (size_t)judge->options->pump_count, tanks = (size_t)judge->options->model->tank_count;
    if (!out->pumps)
        out->pumps = cg_study_alloc(study, pumps, sizeof *out->pumps, err);
    if (!out->pumps)
        return err->status;
    watcher w = {judge, out, .stride = 1};
    out->time_room = 0;
    CG_TRY(run(&w, scenario, err));
    if (!wants_series)
        return CG_OK;
    const size_t width = 1 + 2 * pumps + tanks, stride = (size_t)w.instant_count * width / MOST_SERIES_VALUES + 1;
    const size_t room = (size_t)w.instant_count / stride + 2;
    out->times_s = cg_study_alloc(study, room * width, sizeof(double), err);
    if (!out->times_s)
        return err->status;
    out->time_room = (int)room;
    out->speeds = out->times_s + room;
    out->prices = out->speeds + room * pumps;
    out->levels_ft = out->prices + room * pumps;
    return run(&(watcher){judge, out, .stride = (int)stride}, scenario, err);
}
