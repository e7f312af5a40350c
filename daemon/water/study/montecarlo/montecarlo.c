#include "water/study/montecarlo/montecarlo.h"

#include <math.h>

typedef struct sampler {
    const cg_montecarlo_request *request;
    cg_variation variation;
    cg_batch_options options;
    double *centres_ft, *least_ft; // [node_count]
} sampler;

static cg_status choose_picks(cg_study *study, sampler *s, cg_error *err)
{
    const cg_montecarlo_request *request = s->request;
    const int step_s = study->model->times.report_step_s, time_count = study->request.duration_s / step_s + 1;
    if (time_count > CG_STATISTICS_MAX_TIMES)
        return cg_fail_field(err, "duration", "duration covers %d report times, and at most %d are allowed", time_count,
                             CG_STATISTICS_MAX_TIMES);
    int *times_s = cg_study_alloc(study, (size_t)time_count, sizeof *times_s, err);
    cg_pick *picks = cg_study_alloc(study, (size_t)request->node_count, sizeof *picks, err);
    unsigned char *watch = cg_study_alloc(study, (size_t)study->model->junction_count, 1, err);
    s->centres_ft = cg_study_alloc(study, 2 * (size_t)request->node_count, sizeof(double), err);
    if (!times_s || !picks || !watch || !s->centres_ft)
        return err->status;
    s->least_ft = s->centres_ft + request->node_count;
    for (int t = 0; t < time_count; t++)
        times_s[t] = study->time_s + t * step_s;
    for (int i = 0; i < request->node_count; i++) {
        picks[i] = (cg_pick){CG_FIELD_PRESSURE, request->nodes[i], 1.0};
        watch[request->nodes[i]] = CG_WATCH_WITH_DEMAND;
    }
    s->options = cg_study_options(study);
    s->options.pick_count = request->node_count;
    s->options.picks = picks;
    s->options.time_count = time_count;
    s->options.times_s = times_s;
    s->options.watch = watch;
    s->options.min_pressure_ft = request->limit_ft;
    return CG_OK;
}

static void take_least(const sampler *s, const double *values)
{
    for (int t = 0; t < s->options.time_count; t++)
        for (int i = 0; i < s->options.pick_count; i++, values++)
            if (t == 0 || isnan(*values) || *values < s->least_ft[i])
                s->least_ft[i] = *values;
}

static cg_status note_base(void *context, const cg_batch_rows *rows, cg_error *err)
{
    (void)err;
    take_least(context, rows->values);
    return CG_OK;
}

static cg_status keep_samples(void *context, const cg_batch_rows *rows, cg_error *err)
{
    const sampler *s = context;
    for (int i = 0; i < rows->count; i++) {
        take_least(s, rows->values + (size_t)i * rows->stride);
        CG_TRY(s->request->keep(s->request->context, &s->variation, rows->first + i,
                                rows->outcomes[i].verdict != CG_VERDICT_NOT_CONVERGED, s->least_ft, err));
    }
    return CG_OK;
}

static void summarise(const cg_montecarlo_request *request, const cg_running_statistics *statistics, int i,
                      cg_montecarlo_row *row)
{
    row->moments = cg_statistics_moments(statistics, i);
    const double converged = row->moments.count + row->moments.missing_count;
    row->chance_cut_off = converged > 0 ? row->moments.missing_count / converged : NAN;
    row->chance_low = converged > 0 ? (row->moments.below_count + row->moments.missing_count) / converged : NAN;
    for (int p = 0; p < request->percentile_count; p++)
        row->percentiles_ft[p] = cg_statistics_quantile(statistics, i, &row->moments, request->percentiles[p] / 100.0);
}

static cg_status sample(cg_study *study, sampler *s, cg_running_statistics *statistics, cg_montecarlo *out,
                        cg_error *err)
{
    const cg_montecarlo_request *request = s->request;
    CG_TRY(choose_picks(study, s, err));
    CG_TRY(cg_study_run_base(study, &s->options, note_base, s, err));
    for (int i = 0; i < request->node_count; i++) {
        const int node = request->nodes[i];
        out->rows[i] =
            (cg_montecarlo_row){.node = node, .demand_cfs = study->required_cfs[node], .base_ft = s->least_ft[i]};
        const double centre_ft = isnan(s->least_ft[i]) ? study->pressure_ft[node] : s->least_ft[i];
        s->centres_ft[i] = isnan(centre_ft) ? 0.0 : centre_ft;
    }
    cg_scenarios scenarios;
    CG_TRY(cg_variation_make(study, &request->uncertainty, &s->variation, err));
    CG_TRY(cg_variation_scenarios(study, &s->variation, request->sample_count, &scenarios, err));
    CG_TRY(cg_statistics_start(statistics, request->node_count, s->centres_ft, request->limit_ft, study->request.task,
                               err));
    s->options.statistics = statistics;
    CG_TRY(cg_study_run(study, &scenarios, &s->options, request->keep ? keep_samples : NULL, s, err));
    out->census = cg_statistics_census(statistics);
    study->departures |= out->census.departures;
    study->quirks |= out->census.quirks;
    study->solve_count = request->sample_count;
    study->total_trial_count = (long long)out->census.trial_count;
    for (int i = 0; i < request->node_count; i++)
        summarise(request, statistics, i, &out->rows[i]);
    return CG_OK;
}

cg_status cg_montecarlo_run(cg_study *study, const cg_montecarlo_request *request, cg_montecarlo *out, cg_error *err)
{
    out->rows = cg_study_alloc(study, (size_t)request->node_count, sizeof *out->rows, err);
    if (!out->rows)
        return err->status;
    cg_running_statistics statistics = {0};
    const cg_status status = sample(study, &(sampler){.request = request}, &statistics, out, err);
    cg_statistics_free(&statistics);
    return status;
}
