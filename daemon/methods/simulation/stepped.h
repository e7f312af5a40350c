// What is behind the handle of a simulation. It is a resident (rpc/residents.h), which has the memory of the call that
// opened it.
#pragma once
#include "methods/batch/request.h"
#include "rpc/cache.h"
#include "water/scenario/steps.h"

typedef struct cg_stepped {
    cg_batch_request request; // the report, as of a batch that picks at one time
    cg_steps steps;
    cg_simulation *simulation;
    cg_error failure; // of a step that was cut short, until all scenarios are reset; otherwise its status is CG_OK
} cg_stepped;

extern const cg_cache_kind cg_stepped_kind;

size_t cg_stepped_size_bytes(const cg_stepped *stepped);

// Does the work on the simulation that the call's handle names.
cg_status cg_with_stepped(cg_call *call, cg_status (*work)(cg_call *, cg_stepped *, cg_error *), cg_error *err);
