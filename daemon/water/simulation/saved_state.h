// The state of a run between two instants, as an array of doubles that a client can keep and send back. A run that
// starts from it goes on as the first would have. Its layout, in the model's order and internal units:
//
//   format (2), time, the two numbers of the network's fingerprint
//   per link: flow, status, setting     per junction: head (NaN if cut off), emitter flow, the two leak flows
//   per tank or reservoir: head, volume, net inflow
//
// Format 3 is the same, followed by the water's quality (water/quality/saved_water.h). Format 1 is still read. It has
// the counts of nodes and links in place of the fingerprint.
#pragma once
#include "water/model/fingerprint.h"
#include "water/quality/saved_water.h"

size_t cg_state_length(const cg_model *model);

// Fails with CG_ERR_INPUT if these numbers are not a state of this model, which has this fingerprint.
cg_status cg_state_check(const cg_model *model, cg_fingerprint fingerprint, const double *state, size_t length,
                         cg_error *err);

// A state of format 3 comes apart before it is checked: this copies its hydraulics, as a state of format 2, and returns
// the rest. The second joins them, in a state that has room.
bool cg_state_has_water(const cg_model *model, const double *state, size_t length);
cg_saved_water cg_state_split(const cg_model *model, const double *state, size_t length, double *hydraulics);
void cg_state_add_water(const cg_model *model, const cg_saved_water *water, double *state);

// The rest take a state that has passed the check.

// For a state without a fingerprint: the first pipe in which it has water running against the head, as one from a
// network with another order or other connections nearly always does. Otherwise CG_NONE.
int cg_state_doubtful_pipe(const cg_model *model, const double *state);

int cg_state_time_s(const double *state);
bool cg_state_has_closed(const double *state, int link); // by hand or by a control, and not by the hydraulics
double cg_state_tank_head_ft(const cg_model *model, const double *state, int node);
