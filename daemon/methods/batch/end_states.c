#include "methods/batch/end_states.h"

#include <string.h>

cg_status cg_held_states_add(cg_held_states *held, cg_call *call, const cg_batch_request *request, int count,
                             const cg_batch_rows *rows, cg_error *err)
{
    if (!rows->end_waters)
        return CG_OK;
    if (!held->states)
        held->states = cg_call_alloc(call, (size_t)count, sizeof *held->states, err);
    const size_t length = cg_state_length(request->model);
    for (int i = 0; held->states && i < rows->count; i++, held->count++) {
        cg_saved_water *state = &held->states[rows->first + i];
        state->length = rows->outcomes[i].has_stopped ? 0 : length + rows->end_waters[i].length;
        state->values = cg_call_alloc(call, state->length + 1, sizeof(double), err);
        if (!state->values)
            return err->status;
        if (state->length == 0)
            continue;
        memcpy(state->values, rows->end_states + (size_t)i * length, length * sizeof(double));
        cg_state_add_water(request->model, &rows->end_waters[i], state->values);
    }
    return held->states ? CG_OK : err->status;
}

cg_status cg_held_states_write(const cg_held_states *held, cg_call *call, const cg_model *model, cg_error *err)
{
    if (!held->states)
        return CG_OK;
    const size_t hydraulic_length = cg_state_length(model), count = (size_t)held->count, text_bytes = 19;
    size_t longest = hydraulic_length;
    for (size_t i = 0; i < count; i++)
        longest = held->states[i].length > longest ? held->states[i].length : longest;
    const size_t width = hydraulic_length + cg_saved_water_padded_length(model, longest - hydraulic_length);
    CG_TRY(cg_call_expect_reply(call, count * width * (call->result->binary ? sizeof(double) : text_bytes), err));
    double *rows = cg_call_alloc(call, count, width * sizeof(double), err);
    if (!rows)
        return err->status;
    for (size_t i = 0; i < count; i++) {
        const cg_saved_water *state = &held->states[i];
        for (size_t at = 0; at < width; at++)
            rows[i * width + at] = at < state->length ? state->values[at] : state->length > 0 ? 0 : NAN;
    }
    cg_write_array(call->result, "end_state", CG_F64, rows, (cg_shape){2, {count, width}});
    return CG_OK;
}
