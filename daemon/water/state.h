// The state of a run between two instants, as an array of doubles that a client can keep and send back. A run that
// starts from it goes on as the first would have. Its layout, in the model's order and internal units:
//
//   format (1), time, node count, link count
//   per link: flow, state, setting      per junction: head (NaN if cut off), emitter flow, the two leak flows
//   per tank or reservoir: head, volume, net inflow
#pragma once
#include "base/error.h"
#include "water/model.h"

size_t cg_state_length(const cg_model *model);

// Fails with CG_ERR_INPUT if these numbers are not a state of this model.
cg_status cg_state_check(const cg_model *model, const double *state, size_t length, cg_error *err);

int cg_state_time_s(const double *state); // of one that has passed the check
double cg_state_tank_head_ft(const cg_model *model, const double *state, int node);
