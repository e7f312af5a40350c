#include "water/report/verdict.h"
#include "water/report/head_check.h"

#include <math.h>
#include <stdlib.h>

struct cg_verdict {
    const cg_model *model;
    cg_head_check *heads;
    double *inflow_cfs; // [node_count] zero at the junctions between calls
    cg_findings worst;  // in internal units
};

cg_verdict *cg_verdict_create(const cg_model *model)
{
    cg_verdict *verdict = calloc(1, sizeof *verdict);
    if (!verdict)
        return NULL;
    verdict->model = model;
    verdict->inflow_cfs = calloc((size_t)model->node_count + 1, sizeof *verdict->inflow_cfs);
    verdict->heads = cg_head_check_create(model);
    if (!verdict->inflow_cfs || !verdict->heads) {
        cg_verdict_destroy(verdict);
        return NULL;
    }
    const cg_extreme below_all = {-INFINITY, CG_NONE, 0};
    verdict->worst = (cg_findings){below_all, below_all, {INFINITY, CG_NONE, 0}, below_all};
    return verdict;
}

void cg_verdict_destroy(cg_verdict *verdict)
{
    if (!verdict)
        return;
    cg_head_check_destroy(verdict->heads);
    free(verdict->inflow_cfs);
    free(verdict);
}

// An error that is not a number is the worst of all.
static void keep_worse(cg_extreme *worst, double error, int element, int time_s)
{
    if (!(error <= worst->value) && worst->value != INFINITY)
        *worst = (cg_extreme){isnan(error) ? INFINITY : error, element, time_s};
}

static void observe_continuity(cg_verdict *verdict, const cg_instant *instant)
{
    const cg_model *model = verdict->model;
    double *restrict inflow_cfs = verdict->inflow_cfs;
    const int *ends = model->link_ends;
    for (int i = 0; i < model->link_count; i++, ends += 2) {
        double flow_cfs = instant->flow_cfs[i];
        inflow_cfs[ends[0]] -= flow_cfs;
        inflow_cfs[ends[1]] += flow_cfs;
    }
    cg_extreme worst = verdict->worst.mass_imbalance;
    for (int i = 0; i < model->junction_count; i++) {
        keep_worse(&worst, fabs(inflow_cfs[i] - instant->demand_cfs[i]), i, instant->time_s);
        inflow_cfs[i] = 0;
    }
    verdict->worst.mass_imbalance = worst;
}

static void observe_pressures(cg_verdict *verdict, const cg_instant *instant)
{
    cg_extreme lowest = verdict->worst.lowest_pressure;
    cg_extreme highest = verdict->worst.highest_pressure;
    for (int i = 0; i < verdict->model->junction_count; i++) {
        double pressure_ft = instant->head_ft[i] - verdict->model->elevation_ft[i];
        if (pressure_ft < lowest.value && instant->required_cfs[i] > 0)
            lowest = (cg_extreme){pressure_ft, i, instant->time_s};
        if (pressure_ft > highest.value && instant->required_cfs[i] > 0)
            highest = (cg_extreme){pressure_ft, i, instant->time_s};
    }
    verdict->worst.lowest_pressure = lowest;
    verdict->worst.highest_pressure = highest;
}

void cg_verdict_observe(cg_verdict *verdict, const cg_instant *instant)
{
    observe_continuity(verdict, instant);
    observe_pressures(verdict, instant);
    int link = CG_NONE;
    const double head_error_ft = cg_head_check_error_ft(verdict->heads, instant, &link);
    if (link != CG_NONE)
        keep_worse(&verdict->worst.head_error, head_error_ft, link, instant->time_s);
}

cg_findings cg_verdict_findings(const cg_verdict *verdict)
{
    const cg_units *units = &verdict->model->units;
    cg_findings findings = verdict->worst;
    findings.mass_imbalance.value *= units->flow_per_cfs;
    findings.head_error.value *= units->length_per_ft;
    findings.lowest_pressure.value *= units->pressure_per_ft;
    findings.highest_pressure.value *= units->pressure_per_ft;
    return findings;
}
