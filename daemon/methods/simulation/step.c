// simulation.step and simulation.reset.
#include "methods/batch/end_states.h"
#include "methods/batch/result_columns.h"
#include "methods/batch/totals.h"
#include "methods/simulation/stepped.h"
#include "methods/table.h"
#include "rpc/residents.h"
#include "water/scenario/quality_edits.h"

#include <string.h>

typedef struct step {
    cg_batch_request request;
    cg_builder builder;
    bool has_table;
    int seconds;
    cg_result_columns result;
    cg_batch_totals totals;
    cg_call *call;
    cg_held_states end_states;
} step;

static cg_status take_rows(void *context, const cg_batch_rows *rows, cg_error *err)
{
    step *s = context;
    cg_batch_totals_add(&s->totals, rows);
    cg_result_columns_fill(&s->result, rows);
    return cg_held_states_add(&s->end_states, s->call, &s->request, s->result.count, rows, err);
}

static cg_status read_step(cg_call *call, cg_stepped *stepped, step *s, cg_error *err)
{
    cg_batch_options *options = &s->request.options;
    cg_params report, table;
    CG_TRY(cg_params_whole(&call->params, "seconds", &s->seconds, err));
    CG_TRY(cg_params_object(&call->params, "report", &report, err));
    CG_TRY(cg_params_bool(&report, "end_state", &options->wants_end_states, err));
    CG_TRY(cg_params_object(&call->params, "table", &table, err));
    options->times_s = &s->seconds;
    s->has_table = table.json != NULL;
    return s->has_table ? cg_step_table_read(&table, &stepped->steps, &s->builder, &s->request.set, err) : CG_OK;
}

static void warn_of_unused_quality(cg_call *call, const step *s)
{
    const cg_batch_request *r = &s->request;
    if (s->has_table && !r->options.quality && cg_quality_survey_of(r->model, &r->set.scenarios).has_edits)
        cg_call_warn(call, &(cg_call_warning){.code = "no_effect",
                                              .message = "the step changes water quality, which this simulation does "
                                                         "not follow; open it with quality: true"});
}

// Every step has the same columns, whatever its length.
static cg_status open_result(cg_call *call, int count, step *s, cg_error *err)
{
    s->request.options.duration_s = 1;
    cg_result_columns_init(&s->result, &s->request);
    s->request.options.duration_s = s->seconds;
    CG_TRY(cg_result_columns_reserve(&s->result, call, count, err));
    return cg_result_columns_open(&s->result, call->result, 0, count, false, err);
}

static cg_status advance(cg_call *call, cg_stepped *stepped, step *s, cg_error *err)
{
    cg_simulation *simulation = stepped->simulation;
    const cg_batch_options *options = &s->request.options;
    cg_simulation_allow_growth(simulation, cg_resident_room_bytes(call));
    CG_TRY(cg_simulation_edit(simulation, s->has_table ? &s->request.set.scenarios : NULL, err));
    if (s->seconds == 0 && !s->has_table)
        return cg_simulation_read(simulation, options, &call->task, take_rows, s, err);
    CG_TRY(cg_simulation_advance(simulation, options, &call->task, take_rows, s, NULL, err));
    cg_steps_commit(&s->builder);
    return CG_OK;
}

static cg_status refuse_spoilt(const cg_stepped *stepped, cg_error *err)
{
    return cg_fail(err, stepped->failure.status == CG_ERR_DEVICE ? CG_ERR_DEVICE : CG_ERR_INPUT,
                   "the simulation's state is lost until all its scenarios are reset, because a step was cut short: %s",
                   stepped->failure.message);
}

static cg_status take_step(cg_call *call, cg_stepped *stepped, cg_error *err)
{
    if (cg_simulation_is_spoilt(stepped->simulation))
        return refuse_spoilt(stepped, err);
    step s = {.request = stepped->request, .call = call};
    cg_gpu *gpu = NULL;
    call->backend = s.request.options.gpu ? CG_BACKEND_GPU : CG_BACKEND_CPU;
    CG_TRY(cg_call_gpu(call, &gpu, err));
    CG_TRY(read_step(call, stepped, &s, err));
    CG_TRY(open_result(call, stepped->steps.count, &s, err));
    if (advance(call, stepped, &s, err) != CG_OK) {
        stepped->failure = *err;
        return cg_simulation_is_spoilt(stepped->simulation) && err->status == CG_ERR_DEVICE
                   ? refuse_spoilt(stepped, err)
                   : err->status;
    }
    cg_result_columns_close(&s.result);
    CG_TRY(cg_held_states_write(&s.end_states, call, s.request.model, err));
    cg_call_write_verdict(call, s.totals.verdict_counts[CG_VERDICT_NOT_CONVERGED] == 0, gpu);
    warn_of_unused_quality(call, &s);
    cg_batch_totals_warn(call, &s.totals, stepped->steps.count);
    return CG_OK;
}

cg_status cg_method_simulation_step(cg_call *call, cg_error *err)
{
    return cg_with_stepped(call, take_step, err);
}

static cg_status read_mask(const cg_params *params, const cJSON *list, int count, bool *chosen, cg_error *err)
{
    int i = 0;
    for (const cJSON *item = list->child; item && cJSON_IsBool(item) && i < count; item = item->next)
        chosen[i++] = cJSON_IsTrue(item);
    if (i == count && cJSON_GetArraySize(list) == count)
        return CG_OK;
    return cg_params_fail(params, "scenarios", err, "must be positions, or true or false for each of the %d", count);
}

static cg_status read_chosen(const cg_params *params, int count, bool *chosen, cg_error *err)
{
    const cJSON *list = cg_params_get(params, "scenarios");
    memset(chosen, !list, (size_t)count);
    if (!list)
        return CG_OK;
    if (cJSON_IsArray(list) && cJSON_IsBool(list->child))
        return read_mask(params, list, count, chosen, err);
    cg_ints positions;
    CG_TRY(cg_params_ints(params, "scenarios", &positions, err));
    for (size_t i = 0; i < positions.count; i++) {
        const int position = ((const volatile int32_t *)positions.values)[i]; // once, since a client may share them
        if (position < 0 || position >= count)
            return cg_params_fail(params, "scenarios", err, "has %d, but the positions run from 0 to %d", position,
                                  count - 1);
        chosen[position] = true;
    }
    return CG_OK;
}

static cg_status reset(cg_call *call, cg_stepped *stepped, cg_error *err)
{
    const int count = stepped->steps.count;
    bool *chosen = cg_call_alloc(call, (size_t)count, sizeof *chosen, err);
    if (!chosen)
        return err->status;
    CG_TRY(read_chosen(&call->params, count, chosen, err));
    cg_simulation_reset(stepped->simulation, chosen);
    cg_steps_reset(&stepped->steps, chosen);
    int reset_count = 0;
    for (int i = 0; i < count; i++)
        reset_count += chosen[i];
    cg_write_int(call->result, "count", reset_count);
    return CG_OK;
}

cg_status cg_method_simulation_reset(cg_call *call, cg_error *err)
{
    return cg_with_stepped(call, reset, err);
}
