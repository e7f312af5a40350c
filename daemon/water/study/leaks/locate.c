// Generalised least squares: the residual r is q s + e, for a leak of size q with the signature s and an error e of
// covariance L L'. With both whitened by L, q = s'r / s's, and the leak removes (s'r)^2 / s's of the misfit r'r.
//
// A leak also moves the times at which pumps switch, which no signature shows. So each round after the first is
// linearised about a simulation with the best leak so far, as in Gauss-Newton: r is its residual, plus that leak's q s.
#include "water/study/leaks/model_error.h"
#include "water/study/leaks/outliers.h"

#include <math.h>
#include <string.h>

enum { MOST_ROUNDS = 4, FITS = 4, OUTLIER_SEARCHES = 4, LARGER_SCALES = 8 };
static const double survey_share = 0.5; // of a round's progress
// In standard errors: a leak that stands out less is not simulated, and one that moves less has settled.
static const double least_assumed = 3.0, settled_move = 0.25;
static const double least_upset = 0.05, most_upset = 4.0; // in its first deviations
static const double outlier_share = 0.05;                 // of the entries, at most: more would hide a poor fit
static const double outlier_variance = 1e24;              // leaves an entry no weight
// Twice the gain in log-likelihood that shows the model's errors to be larger than stated.
static const double least_scale_gain = 6.0;

typedef struct inquiry {
    cg_study *study;
    const cg_locate_request *request;
    cg_location *out;
    cg_shift shift;
    cg_windows windows;
    cg_model_error error;
    cg_leak_set leaks;
    size_t n, row_size;
    double *changes;                 // [candidate_count * row_size] per cfs of leak
    double *signatures;              // [candidate_count * n] likewise; the first is NaN if there is none
    double *factor;                  // [n * n]
    double *variances;               // [upset_count]
    double residual[CG_MAX_ENTRIES]; // whitened
    bool is_outlier[CG_MAX_ENTRIES];
    double *scratch; // [n * n]
    double most_cfs;
    int assumed; // the candidate whose leak this round's simulation has, or CG_NONE
} inquiry;

static cg_status prepare(inquiry *q, cg_error *err)
{
    const size_t count = (size_t)q->request->candidate_count;
    q->n = (size_t)q->windows.entry_count;
    q->row_size = (size_t)q->windows.count * (size_t)q->windows.pick_count;
    q->changes = cg_study_alloc(q->study, count, q->row_size * sizeof(double), err);
    q->signatures = cg_study_alloc(q->study, count + 2 * q->n, q->n * sizeof(double), err);
    q->out->suspects = cg_study_alloc(q->study, count, sizeof(cg_suspect), err);
    if (!q->changes || !q->signatures || !q->out->suspects)
        return err->status;
    q->factor = q->signatures + count * q->n;
    q->scratch = q->factor + q->n * q->n;
    for (size_t i = 0; i < count; i++) {
        q->out->suspects[i] = (cg_suspect){.node = q->request->candidates[i], .flow_cfs = q->request->first_guess_cfs};
        q->signatures[i * q->n] = NAN;
    }
    return CG_OK;
}

static double mean_pressure_ft(const cg_windows *windows, int junction)
{
    double mean_ft = 0.0;
    for (int i = 0; i < windows->count; i++)
        mean_ft += fmax(windows->each[i].pressure_ft[junction], 0.0) / windows->count;
    return mean_ft;
}

// An opening passes more at a higher pressure. Its size is its flow at the junction's mean pressure.
static double flow_share(const cg_windows *windows, int w, int junction)
{
    const double mean_ft = mean_pressure_ft(windows, junction);
    return mean_ft > 0.0 ? sqrt(fmax(windows->each[w].pressure_ft[junction], 0.0) / mean_ft) : 1.0;
}

static double size_to_try_cfs(const inquiry *q, int i)
{
    return fmin(fmax(q->out->suspects[i].flow_cfs, 0.1 * q->request->first_guess_cfs), q->most_cfs);
}

// A signature that cannot be had at the new size stays as it was.
static void fold_signature(void *context, int i)
{
    const inquiry *q = context;
    double vector[CG_MAX_ENTRIES];
    if (!cg_windows_fold(&q->windows, q->changes + (size_t)i * q->row_size, vector))
        return;
    for (size_t entry = 0; entry < q->n; entry++)
        q->signatures[(size_t)i * q->n + entry] = vector[entry] / size_to_try_cfs(q, i);
}

static cg_status solve_signatures(inquiry *q, double progress, cg_error *err)
{
    cg_study *study = q->study;
    const cg_windows *windows = &q->windows;
    for (int w = 0; w < windows->count; w++) {
        const cg_window *window = &windows->each[w];
        study->time_s = window->time_s;
        study->base = window->base;
        study->start_state = window->state;
        study->progress_from = q->shift.progress;
        study->progress_to = q->shift.progress += progress / windows->count;
        for (int i = 0; i < q->leaks.count; i++)
            q->leaks.edits[i].offset = size_to_try_cfs(q, i) * flow_share(windows, w, q->leaks.edits[i].index);
        cg_probe probe = {.pick_count = windows->pick_count, .picks = windows->picks, .base = window->picked};
        probe.changes = q->changes + (size_t)w * (size_t)windows->pick_count;
        probe.stride = q->row_size;
        const cg_scenarios scenarios = cg_leak_scenarios(study, &q->leaks);
        CG_TRY(cg_probe_run(study, &scenarios, &probe, err));
    }
    return cg_shift_run(&q->shift, q->leaks.count, fold_signature, q, err);
}

static void whitened(const inquiry *q, const double *vector, double *out)
{
    cg_whiten(q->factor, (int)q->n, memcpy(out, vector, q->n * sizeof *out));
}

static void fit_candidate(void *context, int i)
{
    const inquiry *q = context;
    cg_suspect *suspect = &q->out->suspects[i];
    double s[CG_MAX_ENTRIES];
    whitened(q, q->signatures + (size_t)i * q->n, s);
    const double ss = cg_dot(s, s, (int)q->n), sr = cg_dot(s, q->residual, (int)q->n);
    if (isnan(ss)) {
        *suspect = (cg_suspect){suspect->node, NAN, NAN, NAN, NAN, NAN};
        return;
    }
    // Sensors that barely see a junction must not blame it for a leak that no network could feed.
    suspect->flow_cfs = ss > 0.0 ? fmin(fmax(sr / ss, 0.0), q->most_cfs) : 0.0;
    suspect->flow_error_cfs = ss > 0.0 ? 1.0 / sqrt(ss) : NAN;
    const double removed = suspect->flow_cfs * (2.0 * sr - suspect->flow_cfs * ss) / q->windows.used_count;
    suspect->misfit = fmax(q->out->plain_misfit - removed, 0.0);
    suspect->explained = q->out->plain_misfit > 0.0 ? removed / q->out->plain_misfit : 0.0;
}

static cg_status fit(inquiry *q, cg_error *err)
{
    const int n = (int)q->n;
    cg_location *out = q->out;
    for (size_t i = 0; i < q->n * q->n; i++)
        q->factor[i] = out->error_scale * out->error_scale * q->error.covariance[i];
    for (size_t entry = 0; entry < q->n; entry++)
        q->factor[entry * q->n + entry] += q->is_outlier[entry] ? outlier_variance : 0.0;
    CG_TRY(cg_covariance_add(&q->shift, q->factor, n, q->error.upsets, q->variances, q->error.upset_count, err));
    CG_TRY(cg_covariance_factor(&q->shift, q->factor, n, err));
    whitened(q, q->windows.residual, q->residual);
    out->plain_misfit = cg_dot(q->residual, q->residual, n) / q->windows.used_count;
    CG_TRY(cg_shift_run(&q->shift, q->leaks.count, fit_candidate, q, err));
    out->best = CG_NONE;
    for (int i = 0; i < q->leaks.count; i++)
        if (out->suspects[i].explained > (out->best == CG_NONE ? -1.0 : out->suspects[out->best].explained))
            out->best = i;
    return CG_OK;
}

// A step of expectation-maximisation: the upset's variance becomes its expected square, given what the best leak
// leaves unexplained. Those that did not happen shrink, and stop hiding leaks that resemble them.
static void weigh_upset(void *context, int k)
{
    const inquiry *q = context;
    double u[CG_MAX_ENTRIES];
    whitened(q, q->error.upsets + (size_t)k * q->n, u);
    const double variance = q->variances[k], size = variance * cg_dot(u, q->residual, (int)q->n);
    const double doubt = variance * (1.0 - variance * cg_dot(u, u, (int)q->n));
    q->variances[k] = fmin(size * size + fmax(doubt, least_upset * least_upset), most_upset * most_upset);
}

static cg_status weigh_upsets(inquiry *q, cg_error *err)
{
    double s[CG_MAX_ENTRIES];
    whitened(q, q->signatures + (size_t)q->out->best * q->n, s);
    for (size_t entry = 0; entry < q->n; entry++)
        q->residual[entry] -= q->out->suspects[q->out->best].flow_cfs * s[entry];
    return cg_shift_run(&q->shift, q->error.upset_count, weigh_upset, q, err);
}

// Where even the best leak fits worse than the errors allow, they are taken to be that much larger.
static void weigh_suspects(const inquiry *q)
{
    cg_location *out = q->out;
    const double least = out->suspects[out->best].misfit, inflation = fmax(least, 1.0);
    const double per_misfit = q->windows.used_count / inflation;
    double total = 0.0;
    for (cg_suspect *s = out->suspects; s < out->suspects + q->leaks.count; s++) {
        s->probability = exp(0.5 * per_misfit * (least - s->misfit));
        s->flow_error_cfs *= sqrt(inflation);
        total += isnan(s->probability) ? 0.0 : s->probability;
    }
    for (int i = 0; i < q->leaks.count; i++)
        out->suspects[i].probability /= total;
    out->significance = sqrt(fmax(per_misfit * (out->plain_misfit - least), 0.0));
}

static cg_status fit_with_upsets(inquiry *q, cg_error *err)
{
    for (int k = 0; k < q->error.upset_count; k++)
        q->variances[k] = 1.0;
    CG_TRY(fit(q, err));
    for (int i = 1; i < FITS && q->out->best != CG_NONE; i++) {
        CG_TRY(weigh_upsets(q, err));
        CG_TRY(fit(q, err));
    }
    return CG_OK;
}

static cg_status fit_without_outliers(inquiry *q, cg_error *err)
{
    q->variances = cg_study_alloc(q->study, (size_t)q->error.upset_count, sizeof(double), err);
    if (!q->variances)
        return err->status;
    memset(q->is_outlier, 0, sizeof q->is_outlier);
    CG_TRY(fit_with_upsets(q, err));
    double leak[CG_MAX_ENTRIES], residual[CG_MAX_ENTRIES];
    cg_outlier_search search = {.n = (int)q->n,
                                .most_count = (int)lround(outlier_share * q->windows.used_count),
                                .factor = q->factor,
                                .weights = q->windows.weights,
                                .residual = residual,
                                .leak = leak,
                                .scratch = q->scratch,
                                .odd_readings = q->windows.odd_readings,
                                .is_outlier = q->is_outlier};
    for (int i = 0; i < OUTLIER_SEARCHES && q->out->best != CG_NONE && search.most_count > 0; i++) {
        int count = 0;
        whitened(q, q->signatures + (size_t)q->out->best * q->n, leak);
        whitened(q, q->windows.residual, residual);
        CG_TRY(cg_outliers_find(&q->shift, &search, &count, err));
        if (count == 0)
            break;
        search.most_count -= count;
        q->windows.used_count -= count;
        CG_TRY(fit_with_upsets(q, err));
    }
    return CG_OK;
}

static cg_status take_round(inquiry *q, const cg_study *start, double progress, cg_error *err)
{
    cg_study *study = q->study;
    const cg_suspect assumed = q->assumed == CG_NONE ? (cg_suspect){0} : q->out->suspects[q->assumed];
    cg_study_return(study, start);
    if (q->assumed != CG_NONE) {
        const double size = assumed.flow_cfs / sqrt(mean_pressure_ft(&q->windows, assumed.node));
        const cg_edit opening = cg_edit_of(CG_EDIT_FIXED_LEAK, assumed.node, CG_ADD, size);
        CG_TRY(cg_study_share(study, &opening, 1, err));
    }
    study->progress_from = study->progress_to = q->shift.progress;
    CG_TRY(cg_windows_make(study, q->request, &q->windows, err));
    study->request.duration_s = 0;
    q->shift.progress += survey_share * progress;
    if (q->assumed == CG_NONE)
        CG_TRY(cg_leak_set_make(study, q->request->candidates, q->request->candidate_count, 0.0, &q->leaks, err));
    CG_TRY(cg_model_error_find(study, q->request, q->assumed != CG_NONE, &q->windows, &q->shift, &q->error, err));
    if (q->assumed == CG_NONE)
        CG_TRY(prepare(q, err));
    CG_TRY(solve_signatures(q, (1.0 - survey_share) * progress, err));
    for (size_t entry = 0; entry < q->n && q->assumed != CG_NONE; entry++)
        q->windows.residual[entry] += assumed.flow_cfs * q->signatures[(size_t)q->assumed * q->n + entry];
    return fit_without_outliers(q, err);
}

// Minus twice the log-likelihood of the last fit, were this its misfit: r'r + log det(L L').
static double deviance(const inquiry *q, double misfit)
{
    double sum = misfit * q->windows.used_count;
    for (size_t entry = 0; entry < q->n; entry++)
        sum += 2.0 * log(q->factor[entry * q->n + entry]);
    return sum;
}

// The misfit is a mean over all entries, and errors of the model show in only a few combinations of them, so it stays
// near 1 for a model that is far worse than stated. A leak then seems clear if it resembles a part of those errors. So
// their size is fitted too, with the best leak and without any, and the leak must be the likelier story.
static cg_status fit_error_scale(inquiry *q, cg_error *err)
{
    cg_location *out = q->out;
    const double stated = deviance(q, out->suspects[out->best].misfit);
    double with_leak = stated, without = deviance(q, out->plain_misfit), best_scale = 1.0;
    for (int i = 1; i <= LARGER_SCALES; i++) {
        out->error_scale = pow(M_SQRT2, i);
        CG_TRY(fit(q, err));
        const double leaking = deviance(q, out->suspects[out->best].misfit), plain = deviance(q, out->plain_misfit);
        if (leaking >= with_leak && plain >= without)
            break;
        best_scale = leaking < with_leak ? out->error_scale : best_scale;
        with_leak = fmin(with_leak, leaking);
        without = fmin(without, plain);
    }
    out->error_scale = stated - with_leak > least_scale_gain ? best_scale : 1.0;
    CG_TRY(fit(q, err));
    weigh_suspects(q);
    const double inflation = fmax(out->suspects[out->best].misfit, 1.0);
    out->significance = fmin(out->significance, sqrt(fmax(without - with_leak, 0.0) / inflation));
    return CG_OK;
}

static bool needs_another_round(const inquiry *q, double assumed_cfs)
{
    const cg_suspect *best = &q->out->suspects[q->out->best];
    if (q->out->significance < least_assumed || !(mean_pressure_ft(&q->windows, best->node) > 0.0))
        return false;
    return q->out->best != q->assumed || fabs(best->flow_cfs - assumed_cfs) > settled_move * best->flow_error_cfs;
}

// The size that the leak is under with this chance, wherever it is. Each candidate's is normal about its fit.
static double size_quantile_cfs(const inquiry *q, double chance)
{
    double low_cfs = 0.0, high_cfs = q->most_cfs;
    for (int step = 0; step < 40; step++) {
        const double flow_cfs = (low_cfs + high_cfs) / 2.0;
        double under = 0.0;
        for (const cg_suspect *s = q->out->suspects; s < q->out->suspects + q->leaks.count; s++)
            if (s->probability > 0.0 && s->flow_error_cfs > 0.0)
                under += s->probability * 0.5 * erfc((s->flow_cfs - flow_cfs) / (M_SQRT2 * s->flow_error_cfs));
        *(under < chance ? &low_cfs : &high_cfs) = flow_cfs;
    }
    return low_cfs;
}

static cg_status inquire(inquiry *q, const cg_study *start, cg_error *err)
{
    cg_location *out = q->out;
    double assumed_cfs = 0.0;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        CG_TRY(take_round(q, start, (1.0 - q->shift.progress) / 2.0, err));
        if (out->best == CG_NONE)
            break;
        weigh_suspects(q);
        if (!needs_another_round(q, assumed_cfs))
            break;
        q->assumed = out->best;
        assumed_cfs = out->suspects[out->best].flow_cfs;
    }
    if (out->best != CG_NONE)
        CG_TRY(fit_error_scale(q, err));
    for (int entry = 0; entry < q->windows.entry_count; entry++)
        if (q->is_outlier[entry])
            q->windows.faults[q->windows.odd_readings[entry]] = CG_READING_AT_ODDS;
    out->faults = q->windows.faults;
    out->low_cfs = size_quantile_cfs(q, (1.0 - CG_CREDIBLE_SHARE) / 2.0);
    out->high_cfs = size_quantile_cfs(q, (1.0 + CG_CREDIBLE_SHARE) / 2.0);
    for (int i = 0; i < q->leaks.count; i++)
        out->failed_count += isnan(out->suspects[i].misfit);
    out->window_count = q->windows.count;
    return CG_OK;
}

cg_status cg_locate_run(cg_study *study, const cg_locate_request *request, cg_location *out, cg_error *err)
{
    const double most_per_demand = 10.0;
    const cg_study start = *study;
    *out = (cg_location){.error_scale = 1.0};
    inquiry q = {.study = study, .request = request, .out = out, .assumed = CG_NONE};
    q.shift = (cg_shift){study->request.pool, study->request.task, 0.0};
    q.most_cfs = most_per_demand * fmax(study->total_demand_cfs, request->first_guess_cfs);
    const cg_status status = inquire(&q, &start, err);
    cg_study_return(study, &start);
    return status;
}
