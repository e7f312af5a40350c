// The fields "near_null_space" and "coordinates" of a matrix, of which it may have one.
#pragma once
#include "linalg/multigrid/near_null.h"
#include "rpc/handles.h"

// Extends a matrix's key by whichever it has.
cg_status cg_near_null_key(const cg_params *matrix, cg_key *key, cg_error *err);

// Leaves *out zeroed if it has neither. The caller frees it even on failure.
cg_status cg_near_null_param(const cg_params *matrix, int n, cg_near_null *out, cg_error *err);
