// The base scenario by itself: what a study compares its scenarios with.
#include "proto/clock_time.h"
#include "water/model/field_kinds.h"
#include "water/study/study.h"

#include <math.h>

double cg_study_parameter(const cg_study *study, int parameter)
{
    const cg_options *options = &study->model->options;
    double value = parameter == CG_PRESSURE_DRIVEN        ? options->pressure_driven
                   : parameter == CG_MIN_PRESSURE_FT      ? options->min_pressure_ft
                   : parameter == CG_REQUIRED_PRESSURE_FT ? options->required_pressure_ft
                                                          : options->pressure_exponent;
    for (int e = 0; e < study->base.shared_count; e++) {
        const cg_edit *edit = &study->base.shared[e];
        if (edit->kind == CG_EDIT_PARAMETER && edit->index == parameter && edit->time_s <= study->time_s)
            value = cg_edit_applied(edit, value);
    }
    return value;
}

cg_status cg_study_fix_parameters(cg_study *study, const cg_edit *edits, int count, cg_error *err)
{
    cg_scenarios *base = &study->base;
    cg_edit *kept = cg_study_alloc(study, (size_t)base->shared_count, sizeof *kept, err);
    if (!kept)
        return err->status;
    int kept_count = 0;
    for (int e = 0; e < base->shared_count; e++) {
        bool is_replaced = false;
        for (int i = 0; i < count && base->shared[e].kind == CG_EDIT_PARAMETER; i++)
            is_replaced = is_replaced || base->shared[e].index == edits[i].index;
        if (!is_replaced)
            kept[kept_count++] = base->shared[e];
    }
    base->shared = kept;
    base->shared_count = kept_count;
    return cg_study_share(study, edits, count, err);
}

typedef struct gathering {
    const cg_batch_options *options;
    cg_outcome outcome;
    double *least;
} gathering;

static cg_status gather(void *context, const cg_batch_rows *rows, cg_error *err)
{
    (void)err;
    gathering *g = context;
    const double *value = rows->values;
    g->outcome = rows->outcomes[0];
    for (int t = 0; t < g->options->time_count; t++)
        for (int p = 0; p < g->options->pick_count; p++, value++)
            if (t == 0 || isnan(*value) || *value < g->least[p])
                g->least[p] = *value;
    return CG_OK;
}

cg_status cg_study_solve_base(cg_study *study, int field, cg_study_values *out, cg_error *err)
{
    const cg_model *model = study->model;
    cg_batch_options options = cg_study_options(study);
    options.pick_count = cg_field_kinds[field].space == CG_NODES ? model->junction_count : model->link_count;
    options.time_count = options.duration_s / model->times.report_step_s + 1;
    cg_pick *picks = cg_study_alloc(study, (size_t)options.pick_count, sizeof *picks, err);
    int *times_s = cg_study_alloc(study, (size_t)options.time_count, sizeof *times_s, err);
    gathering g = {&options, .least = cg_study_alloc(study, (size_t)options.pick_count, sizeof *g.least, err)};
    if (!picks || !times_s || !g.least)
        return err->status;
    for (int p = 0; p < options.pick_count; p++)
        picks[p] = (cg_pick){field, p, 1};
    for (int t = 0; t < options.time_count; t++)
        times_s[t] = study->time_s + t * model->times.report_step_s;
    options.picks = picks;
    options.times_s = times_s;
    options.gpu = NULL;
    options.warm_base = cg_study_warm_base(study);
    cg_task task = cg_study_setup_task(study);
    const cg_status status = cg_batch_run(study->request.network, &study->base, &options, &task, gather, &g, NULL, err);
    study->request.task->timing.setup_us += task.timing.setup_us + task.timing.solve_us;
    study->departures |= g.outcome.departures;
    study->quirks |= g.outcome.quirks;
    *out = (cg_study_values){g.outcome, g.least};
    if (status == CG_OK && g.outcome.verdict == CG_VERDICT_NOT_CONVERGED)
        return cg_fail(err, CG_ERR_INPUT, "the flows of the intact network do not converge at %s",
                       cg_clock_time(g.outcome.time_s).text);
    return status;
}
