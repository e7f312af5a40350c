#include "water/study/leaks/signatures.h"

#include <math.h>

static cg_status keep_changes(void *context, const cg_batch_rows *rows, cg_error *err)
{
    (void)err;
    cg_probe *probe = context;
    for (int i = 0; i < rows->count; i++) {
        const double *values = rows->values + (size_t)i * rows->stride;
        double *changes = probe->changes + (size_t)(rows->first + i) * probe->stride;
        for (int p = 0; p < probe->pick_count; p++)
            changes[p] = values[p] - (probe->base ? probe->base[p] : 0.0);
        const bool has_failed = rows->outcomes[i].verdict == CG_VERDICT_NOT_CONVERGED;
        probe->failed_count += has_failed;
        if (probe->has_failed)
            probe->has_failed[rows->first + i] = has_failed;
    }
    return CG_OK;
}

cg_status cg_probe_run(cg_study *study, const cg_scenarios *scenarios, cg_probe *probe, cg_error *err)
{
    cg_batch_options options = cg_study_options(study);
    options.pick_count = probe->pick_count;
    options.picks = probe->picks;
    options.time_count = 1;
    options.times_s = &study->time_s;
    return cg_study_run(study, scenarios, &options, keep_changes, probe, err);
}

cg_status cg_probe_base(cg_study *study, cg_probe *probe, double *base, cg_error *err)
{
    cg_probe plain = {.pick_count = probe->pick_count, .picks = probe->picks};
    plain.changes = base;
    probe->base = base;
    return cg_probe_run(study, &study->base, &plain, err);
}

cg_status cg_leak_set_make(cg_study *study, const int *junctions, int count, double flow_cfs, cg_leak_set *out,
                           cg_error *err)
{
    out->count = count;
    out->first = cg_study_alloc(study, (size_t)count + 1, sizeof *out->first, err);
    out->edits = cg_study_alloc(study, (size_t)count, sizeof *out->edits, err);
    if (!out->first || !out->edits)
        return err->status;
    for (int i = 0; i < count; i++) {
        out->edits[i] = cg_edit_of(CG_EDIT_EXTRA_DEMAND, junctions[i], CG_ADD, flow_cfs);
        out->first[i + 1] = i + 1;
    }
    const cg_scenarios scenarios = cg_leak_scenarios(study, out);
    cg_study_choose_backend(study, &scenarios);
    return CG_OK;
}

cg_scenarios cg_leak_scenarios(const cg_study *study, const cg_leak_set *leaks)
{
    cg_scenarios scenarios = study->base;
    scenarios.count = leaks->count;
    scenarios.listed_first = leaks->first;
    scenarios.listed = leaks->edits;
    return scenarios;
}

double cg_leak_usual_cfs(const cg_study *study)
{
    const double share = 0.02, without_demand_cfs = 0.05;
    return study->total_demand_cfs > 0.0 ? share * study->total_demand_cfs : without_demand_cfs;
}

cg_status cg_signatures_run(cg_study *study, const cg_leak_set *leaks, cg_probe *probe, cg_error *err)
{
    const cg_scenarios scenarios = cg_leak_scenarios(study, leaks);
    CG_TRY(cg_probe_run(study, &scenarios, probe, err));
    for (int i = 0; i < leaks->count; i++)
        for (int p = 0; p < probe->pick_count && isnan(study->pressure_ft[leaks->edits[i].index]); p++)
            probe->changes[(size_t)i * probe->stride + (size_t)p] = NAN;
    return CG_OK;
}
