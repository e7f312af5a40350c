#include "methods/network/state.h"
#include "water/simulation/saved_state.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// The file's report times go on as they were. A run that meets none of them reports its own start.
static int first_report_s(const cg_times *times, int start_s, int end_s)
{
    int first_s = times->report_start_s;
    if (first_s < start_s)
        first_s = start_s + (times->report_step_s - (start_s - first_s) % times->report_step_s) % times->report_step_s;
    return first_s > end_s ? start_s : first_s;
}

static cg_status refuse_state(const cg_params *params, int scenario, int count, cg_error *err)
{
    const cg_error cause = *err;
    if (count > 1)
        return cg_params_fail(params, "start_state", err, "of scenario %d is refused: %s", scenario, cause.message);
    return cg_params_fail(params, "start_state", err, "is refused: %s", cause.message);
}

// Only a warning, since a step that did not converge can leave the same sign.
static void warn_of_doubt(cg_call *call, const cg_link *pipe)
{
    char message[400];
    snprintf(message, sizeof message,
             "start_state has water running against the head in pipe '%.100s', so it is probably of a network with "
             "another order or other connections; it is of format 1, which does not record them",
             pipe->id);
    cg_call_warn(call,
                 &(cg_call_warning){.code = "doubtful_state", .message = message, .ids = &pipe->id, .id_count = 1});
}

static cg_status check_states(cg_call *call, const cg_model *model, const double *states, int count, size_t length,
                              cg_error *err)
{
    const cg_fingerprint fingerprint = cg_fingerprint_of(model);
    int doubtful = CG_NONE;
    for (int i = 0; i < count; i++) {
        const double *state = states + (size_t)i * length;
        if (count > 1 && isnan(state[0]))
            return cg_params_fail(&call->params, "start_state", err,
                                  "of scenario %d is null, as that of a run that did not converge is", i);
        if (cg_state_check(model, fingerprint, state, length, err) != CG_OK)
            return refuse_state(&call->params, i, count, err);
        if (doubtful == CG_NONE)
            doubtful = cg_state_doubtful_pipe(model, state);
        if (cg_state_time_s(state) != cg_state_time_s(states))
            return cg_params_fail(&call->params, "start_state", err,
                                  "of scenario %d is at %d s, but the first is at %d s", i, cg_state_time_s(state),
                                  cg_state_time_s(states));
        CG_TRY(cg_task_poll(&call->task, 0, 0, err));
    }
    if (doubtful != CG_NONE)
        warn_of_doubt(call, &model->links[doubtful]);
    return CG_OK;
}

// Takes the water quality out of states that have it. It is copied first, since a client may share the array.
static cg_status split_states(cg_call *call, const cg_model *model, int count, cg_doubles *states,
                              const cg_saved_water **out, cg_error *err)
{
    const size_t width = states->count / (size_t)count, length = cg_state_length(model);
    bool has_water = false;
    for (size_t i = 0; i < (size_t)count; i++)
        has_water |= cg_state_has_water(model, states->values + i * width, width);
    if (!has_water)
        return CG_OK;
    double *copy = cg_call_alloc(call, states->count + (size_t)count * length, sizeof *copy, err);
    cg_saved_water *waters = copy ? cg_call_alloc(call, (size_t)count, sizeof *waters, err) : NULL;
    if (!waters)
        return err->status;
    double *hydraulics = (double *)memcpy(copy, states->values, states->count * sizeof *copy) + states->count;
    for (size_t i = 0; i < (size_t)count; i++)
        waters[i] = cg_state_split(model, copy + i * width, width, hydraulics + i * length);
    *states = (cg_doubles){.values = hydraulics, .count = (size_t)count * length};
    *out = waters;
    return CG_OK;
}

static cg_status check_waters(cg_call *call, const cg_model *model, const cg_saved_water *waters, int count,
                              cg_error *err)
{
    for (int i = 0; waters && i < count; i++)
        if (cg_saved_water_check(model, (cg_saved_water *)&waters[i], err) != CG_OK)
            return refuse_state(&call->params, i, count, err);
    return CG_OK;
}

cg_status cg_start_state_param(cg_call *call, const cg_model *model, int scenario_count, cg_run_options *run,
                               int *count, cg_error *err)
{
    const cg_params *params = &call->params;
    *count = 0;
    if (!cg_params_get(params, "start_state"))
        return CG_OK;
    cg_doubles states;
    CG_TRY(cg_params_doubles(params, "start_state", &states, err));
    size_t rows = states.shape.rank == 2 ? states.shape.size[0] : 1;
    if (states.count == 0 || states.shape.rank > 2 || (rows != 1 && rows != (size_t)scenario_count))
        return cg_params_fail(params, "start_state", err, "must be the end_state of an earlier run%s",
                              scenario_count > 1 ? ", or one for each scenario" : "");
    *count = (int)rows;
    CG_TRY(split_states(call, model, *count, &states, &run->start_waters, err));
    CG_TRY(check_states(call, model, states.values, *count, states.count / rows, err));
    CG_TRY(check_waters(call, model, run->start_waters, *count, err));
    run->start_state = states.values;
    if (cg_run_end_s(run) > CG_MAX_TIME_S)
        return cg_params_fail(params, "duration", err, "would end the run after %d s", CG_MAX_TIME_S);
    run->report_start_s = first_report_s(&model->times, cg_run_start_s(run), cg_run_end_s(run));
    return CG_OK;
}

cg_status cg_check_resumed_quality(const cg_params *params, const cg_run_options *run, int count,
                                   const cg_quality_survey *survey, cg_error *err)
{
    if (run->start_state && !run->start_waters)
        return cg_params_fail(params, "quality", err,
                              "cannot be simulated from start_state, which holds no water quality");
    if (run->start_state && !cg_quality_is_mixed(survey) && count == 1 &&
        !cg_saved_water_suits(run->start_waters, &survey->options))
        return cg_params_fail(params, "quality", err,
                              "cannot be simulated from start_state, which holds water quality of another type");
    return CG_OK;
}
