#include "water/study/study.h"

#include "water/simulation/run.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct cg_study_block {
    struct cg_study_block *next;
    alignas(max_align_t) char bytes[];
} cg_study_block;

void *cg_study_alloc(cg_study *study, size_t count, size_t element_bytes, cg_error *err)
{
    const bool fits = element_bytes == 0 || count <= SIZE_MAX / 2 / element_bytes;
    if (fits && cg_task_reserve(study->request.task, count * element_bytes, err) != CG_OK)
        return NULL;
    cg_study_block *block = fits ? calloc(1, sizeof *block + count * element_bytes) : NULL;
    if (!block) {
        cg_fail(err, CG_ERR_MEMORY, "no memory for the study");
        return NULL;
    }
    block->next = study->blocks;
    study->blocks = block;
    return block->bytes;
}

void cg_study_release(cg_study *study)
{
    cg_simulation_destroy(study->simulation);
    study->simulation = NULL;
    cg_warnings_destroy(study->warnings);
    study->warnings = NULL;
    cg_edited_model_release(&study->edited);
    free(study->warm.solution.carried);
    study->warm.solution = (cg_warm_base){0};
    while (study->blocks) {
        cg_study_block *block = study->blocks;
        study->blocks = block->next;
        free(block);
    }
}

cg_status cg_study_restart(const cg_study_request *request, cg_study *study, cg_error *err)
{
    const cg_study old = *study;
    study->blocks = NULL;
    study->simulation = NULL;
    cg_study_release(study);
    const cg_status status = cg_study_start(request, study, err);
    cg_study_block **last = &study->blocks;
    while (*last)
        last = &(*last)->next;
    *last = old.blocks;
    study->gpu = old.has_chosen ? old.gpu : study->gpu;
    study->has_chosen = old.has_chosen;
    study->simulation = old.simulation;
    study->batch_count = old.batch_count;
    study->solve_count = old.solve_count;
    study->total_trial_count = old.total_trial_count;
    study->batch_bytes = old.batch_bytes;
    return status;
}

cg_status cg_study_share(cg_study *study, const cg_edit *edits, int count, cg_error *err)
{
    cg_scenarios *base = &study->base;
    cg_edit *all = cg_study_alloc(study, (size_t)base->shared_count + (size_t)count, sizeof *all, err);
    if (!all)
        return err->status;
    for (int e = 0; e < base->shared_count + count; e++)
        all[e] = e < base->shared_count ? base->shared[e] : edits[e - base->shared_count];
    base->shared = all;
    base->shared_count += count;
    return CG_OK;
}

cg_batch_options cg_study_options(const cg_study *study)
{
    return (cg_batch_options){.gpu = study->gpu,
                              .pool = study->request.pool,
                              .duration_s = study->request.duration_s,
                              .report_start_s = study->time_s,
                              .start_states = study->start_state,
                              .start_state_count = study->start_state != NULL,
                              .accuracy = study->request.accuracy,
                              .guess = &study->base};
}

// Edits and states are never changed or freed while the study lasts, so their addresses name them.
cg_warm_base *cg_study_warm_base(cg_study *study)
{
    if (study->warm.edits != study->base.shared || study->warm.edit_count != study->base.shared_count ||
        study->warm.start_state != study->start_state) {
        free(study->warm.solution.carried);
        study->warm.solution = (cg_warm_base){0};
        study->warm.edits = study->base.shared;
        study->warm.edit_count = study->base.shared_count;
        study->warm.start_state = study->start_state;
    }
    return &study->warm.solution;
}

// One batch of a study.
typedef struct stage {
    cg_study *study;
    cg_batch_sink sink;
    void *context;
    double scenario_count, delivered_count;
    size_t reserved_bytes;
} stage;

// The engine also polls while it solves for a guess, so progress is counted here.
static cg_status poll_stage(void *owner, double done, double total, cg_error *err)
{
    const double steps = 1000;
    const stage *s = owner;
    const cg_study *study = s->study;
    const double share = (total == s->scenario_count ? done : s->delivered_count) / s->scenario_count;
    const double whole = study->progress_from + share * (study->progress_to - study->progress_from);
    CG_TRY(cg_task_poll(study->request.task, (int)(whole * steps), steps, err));
    return study->is_overdue && study->is_overdue(study->owner) ? cg_fail(err, CG_ERR_CANCELLED, "out of time") : CG_OK;
}

// Each batch reserves all that its simulation holds, so batches in turn need only as much as the largest.
static cg_status reserve_for_stage(void *owner, size_t size_bytes, cg_error *err)
{
    stage *s = owner;
    cg_study *study = s->study;
    s->reserved_bytes += size_bytes;
    if (s->reserved_bytes <= study->batch_bytes)
        return CG_OK;
    CG_TRY(cg_task_reserve(study->request.task, s->reserved_bytes - study->batch_bytes, err));
    study->batch_bytes = s->reserved_bytes;
    return CG_OK;
}

static cg_status count_rows(void *context, const cg_batch_rows *rows, cg_error *err)
{
    stage *s = context;
    s->delivered_count += rows->count;
    s->study->solve_count += rows->count;
    for (int i = 0; i < rows->count; i++) {
        s->study->total_trial_count += rows->outcomes[i].trial_count;
        s->study->departures |= rows->outcomes[i].departures;
        s->study->quirks |= rows->outcomes[i].quirks;
    }
    return s->sink(s->context, rows, err);
}

static cg_status run_stage(cg_study *study, cg_simulation *simulation, const cg_scenarios *scenarios,
                           const cg_batch_options *options, cg_batch_sink sink, void *context, cg_error *err)
{
    const cg_study_request *request = &study->request;
    stage s = {.study = study, .sink = sink, .context = context, .scenario_count = scenarios->count};
    cg_task task = {.owner = &s, .poll = poll_stage, .reserve = reserve_for_stage, .timing = request->task->timing};
    CG_TRY(cg_simulation_edit(simulation, scenarios, err));
    const cg_status status = cg_simulation_advance(simulation, options, &task, sink ? count_rows : NULL, &s, NULL, err);
    request->task->timing = task.timing;
    return status;
}

void cg_study_choose_backend(cg_study *study, const cg_scenarios *scenarios)
{
    const cg_batch_options options = cg_study_options(study);
    if (study->gpu && !study->request.must_use && !study->has_chosen &&
        cg_batch_backend(study->request.network, scenarios, &options, study->request.task) != CG_BACKEND_GPU)
        study->gpu = NULL;
    study->has_chosen = true;
}

static cg_status create_simulation(const cg_study *study, cg_gpu *gpu, cg_simulation **out, cg_error *err)
{
    const cg_simulation_options options = {.gpu = gpu, .pool = study->request.pool};
    return cg_simulation_create(study->request.network, &options, study->request.task, out, err);
}

cg_status cg_study_run_base(cg_study *study, const cg_batch_options *options, cg_batch_sink sink, void *context,
                            cg_error *err)
{
    const double progress_to = study->progress_to;
    cg_simulation *on_cpu = NULL;
    CG_TRY(create_simulation(study, NULL, &on_cpu, err));
    study->progress_to = study->progress_from;
    const cg_status status = run_stage(study, on_cpu, &study->base, options, sink, context, err);
    cg_simulation_destroy(on_cpu);
    study->progress_to = progress_to;
    return status;
}

cg_status cg_study_run(cg_study *study, const cg_scenarios *scenarios, const cg_batch_options *options,
                       cg_batch_sink sink, void *context, cg_error *err)
{
    cg_study_choose_backend(study, scenarios);
    if (!study->simulation)
        CG_TRY(create_simulation(study, study->gpu, &study->simulation, err));
    cg_batch_options own = *options;
    own.warm_base = options->warm_base ? options->warm_base : cg_study_warm_base(study);
    study->batch_count++;
    return run_stage(study, study->simulation, scenarios, &own, sink, context, err);
}

static cg_status keep_outcomes(void *context, const cg_batch_rows *rows, cg_error *err)
{
    (void)err;
    memcpy((cg_outcome *)context + rows->first, rows->outcomes, (size_t)rows->count * sizeof *rows->outcomes);
    return CG_OK;
}

cg_status cg_study_outcomes(cg_study *study, const cg_scenarios *scenarios, const cg_batch_options *options,
                            cg_outcome *outcomes, cg_error *err)
{
    return cg_study_run(study, scenarios, options, keep_outcomes, outcomes, err);
}
