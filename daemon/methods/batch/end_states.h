// The end states of scenarios that carry their water quality. These differ in length, so they are held until the last,
// and then go into the reply together, padded with zeros.
#pragma once
#include "methods/batch/request.h"

// Zero it at first.
typedef struct cg_held_states {
    cg_saved_water *states; // [count] whole ones, and the call's
    int count;
} cg_held_states;

// Both do nothing unless the request wants end states and simulates water quality. `count` is of all its scenarios.
cg_status cg_held_states_add(cg_held_states *held, cg_call *call, const cg_batch_request *request, int count,
                             const cg_batch_rows *rows, cg_error *err);
cg_status cg_held_states_write(const cg_held_states *held, cg_call *call, const cg_model *model, cg_error *err);
