#include "water/study/criticality/criticality.h"

#include <math.h>

// A loss below this is what is left of the solver's tolerance: 0.005 gpm.
static const double noise_cfs = 1e-5;

cg_status cg_outage_make_pressure_driven(cg_study *study, double limit_ft, cg_error *err)
{
    const cg_edit edits[] = {cg_edit_of(CG_EDIT_PARAMETER, CG_PRESSURE_DRIVEN, CG_SET, 1),
                             cg_edit_of(CG_EDIT_PARAMETER, CG_MIN_PRESSURE_FT, CG_SET, 0),
                             cg_edit_of(CG_EDIT_PARAMETER, CG_REQUIRED_PRESSURE_FT, CG_SET, limit_ft)};
    if (cg_study_parameter(study, CG_PRESSURE_DRIVEN) != 0)
        return CG_OK;
    return cg_study_fix_parameters(study, edits, sizeof edits / sizeof *edits, err);
}

// A customer who is below the limit already counts only when cut off, and one who is cut off already never does.
static cg_status watch_customers(cg_study *study, const double *intact_ft, double limit_ft, cg_batch_options *batch,
                                 int *low_count, cg_error *err)
{
    const size_t count = (size_t)study->model->junction_count;
    unsigned char *watch = cg_study_alloc(study, count, 1, err);
    double *limits_ft = cg_study_alloc(study, count, sizeof *limits_ft, err);
    if (!watch || !limits_ft)
        return err->status;
    for (size_t j = 0; j < count; j++) {
        const bool is_supplied = !isnan(intact_ft[j]), is_above = intact_ft[j] >= limit_ft;
        watch[j] = is_supplied ? CG_WATCH_WITH_DEMAND : CG_WATCH_NEVER;
        limits_ft[j] = is_above ? limit_ft : -INFINITY;
        *low_count += !is_above && study->required_cfs[j] > 0;
    }
    batch->watch = watch;
    batch->pressure_limit_ft = limits_ft;
    return CG_OK;
}

// The base scenario's timed edits that could open a link again, chained by link and numbered from 1.
typedef struct reopenings {
    int *first;  // [link_count]
    int *next;   // [1 + shared_count]
    int *counts; // [link_count]
} reopenings;

static cg_status find_reopenings(cg_study *study, reopenings *out, cg_error *err)
{
    const size_t link_count = (size_t)study->model->link_count;
    out->first = cg_study_alloc(study, 2 * link_count + 1 + (size_t)study->base.shared_count, sizeof(int), err);
    if (!out->first)
        return err->status;
    out->counts = out->first + link_count;
    out->next = out->counts + link_count;
    for (int e = 1; e <= study->base.shared_count; e++) {
        const cg_edit *edit = &study->base.shared[e - 1];
        const int kind = edit->kind;
        if (edit->time_s == CG_NONE || (kind != CG_EDIT_STATUS && kind != CG_EDIT_SETTING && kind != CG_EDIT_HOLD &&
                                        kind != CG_EDIT_SPEED_PATTERN))
            continue;
        out->next[e] = out->first[edit->index];
        out->first[edit->index] = e;
        out->counts[edit->index]++;
    }
    return CG_OK;
}

// Writes at most three edits, and returns their end.
static cg_edit *close_at(const cg_model *model, int link, int time_s, cg_edit *edits)
{
    const int count = model->links[link].type == CG_PUMP ? 3 : 2;
    const cg_edit closing[] = {cg_edit_of(CG_EDIT_STATUS, link, CG_SET, 0), cg_edit_of(CG_EDIT_HOLD, link, CG_SET, 1),
                               cg_edit_of(CG_EDIT_SPEED_PATTERN, link, CG_SET, CG_NONE)};
    for (int i = 0; i < count; i++) {
        edits[i] = closing[i];
        edits[i].time_s = time_s;
    }
    return edits + count;
}

static cg_edit *keep_closed(const cg_study *study, const reopenings *reopenings, int link, cg_edit *edits)
{
    edits = close_at(study->model, link, CG_NONE, edits);
    for (int e = reopenings->first[link]; e != 0; e = reopenings->next[e])
        edits = close_at(study->model, link, study->base.shared[e - 1].time_s, edits);
    return edits;
}

cg_status cg_outage_share_closure(cg_study *study, const int *links, int count, cg_error *err)
{
    reopenings reopenings = {0};
    if (find_reopenings(study, &reopenings, err) != CG_OK || !reopenings.counts)
        return err->status;
    cg_edit *edits = cg_study_alloc(study, 3 * ((size_t)count + (size_t)study->base.shared_count), sizeof *edits, err);
    if (!edits)
        return err->status;
    cg_edit *end = edits;
    for (int i = 0; i < count; i++)
        end = keep_closed(study, &reopenings, links[i], end);
    return cg_study_share(study, edits, (int)(end - edits), err);
}

// One scenario for each different link or segment. Sets scenario_of[row].
static cg_status plan_outages(cg_study *study, const cg_criticality_options *options, int *scenario_of,
                              cg_scenarios *scenarios, cg_error *err)
{
    const cg_segments *segments = options->segments;
    const int unit_count = segments ? segments->count : study->model->link_count;
    reopenings reopenings = {0};
    if (find_reopenings(study, &reopenings, err) != CG_OK || !reopenings.counts)
        return err->status;
    size_t most_closed = 0;
    for (int i = 0; i < (segments ? segments->first[unit_count] : unit_count); i++)
        most_closed += 1 + (size_t)reopenings.counts[segments ? segments->closed[i] : i];
    int *planned = cg_study_alloc(study, (size_t)unit_count, sizeof *planned, err); // its scenario, from 1
    int *first = cg_study_alloc(study, (size_t)unit_count + 1, sizeof *first, err);
    cg_edit *edits = cg_study_alloc(study, 3 * most_closed, sizeof *edits, err);
    if (!planned || !first || !edits)
        return err->status;
    int count = 0, edit_count = 0;
    for (int row = 0; row < options->link_count; row++) {
        const int unit = segments ? segments->of_link[options->links[row]] : options->links[row];
        if (planned[unit] == 0) {
            const int *closed = segments ? segments->closed + segments->first[unit] : &unit;
            const int closed_count = segments ? segments->first[unit + 1] - segments->first[unit] : 1;
            for (const int *k = closed; k < closed + closed_count; k++)
                edit_count = (int)(keep_closed(study, &reopenings, *k, edits + edit_count) - edits);
            planned[unit] = ++count;
            first[count] = edit_count;
        }
        scenario_of[row] = planned[unit] - 1;
    }
    *scenarios = study->base;
    scenarios->count = count;
    scenarios->listed_first = first;
    scenarios->listed = edits;
    return CG_OK;
}

static cg_outage compare(int link, const cg_outcome *outcome, const cg_outcome *intact, const cg_segments *segments)
{
    cg_outage outage = {.link = link,
                        .lost_cfs = outcome->unmet_cfs - intact->unmet_cfs,
                        .lost_ft3 = outcome->unmet_ft3 - intact->unmet_ft3,
                        .affected_count = outcome->failing_count,
                        .cut_off_count = outcome->cut_off_count,
                        .min_pressure_ft = outcome->min_pressure_ft,
                        .min_pressure_node = outcome->min_pressure_node};
    if (fabs(outage.lost_cfs) < noise_cfs && outcome->cut_off_count <= intact->cut_off_count)
        outage.lost_cfs = outage.lost_ft3 = 0;
    if (segments) {
        const int segment = segments->of_link[link];
        outage.segment_number = segment + 1;
        outage.segment_link_count = segments->link_count[segment];
        outage.valve_count = segments->valve_count[segment];
    }
    return outage;
}

cg_status cg_criticality_run(cg_study *study, const cg_criticality_options *options, cg_criticality *out, cg_error *err)
{
    const size_t count = (size_t)options->link_count;
    cg_outage *outages = cg_study_alloc(study, count, sizeof *outages, err);
    cg_outcome *outcomes = cg_study_alloc(study, count, sizeof *outcomes, err);
    int *scenario_of = cg_study_alloc(study, count, sizeof *scenario_of, err);
    if (!outages || !outcomes || !scenario_of)
        return err->status;
    CG_TRY(cg_outage_make_pressure_driven(study, options->limit_ft, err));
    cg_study_values intact;
    CG_TRY(cg_study_solve_base(study, CG_FIELD_PRESSURE, &intact, err));
    *out = (cg_criticality){.outages = outages, .intact_unmet_cfs = intact.outcome.unmet_cfs};
    if (out->intact_unmet_cfs < noise_cfs)
        out->intact_unmet_cfs = 0;

    cg_batch_options batch = cg_study_options(study);
    cg_scenarios scenarios;
    CG_TRY(watch_customers(study, intact.values, options->limit_ft, &batch, &out->low_count, err));
    CG_TRY(plan_outages(study, options, scenario_of, &scenarios, err));
    CG_TRY(cg_study_outcomes(study, &scenarios, &batch, outcomes, err));
    for (size_t row = 0; row < count; row++)
        outages[row] = compare(options->links[row], &outcomes[scenario_of[row]], &intact.outcome, options->segments);
    return CG_OK;
}
