#include "water/study/compare/variant.h"

#include "water/simulation/run.h"

#include <math.h>

cg_sampling cg_sampling_for(const cg_model *model, int start_s, int duration_s)
{
    const double most_times = 400, most_values = 4e6;
    const double room = fmax(fmin(most_times, most_values / ((double)model->node_count + model->link_count)), 2);
    const int report_s = model->times.report_step_s, step_count = duration_s / report_s;
    const int step_s = report_s * (int)fmax(ceil(step_count / (room - 1)), 1);
    return (cg_sampling){start_s, step_s, duration_s / step_s + 1};
}

// An instant's flows hold until the next, so each is added up once that is known.
typedef struct observer {
    cg_variant *v;
    cg_sampling sampling;
    int sample_count, time_s;
    double *flow_cfs, *unmet_cfs;
    cg_energy *energy;
} observer;

static void add_span(observer *o, double span_s)
{
    const cg_model *model = &o->v->edited.model;
    for (int k = 0; k < model->link_count; k++)
        o->v->mean_flow_cfs[k] += o->flow_cfs[k] * span_s;
    for (int j = 0; j < model->junction_count; j++)
        o->v->unmet_ft3[j] += o->unmet_cfs[j] * span_s;
}

static void note_first(int *at_s, bool holds, int time_s)
{
    if (holds && *at_s == CG_NONE)
        *at_s = time_s;
}

static void observe_customer(observer *o, const cg_instant *now, int j, double ft, double *totals)
{
    cg_variant *v = o->v;
    const double other_cfs =
        (now->emitter_cfs ? now->emitter_cfs[j] : 0) + (now->leakage_cfs ? now->leakage_cfs[j] : 0);
    const double wanted_cfs = now->required_cfs[j], given_cfs = isnan(ft) ? 0 : now->demand_cfs[j] - other_cfs;
    const double short_cfs = wanted_cfs - fmax(given_cfs, 0);
    o->unmet_cfs[j] = short_cfs > 1e-4 * wanted_cfs ? short_cfs : 0;
    totals[CG_DELIVERED_CFS] += wanted_cfs - o->unmet_cfs[j];
    totals[CG_LOWEST_PRESSURE_FT] = fmin(totals[CG_LOWEST_PRESSURE_FT], ft);
    note_first(&v->dry_at_s[j], given_cfs < 0.01 * wanted_cfs, now->time_s);
    note_first(&v->low_at_s[j], !(ft >= v->limit_ft), now->time_s);
    if (v->lowest_node == CG_NONE || (!isnan(v->lowest_ft) && !(ft >= v->lowest_ft))) {
        v->lowest_ft = ft;
        v->lowest_node = j;
    }
}

static void keep_samples(observer *o, const cg_instant *now, const double *totals)
{
    const cg_model *model = &o->v->edited.model;
    const cg_sampling *s = &o->sampling;
    for (; o->sample_count < s->count && s->start_s + o->sample_count * s->step_s <= now->time_s; o->sample_count++) {
        const size_t at = (size_t)o->sample_count;
        for (int n = 0; n < model->node_count; n++)
            o->v->pressures_ft[at * (size_t)model->node_count + (size_t)n] =
                (float)(now->head_ft[n] - model->nodes[n].elevation_ft);
        for (int k = 0; k < model->link_count; k++)
            o->v->flows_cfs[at * (size_t)model->link_count + (size_t)k] = (float)now->flow_cfs[k];
        for (size_t i = 0; i < CG_TOTAL_SERIES; i++)
            o->v->totals[at * CG_TOTAL_SERIES + i] = (float)totals[i];
    }
}

static void observe(observer *o, const cg_instant *now)
{
    cg_variant *v = o->v;
    const cg_model *model = &v->edited.model;
    double totals[CG_TOTAL_SERIES] = {[CG_LOWEST_PRESSURE_FT] = NAN};
    add_span(o, now->time_s - o->time_s);
    o->time_s = now->time_s;
    v->converged &= now->converged;
    cg_warnings_observe(v->warnings, now);
    cg_energy_observe(o->energy, now);
    if (v->overrides)
        cg_overrides_observe(v->overrides, now);
    for (int n = 0; n < model->node_count; n++) {
        const double ft = now->head_ft[n] - model->nodes[n].elevation_ft;
        const int t = n - model->junction_count;
        note_first(&v->cut_off_at_s[n], isnan(ft) && now->cut_off_count > 0, now->time_s);
        v->min_pressure_ft[n] = v->cut_off_at_s[n] == CG_NONE ? fmin(v->min_pressure_ft[n], ft) : NAN;
        o->unmet_cfs[n] = 0;
        if (t >= 0)
            note_first(&v->dry_at_s[n],
                       model->tanks[t].area_ft2 > 0 && now->head_ft[n] <= model->tanks[t].min_head_ft + 0.001,
                       now->time_s);
        else if (now->required_cfs[n] > 0)
            observe_customer(o, now, n, ft, totals);
        v->total_unmet_cfs += now->time_s == o->sampling.start_s ? o->unmet_cfs[n] : 0;
    }
    for (int k = 0; k < model->link_count; k++)
        o->flow_cfs[k] = now->flow_cfs[k];
    for (int p = 0; p < model->pump_count; p++)
        totals[CG_PUMP_KW] += now->pump_kw[p];
    keep_samples(o, now, totals);
}

static float *blank_series(cg_study *study, int time_count, int width, cg_error *err)
{
    const size_t count = (size_t)time_count * (size_t)width;
    float *values = cg_study_alloc(study, count, sizeof *values, err);
    for (size_t i = 0; values && i < count; i++)
        values[i] = NAN;
    return values;
}

static cg_status allocate(cg_study *study, observer *o, cg_error *err)
{
    cg_variant *v = o->v;
    const cg_model *model = &v->edited.model;
    const size_t nodes = (size_t)model->node_count, links = (size_t)model->link_count;
    v->min_pressure_ft = cg_study_alloc(study, 3 * nodes + 2 * links, sizeof(double), err);
    v->low_at_s = cg_study_alloc(study, 3 * nodes, sizeof(int), err);
    v->pressures_ft = blank_series(study, o->sampling.count, model->node_count, err);
    v->flows_cfs = blank_series(study, o->sampling.count, model->link_count, err);
    v->totals = blank_series(study, o->sampling.count, CG_TOTAL_SERIES, err);
    if (!v->min_pressure_ft || !v->low_at_s || !v->pressures_ft || !v->flows_cfs || !v->totals)
        return err->status;
    v->unmet_ft3 = v->min_pressure_ft + nodes;
    o->unmet_cfs = v->unmet_ft3 + nodes;
    v->mean_flow_cfs = o->unmet_cfs + nodes;
    o->flow_cfs = v->mean_flow_cfs + links;
    v->dry_at_s = v->low_at_s + nodes;
    v->cut_off_at_s = v->dry_at_s + nodes;
    for (size_t n = 0; n < nodes; n++) {
        v->min_pressure_ft[n] = NAN;
        v->low_at_s[n] = v->dry_at_s[n] = v->cut_off_at_s[n] = CG_NONE;
    }
    v->converged = true;
    v->lowest_ft = NAN;
    v->lowest_node = CG_NONE;
    return CG_OK;
}

static cg_status simulate(cg_study *study, observer *o, cg_run *run, cg_error *err)
{
    cg_variant *v = o->v;
    const cg_model *model = &v->edited.model;
    const cg_instant *now = NULL;
    CG_TRY(allocate(study, o, err));
    do {
        CG_TRY(cg_run_step(run, &now, err));
        observe(o, now);
    } while (!now->is_last);
    v->end_s = now->time_s;
    v->energy = cg_energy_total(o->energy);
    const int span_s = v->end_s - o->sampling.start_s;
    for (int k = 0; k < model->link_count; k++)
        v->mean_flow_cfs[k] = span_s > 0 ? v->mean_flow_cfs[k] / span_s : o->flow_cfs[k];
    for (int j = 0; j < model->junction_count; j++) {
        v->low_count += v->low_at_s[j] != CG_NONE;
        v->dry_count += v->dry_at_s[j] != CG_NONE;
        v->total_unmet_ft3 += v->unmet_ft3[j];
    }
    return CG_OK;
}

cg_status cg_variant_run(cg_study *study, cg_sampling sampling, int duration_s, cg_variant *variant, cg_error *err)
{
    cg_task *task = study->request.task;
    const cg_run_options options = {.duration_s = duration_s,
                                    .report_start_s = sampling.start_s,
                                    .scenarios = &variant->scenario,
                                    .start_state = variant->start_state,
                                    .pool = study->request.pool};
    CG_TRY(cg_edited_model_init(&variant->edited, cg_network_model(variant->network), &variant->scenario, 0,
                                sampling.start_s, task, err));
    const int end_s = sampling.start_s + duration_s;
    observer o = {variant, sampling, .time_s = sampling.start_s,
                  .energy = cg_energy_create(&variant->edited.model, end_s)};
    variant->warnings = cg_warnings_create(&variant->edited.model, end_s > 0 ? CG_NONE : 0);
    cg_run *run = NULL;
    cg_status status = o.energy && variant->warnings ? cg_run_create(variant->network, &options, task, &run, err)
                                                     : cg_fail(err, CG_ERR_MEMORY, "no memory for a run");
    if (status == CG_OK)
        status = simulate(study, &o, run, err);
    cg_run_destroy(run);
    cg_energy_destroy(o.energy);
    return status;
}

void cg_variant_release(cg_variant *variant)
{
    cg_warnings_destroy(variant->warnings);
    variant->warnings = NULL;
    cg_edited_model_release(&variant->edited);
}
