// Each round is one batch, with the next flows of every hydrant that is still open.
#include "water/study/fireflow/fireflow.h"

#include "water/study/fireflow/causes.h"

#include <math.h>

typedef struct survey {
    cg_study *study;
    const cg_fireflow_options *options;
    cg_fire_limits limits;
    cg_batch_options batch;
    cg_flow_search *searches; // [hydrant_count]

    // The scenarios of this round, each with two edits.
    int *owners, *listed_first;
    cg_edit *edits;
} survey;

static cg_status watch_customers(survey *s, cg_fireflow *out, cg_error *err)
{
    const int count = s->study->model->junction_count;
    unsigned char *watch = cg_study_alloc(s->study, (size_t)count, 1, err);
    if (!watch)
        return err->status;
    for (int j = 0; j < count; j++) {
        const bool is_customer = s->study->required_cfs[j] > 0;
        const bool is_above = s->limits.static_ft[j] > s->limits.pressure_ft;
        watch[j] = is_customer && is_above ? CG_WATCH_ALWAYS : CG_WATCH_NEVER;
        out->low_count += is_customer && !is_above;
    }
    s->batch.watch = watch;
    s->batch.min_pressure_ft = s->limits.pressure_ft;
    return CG_OK;
}

// The engine finds the fastest of all pipes. If some must be left out, the others' velocities are fetched instead.
static cg_status watch_pipes(survey *s, cg_fireflow *out, cg_error *err)
{
    const cg_model *model = s->study->model;
    cg_study_values before;
    CG_TRY(cg_study_solve_base(s->study, CG_FIELD_VELOCITY, &before, err));
    cg_pick *picks = cg_study_alloc(s->study, (size_t)model->link_count, sizeof *picks, err);
    if (!picks)
        return err->status;
    int count = 0;
    for (int k = 0; k < model->link_count; k++) {
        if (model->links[k].type <= CG_PIPE && before.values[k] > s->limits.velocity_ft_per_s)
            out->fast_count++;
        else if (model->links[k].type <= CG_PIPE)
            picks[count++] = (cg_pick){CG_FIELD_VELOCITY, k, 1};
    }
    s->batch.wants_velocity = out->fast_count == 0;
    if (out->fast_count > 0) {
        s->batch.picks = picks;
        s->batch.pick_count = count;
        s->batch.times_s = &s->study->time_s;
        s->batch.time_count = 1;
    }
    return CG_OK;
}

static cg_status prepare(survey *s, cg_fireflow *out, cg_error *err)
{
    cg_study *study = s->study;
    const cg_fireflow_options *options = s->options;
    const cg_edit demand_driven = cg_edit_of(CG_EDIT_PARAMETER, CG_PRESSURE_DRIVEN, CG_SET, 0);
    out->was_pressure_driven = cg_study_parameter(study, CG_PRESSURE_DRIVEN) != 0;
    if (out->was_pressure_driven)
        CG_TRY(cg_study_fix_parameters(study, &demand_driven, 1, err));
    cg_study_values before;
    CG_TRY(cg_study_solve_base(study, CG_FIELD_PRESSURE, &before, err));
    s->limits = (cg_fire_limits){options->min_pressure_ft, options->max_flow_cfs, options->max_velocity_ft_per_s,
                                 before.values};
    s->batch = cg_study_options(study);
    CG_TRY(watch_customers(s, out, err));
    if (isfinite(options->max_velocity_ft_per_s))
        CG_TRY(watch_pipes(s, out, err));

    const size_t count = (size_t)options->hydrant_count, most = count * CG_FIRE_MAX_PROBES;
    s->searches = cg_study_alloc(study, count, sizeof *s->searches, err);
    s->owners = cg_study_alloc(study, most, sizeof *s->owners, err);
    s->listed_first = cg_study_alloc(study, most + 1, sizeof *s->listed_first, err);
    s->edits = cg_study_alloc(study, 2 * most, sizeof *s->edits, err);
    if (!s->searches || !s->owners || !s->listed_first || !s->edits)
        return err->status;
    for (size_t h = 0; h < count; h++)
        s->searches[h] =
            cg_flow_search_start(&s->limits, options->hydrants[h], options->required_cfs[options->hydrants[h]]);
    return CG_OK;
}

static int plan_round(survey *s)
{
    int count = 0;
    cg_edit *edit = s->edits;
    for (int h = 0; h < s->options->hydrant_count; h++) {
        double flows_cfs[CG_FIRE_MAX_PROBES];
        const int node = s->searches[h].node, wanted = cg_flow_search_next(&s->searches[h], &s->limits, flows_cfs);
        for (int i = 0; i < wanted; i++) {
            *edit++ = cg_edit_of(CG_EDIT_EXTRA_DEMAND, node, CG_ADD, flows_cfs[i]);
            *edit++ = cg_edit_of(CG_EDIT_PARAMETER, CG_FOCUS_NODE, CG_SET, node);
            s->owners[count++] = h;
            s->listed_first[count] = 2 * count;
        }
    }
    return count;
}

static cg_status take_rows(void *context, const cg_batch_rows *rows, cg_error *err)
{
    (void)err;
    survey *s = context;
    for (int i = 0; i < rows->count; i++) {
        const cg_outcome *outcome = &rows->outcomes[i];
        const int scenario = rows->first + i;
        cg_fire_probe probe = {.flow_cfs = s->edits[s->listed_first[scenario]].offset,
                               .converged = outcome->verdict != CG_VERDICT_NOT_CONVERGED,
                               .has_failures = outcome->failing_count > 0,
                               .own_ft = outcome->focus_pressure_ft,
                               .lowest_ft = outcome->min_pressure_ft,
                               .lowest_node = outcome->min_pressure_node,
                               .fastest_ft_per_s = s->batch.wants_velocity ? outcome->max_velocity_ft_per_s : 0,
                               .fastest_link = outcome->max_velocity_link};
        const double *velocities = rows->values + (size_t)i * rows->stride;
        for (int p = 0; p < s->batch.pick_count; p++) {
            if (velocities[p] > probe.fastest_ft_per_s) {
                probe.fastest_ft_per_s = velocities[p];
                probe.fastest_link = s->batch.picks[p].index;
            }
        }
        cg_flow_search_learn(&s->searches[s->owners[scenario]], &s->limits, &probe);
    }
    return CG_OK;
}

static cg_hydrant conclude(const cg_flow_search *search, const cg_fire_limits *limits)
{
    const cg_fire_bracket *found = &search->available;
    const bool is_velocity = found->cause == CG_FIRE_VELOCITY;
    return (cg_hydrant){.node = search->node,
                        .static_ft = limits->static_ft[search->node],
                        .available_cfs = found->low_cfs,
                        .residual_ft = found->own_ft,
                        .cause = (int)found->cause,
                        .limiting_node = is_velocity ? CG_NONE : found->culprit,
                        .limiting_link = is_velocity ? found->culprit : CG_NONE,
                        .own_cfs = search->own.cause == CG_FIRE_NOT_CONVERGED ? NAN : search->own.low_cfs,
                        .required_cfs = search->required_cfs,
                        .required_ft = search->required_ft,
                        .passes = search->has_verdict ? search->passes : CG_NONE};
}

cg_status cg_fireflow_run(cg_study *study, const cg_fireflow_options *options, cg_fireflow *out, cg_error *err)
{
    survey s = {.study = study, .options = options};
    *out = (cg_fireflow){0};
    CG_TRY(prepare(&s, out, err));
    cg_scenarios scenarios = study->base;
    scenarios.listed_first = s.listed_first;
    scenarios.listed = s.edits;
    study->progress_to = 0;
    for (int round = 0; (scenarios.count = plan_round(&s)) > 0; round++) {
        const double rounds_left = fmax(5 - round, 2); // as most searches go
        study->progress_from = study->progress_to;
        study->progress_to += (1 - study->progress_to) / rounds_left;
        CG_TRY(cg_study_run(study, &scenarios, &s.batch, take_rows, &s, err));
    }
    cg_hydrant *hydrants = cg_study_alloc(study, (size_t)options->hydrant_count, sizeof *hydrants, err);
    if (!hydrants)
        return err->status;
    for (int h = 0; h < options->hydrant_count; h++)
        hydrants[h] = conclude(&s.searches[h], &s.limits);
    out->hydrants = hydrants;
    return cg_fireflow_find_causes(study, options, s.limits.static_ft, hydrants, err);
}
