#include "water/ensemble/batch.h"

#include "water/ensemble/summary.h"

#include <stdlib.h>
#include <string.h>

struct cg_shared_batch {
    const cg_batch_options *options;
    cg_task *task;
    cg_variations variations;
    cg_ensemble_plan plan;
    cg_ensemble *ensemble; // NULL if the hydraulics stop, so that there is no water quality

    cg_pick *hydraulic_picks;       // [hydraulic_count]
    cg_quality_pick *quality_picks; // [quality_count]
    int *places;                    // where the hydraulic picks lie among all, and then those of quality
    int hydraulic_count, quality_count;
    cg_outcome outcome; // of the hydraulics
    double *row;        // [stride] with their values

    size_t stride;
    int wave, first; // the most scenarios at once, and the first of those in hand
    cg_outcome *outcomes;
    double *values;
    atomic_bool lacks_memory;
};

static cg_status no_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY, "no memory for the batch");
}

static cg_status split_picks(cg_shared_batch *b, cg_error *err)
{
    const cg_batch_options *options = b->options;
    const size_t count = (size_t)options->pick_count + 1;
    b->stride = (size_t)options->pick_count * (size_t)options->time_count;
    CG_TRY(cg_task_reserve(
        b->task, count * (sizeof(cg_pick) + sizeof(cg_quality_pick) + sizeof(int)) + b->stride * sizeof(double), err));
    b->hydraulic_picks = calloc(count, sizeof(cg_pick));
    b->quality_picks = calloc(count, sizeof(cg_quality_pick));
    b->places = calloc(count, sizeof(int));
    b->row = calloc(b->stride + 1, sizeof(double));
    if (!b->hydraulic_picks || !b->quality_picks || !b->places || !b->row)
        return no_memory(err);
    for (size_t i = 0; i < b->stride; i++)
        b->row[i] = NAN;
    for (int p = 0; p < options->pick_count; p++) {
        if (cg_field_kinds[options->picks[p].field].needs_quality)
            continue;
        b->places[b->hydraulic_count] = p;
        b->hydraulic_picks[b->hydraulic_count++] = options->picks[p];
    }
    for (int p = 0; p < options->pick_count; p++) {
        if (!cg_field_kinds[options->picks[p].field].needs_quality)
            continue;
        b->places[b->hydraulic_count + b->quality_count] = p;
        b->quality_picks[b->quality_count++] = (cg_quality_pick){options->picks[p].field, options->picks[p].index};
    }
    return CG_OK;
}

static cg_status keep_hydraulics(void *context, const cg_batch_rows *rows, cg_error *err)
{
    (void)err;
    cg_shared_batch *b = context;
    const double *value = rows->values;
    b->outcome = *rows->outcomes;
    b->outcome.quality = CG_NO_QUALITY_SUMMARY;
    for (size_t time = 0; time < b->stride; time += (size_t)b->options->pick_count)
        for (int p = 0; p < b->hydraulic_count; p++)
            b->row[time + (size_t)b->places[p]] = *value++;
    return CG_OK;
}

static cg_status solve_hydraulics(cg_shared_batch *b, const cg_network *network, cg_error *err)
{
    cg_batch_options options = *b->options;
    options.gpu = NULL;
    options.quality = NULL;
    options.guess = NULL;
    options.picks = b->hydraulic_picks;
    options.pick_count = b->hydraulic_count;
    return cg_batch_run(network, &b->variations.common, &options, b->task, keep_hydraulics, b, NULL, err);
}

static int list_doses(void *context, int scenario, cg_dose *doses)
{
    cg_shared_batch *b = context;
    const int count = cg_variations_list_doses(&b->variations, scenario, doses);
    if (count < 0)
        b->lacks_memory = true;
    return count > 0 ? count : 0;
}

static void take_block(void *context, const cg_event_block *block)
{
    const cg_shared_batch *b = context;
    const cg_batch_options *options = b->options;
    const int *places = b->places + b->hydraulic_count;
    for (int lane = 0; lane < block->event_count; lane++) {
        const size_t index = (size_t)(block->first_event - b->first) + (size_t)lane;
        const double *pick = block->picks + lane;
        b->outcomes[index].quality = cg_event_summary(&b->plan, options->quality, block, lane);
        for (int time = 0; time < options->time_count && options->times_s[time] <= b->plan.end_s; time++)
            for (int p = 0; p < b->quality_count; p++, pick += CG_BLOCK_EVENTS)
                b->values[index * b->stride + (size_t)(time * options->pick_count + places[p])] = *pick;
    }
}

static cg_status start_events(cg_shared_batch *b, const cg_network *network, cg_gpu **gpu, bool must_use_gpu,
                              size_t memory_bytes, cg_error *err)
{
    const cg_batch_options *options = b->options;
    const cg_variations *v = &b->variations;
    const cg_ensemble_options planned = {.model = &v->edited.model,
                                         .run = {.duration_s = options->duration_s,
                                                 .report_start_s = options->report_start_s,
                                                 .scenarios = &v->common,
                                                 .accuracy = options->accuracy},
                                         .picks = b->quality_picks,
                                         .pick_count = b->quality_count,
                                         .times_s = options->times_s,
                                         .time_count = options->time_count,
                                         .window_s = options->quality->window_s};
    CG_TRY(cg_ensemble_plan_make(network, &planned, b->task, &b->plan, err));
    cg_ensemble_request events = {.plan = &b->plan,
                                  .event_count = v->scenarios->count,
                                  .most_doses = v->most_doses,
                                  .list_doses = list_doses,
                                  .take = take_block,
                                  .context = b,
                                  .criteria = options->quality,
                                  .factors = v->factors,
                                  .factor_count = v->factor_count,
                                  .memory_bytes = memory_bytes,
                                  .task = b->task,
                                  .pool = options->pool};
    events.gpu = *gpu = must_use_gpu || cg_ensemble_suits_gpu(&events) ? *gpu : NULL;
    return cg_ensemble_create(&events, &b->ensemble, err);
}

static cg_status make_rows(cg_shared_batch *b, size_t memory_bytes, cg_error *err)
{
    const size_t row_bytes = b->stride * sizeof(double) + sizeof(cg_outcome), fitting = memory_bytes / row_bytes + 1;
    b->wave = b->ensemble ? cg_ensemble_wave(b->ensemble) : CG_BLOCK_EVENTS;
    b->wave = b->wave < b->variations.scenarios->count ? b->wave : b->variations.scenarios->count;
    b->wave = (size_t)b->wave < fitting ? b->wave : (int)fitting;
    CG_TRY(cg_task_reserve(b->task, (size_t)b->wave * row_bytes, err));
    b->outcomes = calloc((size_t)b->wave, sizeof *b->outcomes);
    b->values = calloc((size_t)b->wave * b->stride + 1, sizeof *b->values);
    if (!b->outcomes || !b->values)
        return no_memory(err);
    for (size_t i = 0; i < (size_t)b->wave; i++) {
        b->outcomes[i] = b->outcome;
        memcpy(b->values + i * b->stride, b->row, b->stride * sizeof *b->row);
    }
    return CG_OK;
}

cg_status cg_shared_batch_create(const cg_network *network, const cg_scenarios *scenarios, cg_batch_options *options,
                                 bool must_use_gpu, size_t memory_bytes, cg_task *task, cg_shared_batch **out,
                                 cg_error *err)
{
    enum { ROWS_SHARE = 8 }; // of the memory
    cg_shared_batch *b = *out = calloc(1, sizeof *b);
    if (!b)
        return no_memory(err);
    b->options = options;
    b->task = task;
    CG_TRY(cg_variations_find(cg_network_model(network), scenarios, task, &b->variations, err));
    CG_TRY(split_picks(b, err));
    CG_TRY(solve_hydraulics(b, network, err));
    if (b->outcome.has_stopped)
        options->gpu = must_use_gpu ? options->gpu : NULL;
    else
        CG_TRY(start_events(b, network, &options->gpu, must_use_gpu, memory_bytes, err));
    return make_rows(b, memory_bytes / ROWS_SHARE, err);
}

void cg_shared_batch_destroy(cg_shared_batch *b)
{
    if (!b)
        return;
    cg_ensemble_destroy(b->ensemble);
    cg_ensemble_plan_release(&b->plan);
    cg_variations_release(&b->variations);
    free(b->hydraulic_picks);
    free(b->quality_picks);
    free(b->places);
    free(b->row);
    free(b->outcomes);
    free(b->values);
    free(b);
}

cg_status cg_shared_batch_run(cg_shared_batch *b, cg_batch_sink sink, void *context, cg_error *err)
{
    const int total = b->variations.scenarios->count;
    for (b->first = 0; b->first < total; b->first += b->wave) {
        const int count = total - b->first < b->wave ? total - b->first : b->wave;
        CG_TRY(b->ensemble ? cg_ensemble_move(b->ensemble, b->first, count, b->first, err)
                           : cg_task_poll(b->task, b->first, total, err));
        if (b->lacks_memory)
            return no_memory(err);
        const cg_batch_rows rows = {
            .first = b->first, .count = count, .outcomes = b->outcomes, .values = b->values, .stride = b->stride};
        CG_TRY(sink(context, &rows, err));
    }
    return CG_OK;
}
