#include "water/study/design/answer.h"

#include <stdlib.h>

typedef struct watcher {
    const cg_design_problem *problem;
    cg_breach *worst; // [gauge_count]
} watcher;

static double gauge_value(const cg_model *model, const cg_gauge *gauge, const cg_instant *instant)
{
    const int i = gauge->element;
    if (gauge->kind != CG_LIMIT_VELOCITY)
        return instant->head_ft[i] - model->nodes[i].elevation_ft;
    const double diameter_ft = instant->diameter_ft ? instant->diameter_ft[i] : model->links[i].diameter_ft;
    return fabs(instant->flow_cfs[i]) / (M_PI / 4 * diameter_ft * diameter_ft);
}

static void watch(void *context, const cg_instant *instant)
{
    const watcher *w = context;
    const cg_design_problem *problem = w->problem;
    for (int g = 0; g < problem->gauge_count; g++) {
        const cg_gauge *gauge = &problem->gauges[g];
        double value = NAN, severity = -INFINITY;
        if (gauge->kind == CG_LIMIT_SUPPLY) {
            severity = instant->converged && instant->cut_off_count <= problem->cut_off_count ? -INFINITY : INFINITY;
        } else if (instant->is_report_time || gauge->kind == CG_LIMIT_MIN_PRESSURE) {
            value = gauge_value(problem->model, gauge, instant);
            severity = isnan(value) && gauge->kind == CG_LIMIT_MIN_PRESSURE ? -CG_NO_SUPPLY
                                                                            : gauge->scale * (gauge->limit - value);
        }
        const int time_s = problem->options->request.duration_s > 0 ? instant->time_s : CG_NONE;
        if (severity > w->worst[g].severity)
            w->worst[g] = (cg_breach){gauge->kind, gauge->element, CG_NONE, time_s, value, gauge->limit, severity};
    }
}

static cg_status confirm_case(watcher *w, const cg_scenarios *scenario, int loading, cg_design *out, bool *keeps_limits,
                              cg_error *err)
{
    const cg_design_problem *problem = w->problem;
    const cg_run_options options = {.duration_s = problem->options->request.duration_s, .scenarios = scenario};
    for (int g = 0; g < problem->gauge_count; g++)
        w->worst[g].severity = -INFINITY;
    CG_TRY(cg_search_confirm(problem->search, &options, watch, w, err));
    for (int g = 0; g < problem->gauge_count; g++) {
        cg_breach *worst = &w->worst[g];
        worst->loading = loading - 1;
        if (worst->kind == CG_LIMIT_MIN_PRESSURE && worst->severity > out->tightest.severity)
            out->tightest = *worst;
        if (worst->severity > 0) {
            cg_breaches_add(&out->breaches, *worst);
            *keeps_limits &= cg_is_given_up(problem, loading * problem->gauge_count + g);
        }
    }
    return CG_OK;
}

static cg_status confirm_fires(cg_fires *fires, const cg_rank *design, double *pressure_ft, cg_design *out,
                               bool *keeps_limits, cg_error *err)
{
    const cg_design_problem *problem = fires->problem;
    const double limit_ft = problem->options->fire_pressure_ft;
    CG_TRY(cg_fires_confirm(fires, design, pressure_ft, err));
    for (int f = 0; f < problem->fire_count; f++) {
        if (pressure_ft[f] >= limit_ft || fires->is_suction[problem->hydrants[f]])
            continue;
        cg_breaches_add(&out->breaches,
                        (cg_breach){CG_LIMIT_FIRE_FLOW, problem->hydrants[f], CG_NONE, CG_NONE, pressure_ft[f],
                                    limit_ft, fmin(limit_ft - pressure_ft[f], -CG_NO_SUPPLY)});
        out->fires_failing++;
        *keeps_limits &= problem->is_waived[cg_fire_row(problem, f)];
    }
    return CG_OK;
}

cg_status cg_design_confirm(const cg_design_problem *problem, cg_fires *fires, const cg_rank *design, cg_design *out,
                            bool *keeps_limits, cg_error *err)
{
    out->cost = cg_design_cost(problem, design);
    out->breaches.count = out->breaches.listed_count = out->fires_failing = 0;
    out->tightest = (cg_breach){.element = CG_NONE, .severity = -INFINITY};
    out->fire_count = problem->fire_count;
    out->fires_failing_before = fires->failing_before;
    out->fires_out_of_reach = fires->out_of_reach;
    out->fire_time_s = fires->time_s;
    *keeps_limits = true;
    watcher w = {problem, calloc((size_t)problem->gauge_count, sizeof *w.worst)};
    cg_edit *room = calloc(cg_design_edit_room(problem), sizeof *room);
    double *pressure_ft = calloc((size_t)problem->fire_count + 1, sizeof *pressure_ft);
    cg_status status = CG_OK;
    if (!w.worst || !room || !pressure_ft) {
        status = cg_fail(err, CG_ERR_MEMORY, "no memory to confirm the design");
        goto done;
    }
    for (int loading = 0; status == CG_OK && loading < problem->case_count; loading++) {
        const cg_scenarios scenario = cg_design_scenario(problem, design, loading, room);
        status = confirm_case(&w, &scenario, loading, out, keeps_limits, err);
    }
    if (status == CG_OK && problem->fire_count > 0)
        status = confirm_fires(fires, design, pressure_ft, out, keeps_limits, err);
done:
    free(w.worst);
    free(room);
    free(pressure_ft);
    return status;
}
