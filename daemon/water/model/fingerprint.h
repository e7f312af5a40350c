// What a saved state must have in common with the network that resumes it: the IDs, their order, each element's kind
// and each link's ends. Values, such as demands and roughnesses, are no part of it.
#pragma once
#include "base/error.h"
#include "water/model/model.h"

// Whole numbers of 24 bits, which survive a client that keeps its states in single precision. States on disk hold
// them, so the way they are made must not change.
typedef struct cg_fingerprint {
    double whole;
    double parts; // of the IDs and of the connections, each in any order; they only serve to name a difference
} cg_fingerprint;

cg_fingerprint cg_fingerprint_of(const cg_model *model);

// Fails with CG_ERR_INPUT, saying how the network of a state differs from the one at hand.
cg_status cg_fingerprint_match(cg_fingerprint of_state, cg_fingerprint of_network, cg_error *err);
