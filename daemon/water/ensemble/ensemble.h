// Moves events through a plan (plan.h), on the pool's threads or on a GPU. An event's results do not depend on the
// events beside it. Used by the job's thread alone.
#pragma once
#include "water/ensemble/plan.h"
#include "water/quality/summary.h"

typedef struct cg_ensemble cg_ensemble;

// What became of up to CG_BLOCK_EVENTS neighbouring events. Each array is rows of CG_BLOCK_EVENTS, one for each event.
typedef struct cg_event_block {
    int first_event, event_count;
    const int *first_reading; // [node_count] at which the node was above the threshold, or 0
    const int *drawn_quanta;  // [reading_count + 1] of water above the hazard, since the reading before
    // Likewise, if the plan has a window: of the water in it that is outside the limits, less what would be if all were
    // clean. And all the water in it.
    const int *outside_quanta;
    double window_quanta;
    double quantum_ft3;
    const double *picks; // [result_count]
} cg_event_block;

// Both functions are called from many threads at once.
typedef struct cg_ensemble_request {
    const cg_ensemble_plan *plan;
    int event_count; // that will be moved in all
    int most_doses;  // of one event
    // Fills in all of an event's doses but their lanes, and returns their number. Those of a node act in this order.
    int (*list_doses)(void *context, int event, cg_dose *doses);
    void (*take)(void *context, const cg_event_block *block);
    void *context;

    const cg_quality_criteria
        *criteria;         // read at first, for its limits, and its threshold and hazard, of which neither is negative
    const double *factors; // [factor_count] of the doses' patterns
    int factor_count;

    size_t memory_bytes; // fewer blocks move at once than would take more than this
    cg_task *task;
    cg_pool *pool;
    cg_gpu *gpu; // or NULL
} cg_ensemble_request;

// Whether a hardware GPU is likely to be faster than the pool.
bool cg_ensemble_suits_gpu(const cg_ensemble_request *request);

// Fails with CG_ERR_LIMIT or CG_ERR_MEMORY, or with CG_ERR_UNAVAILABLE if the plan is too large for the device. The
// caller destroys *out, also after a failure.
cg_status cg_ensemble_create(const cg_ensemble_request *request, cg_ensemble **out, cg_error *err);
void cg_ensemble_destroy(cg_ensemble *ensemble); // accepts NULL

int cg_ensemble_wave(const cg_ensemble *ensemble); // how many events to move in one call, to keep the backend busy

// Moves these events, in blocks counted from the first, and has every block taken before it returns. Progress is
// reported as `done` and more of the request's events.
cg_status cg_ensemble_move(cg_ensemble *ensemble, int first_event, int count, int done, cg_error *err);
