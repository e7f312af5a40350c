// What only a run shows: pumps off their curves, tanks that drain or stand still, fast pipes and want of pressure.
#include "proto/clock_time.h"
#include "water/simulation/run.h"
#include "water/study/check/checker.h"

#include <math.h>
#include <string.h>

enum { DAY_S = 86400 };

typedef struct peak {
    double value;
    int time_s;
} peak;

typedef struct pump_log {
    peak most_cfs;           // at full speed, by the affinity laws
    double running_s, low_s; // the second at under a quarter of its design flow
    int stalled_at_s;        // from 1
} pump_log;

typedef struct tank_log {
    double first_ft3, last_ft3, inflow_ft3, held_ft3_s;
    int empty_at_s; // from 1
} tank_log;

typedef struct logs {
    peak *flows_cfs; // [link_count]
    pump_log *pumps;
    tank_log *tanks;
    cg_warnings *warnings;
    int time_s;
} logs;

static void raise_peak(peak *p, double value, int time_s)
{
    if (value > p->value)
        *p = (peak){value, time_s};
}

static void observe_pumps(const cg_model *model, logs *l, const cg_instant *now)
{
    const cg_switch *next = now->switches, *end = next + now->switch_count;
    for (int p = 0; p < model->pump_count; p++) {
        const int k = model->pumps[p].link;
        while (next < end && next->link < k)
            next++;
        const double speed = next < end && next->link == k ? next->setting : model->links[k].setting;
        const double span_s = now->time_s > 0 ? now->time_s - l->time_s : 1;
        pump_log *log = &l->pumps[p];
        if (now->state[k] == CG_CLOSED_FOR_HEAD && log->stalled_at_s == 0)
            log->stalled_at_s = now->time_s + 1;
        if (now->state[k] <= CG_CLOSED || !(speed > 0))
            continue;
        raise_peak(&log->most_cfs, now->flow_cfs[k] / speed, now->time_s);
        log->running_s += span_s;
        log->low_s += now->flow_cfs[k] / speed < model->pumps[p].design_flow_cfs / 4 ? span_s : 0;
    }
}

static void observe(const cg_model *model, logs *l, const cg_instant *now)
{
    cg_warnings_observe(l->warnings, now);
    if (now->converged) {
        observe_pumps(model, l, now);
        for (int k = 0; k < model->link_count; k++)
            raise_peak(&l->flows_cfs[k], fabs(now->flow_cfs[k]), now->time_s);
    }
    for (int t = 0; t < model->tank_count; t++) {
        tank_log *log = &l->tanks[t];
        const double ft3 = now->volume_ft3[t];
        if (now->time_s == 0)
            log->first_ft3 = log->last_ft3 = ft3;
        if (ft3 < log->last_ft3 && log->empty_at_s == 0 &&
            now->head_ft[model->junction_count + t] <= model->tanks[t].min_head_ft + 0.001)
            log->empty_at_s = now->time_s + 1;
        log->inflow_ft3 += fmax(ft3 - log->last_ft3, 0);
        log->held_ft3_s += ft3 * (now->time_s - l->time_s);
        log->last_ft3 = ft3;
    }
    l->time_s = now->time_s;
}

static void judge_pump(cg_checker *c, const cg_pump *pump, const pump_log *log)
{
    const cg_units *units = &c->model->units;
    const char *id = c->model->links[pump->link].id;
    if (log->most_cfs.value > pump->max_flow_cfs)
        cg_check_add(c, CG_AT_LINK(WARNING, "pump_off_curve", pump->link),
                     "pump '%s' passes %.5g %s at %s, and its curve ends at %.5g", id,
                     log->most_cfs.value * units->flow_per_cfs, units->flow_name,
                     cg_clock_time(log->most_cfs.time_s).text, pump->max_flow_cfs * units->flow_per_cfs);
    else if (log->stalled_at_s > 0)
        cg_check_add(c, CG_AT_LINK(WARNING, "pump_off_curve", pump->link),
                     "pump '%s' cannot lift against the head that it meets, first at %s", id,
                     cg_clock_time(log->stalled_at_s - 1).text);
    else if (pump->law != CG_PUMP_CONSTANT_POWER && log->low_s > log->running_s / 2)
        cg_check_add(c, CG_AT_LINK(WARNING, "pump_off_curve", pump->link),
                     "pump '%s' mostly runs at under a quarter of the %.5g %s in the middle of its curve", id,
                     pump->design_flow_cfs * units->flow_per_cfs, units->flow_name);
    else if (log->running_s == 0 && c->found->simulated_s >= DAY_S)
        cg_check_add(c, CG_AT_LINK(NOTE, "pump_never_runs", pump->link), "pump '%s' never runs", id);
}

static void judge_tank(cg_checker *c, int t, const tank_log *log)
{
    const double least_daily_turnover = 0.05, most_loss = 0.3;
    const cg_tank *tank = &c->model->tanks[t];
    const int node = c->model->junction_count + t, span_s = c->found->simulated_s;
    const char *id = c->model->nodes[node].id;
    const double loss = (log->first_ft3 - log->last_ft3) / (tank->max_volume_ft3 - tank->min_volume_ft3);
    const double turnover = log->inflow_ft3 * DAY_S / log->held_ft3_s;
    if (log->empty_at_s > 0)
        cg_check_add(c, CG_AT_NODE(WARNING, "tank_drains", node), "tank '%s' is empty at %s", id,
                     cg_clock_time(log->empty_at_s - 1).text);
    else if (span_s >= DAY_S && loss > most_loss && log->inflow_ft3 < log->first_ft3 - log->last_ft3)
        cg_check_add(c, CG_AT_NODE(WARNING, "tank_drains", node),
                     "tank '%s' has lost %.0f%% of its working volume by %s, and gives over twice what it gets", id,
                     100 * loss, cg_clock_time(span_s).text);
    else if (span_s >= DAY_S && turnover < least_daily_turnover)
        cg_check_add(c, CG_AT_NODE(WARNING, "tank_stagnant", node), "tank '%s' renews only %.1f%% of its water a day",
                     id, 100 * turnover);
}

static void judge_pipe(cg_checker *c, int k, peak cfs)
{
    const double fast_ft_per_s = 10;
    const cg_link *link = &c->model->links[k];
    const double ft_per_s = cfs.value / (M_PI / 4 * link->diameter_ft * link->diameter_ft);
    if (ft_per_s > fast_ft_per_s)
        cg_check_add(c, CG_AT_LINK(WARNING, "high_velocity", k), "the water in pipe '%s' reaches %.3g %s/s at %s",
                     link->id, ft_per_s * c->model->units.length_per_ft, c->model->units.length_name,
                     cg_clock_time(cfs.time_s).text);
}

static void pass_on_warnings(cg_checker *c, cg_warnings *warnings)
{
    static const cg_check_finding wanted[] = {{CG_SEVERITY_ERROR, .code = "unbalanced"},
                                              {CG_SEVERITY_WARNING, .code = "disconnected"},
                                              {CG_SEVERITY_WARNING, .code = "negative_pressure"},
                                              {CG_SEVERITY_NOTE, .code = "valve_cannot_deliver"},
                                              {CG_SEVERITY_NOTE, .code = "unstable"}};
    for (int i = 0; i < cg_warnings_count(warnings); i++) {
        const cg_warning warning = cg_warnings_get(warnings, i);
        for (const cg_check_finding *w = wanted; w < wanted + sizeof wanted / sizeof *wanted; w++)
            if (strcmp(w->code, warning.code) == 0)
                cg_check_add(c,
                             (cg_check_finding){w->severity, w->code, NULL, 0, warning.space, warning.listed_count,
                                                warning.elements, NULL},
                             "%s", warning.message);
    }
}

// The limit is in trials, so that the findings do not depend on the machine. A trial costs more for each link once
// the network outgrows the processor's caches.
static double most_trials(const cg_checker *c)
{
    const double links = c->model->link_count, work = 2e7, cached_links = 25000;
    return c->study->request.duration_s >= 0 ? INFINITY : work / ((links + 50) * (1 + links / cached_links));
}

static cg_status simulate(cg_checker *c, logs *l, cg_run *run)
{
    const cg_instant *now = NULL;
    double trials_left = most_trials(c);
    do {
        CG_TRY(cg_run_step(run, &now, c->err));
        observe(c->model, l, now);
        trials_left -= now->trial_count;
    } while (!now->is_last && trials_left > 0);
    c->found->simulated_s = now->time_s;
    if (!now->is_last)
        cg_check_add(c, (cg_check_finding){CG_SEVERITY_NOTE, .code = "run_cut_short"},
                     "to keep the check quick, only %s of %s was simulated; give a duration to have all of it",
                     cg_clock_time(now->time_s).text, cg_clock_time(c->found->duration_s).text);
    pass_on_warnings(c, l->warnings);
    return c->status;
}

void cg_check_operation(cg_checker *c)
{
    const cg_model *model = c->model;
    const cg_study_request *request = &c->study->request;
    cg_run_options options = cg_run_defaults(request->network, request->duration_s);
    options.pool = request->pool;
    c->found->duration_s = options.duration_s;
    logs l = {.flows_cfs = cg_check_alloc(c, model->link_count, sizeof *l.flows_cfs),
              .pumps = cg_check_alloc(c, model->pump_count, sizeof *l.pumps),
              .tanks = cg_check_alloc(c, model->tank_count, sizeof *l.tanks)};
    if (c->status != CG_OK)
        return;
    cg_run *run = NULL;
    l.warnings = cg_warnings_create(model, options.duration_s);
    c->status = l.warnings ? cg_run_create(request->network, &options, request->task, &run, c->err)
                           : cg_fail(c->err, CG_ERR_MEMORY, "no memory for the check");
    if (c->status == CG_OK)
        c->status = simulate(c, &l, run);
    cg_run_destroy(run);
    cg_warnings_destroy(l.warnings);
    for (int p = 0; p < model->pump_count; p++)
        judge_pump(c, &model->pumps[p], &l.pumps[p]);
    for (int t = 0; t < model->tank_count; t++)
        if (model->tanks[t].area_ft2 > 0)
            judge_tank(c, t, &l.tanks[t]);
    for (int k = 0; k < model->link_count; k++)
        if (model->links[k].type <= CG_PIPE)
            judge_pipe(c, k, l.flows_cfs[k]);
}
