// An ensemble on a GPU: as many blocks at once as its buffers hold, with one dispatch for each level of the plan.
#include "gpu/launch.h"
#include "water/ensemble/backend.h"

enum {
    TEAMS = CG_ENSEMBLE_GROUP_SIZE / CG_ENSEMBLE_TEAM_SIZE, // that run a workgroup's items side by side
    MOST_BLOCKS = 2048,
    FETCH_BYTES = 32 << 20,
    GROUPS_PER_MULTIPROCESSOR = 12,
    ITEMS_PER_SLICE = 1 << 26,
    SOFTWARE_ITEMS_PER_SLICE = 1 << 14,
    ITEMS_PER_DISPATCH = 1 << 15, // what one costs, in items, on hardware
};

typedef struct wave {
    cg_ensemble *ensemble;
    int block_count;
    int level, operation;             // the next to run
    int first_fetched, fetched_count; // blocks
} wave;

typedef struct array {
    const void *data; // NULL for one that every wave fills
    size_t size_bytes;
} array;

// Those that depend on the events are for this many blocks.
static array array_of(const cg_ensemble *e, int binding, size_t blocks)
{
    const cg_ensemble_plan *plan = e->request.plan;
    const size_t terms = (size_t)plan->term_count, slots = (size_t)plan->slot_count * blocks;
    const array arrays[CG_ENSEMBLE_BINDINGS] = {
        [CG_ENSEMBLE_BIND_OPERATIONS] = {plan->operations, ((size_t)plan->operation_count + 1) * sizeof(cg_operation)},
        [CG_ENSEMBLE_BIND_TERM_SLOTS] = {plan->term_slots, terms * sizeof(int)},
        [CG_ENSEMBLE_BIND_WEIGHTS] = {plan->weights, terms * sizeof(double)},
        [CG_ENSEMBLE_BIND_STEPS] = {plan->steps, (size_t)plan->step_count * sizeof(cg_quality_step)},
        [CG_ENSEMBLE_BIND_FLOWS] = {plan->flows, (size_t)plan->flow_count * sizeof(cg_node_flow)},
        [CG_ENSEMBLE_BIND_FACTORS] = {e->request.factors, (size_t)e->request.factor_count * sizeof(double)},
        [CG_ENSEMBLE_BIND_WATCH] = {&e->watch, sizeof e->watch},
        [CG_ENSEMBLE_BIND_FIRST_DOSES] = {NULL, blocks * ((size_t)e->watch.node_count + 1) * sizeof(int)},
        [CG_ENSEMBLE_BIND_DOSES] = {NULL, blocks * e->room_doses * sizeof(cg_dose)},
        [CG_ENSEMBLE_BIND_FILLED] = {NULL, slots * sizeof(int)},
        [CG_ENSEMBLE_BIND_QUALITIES] = {NULL, slots * CG_BLOCK_EVENTS * sizeof(double)},
        [CG_ENSEMBLE_BIND_COUNTS] = {NULL, blocks * e->room_counts * sizeof(int)},
        [CG_ENSEMBLE_BIND_RESULTS] = {NULL, blocks * e->room_results * sizeof(double)},
    };
    return arrays[binding];
}

static bool fits(const cg_ensemble *e, size_t blocks)
{
    const cg_device *device = cg_gpu_device(e->request.gpu);
    size_t total_bytes = 0;
    for (int binding = 0; binding < CG_ENSEMBLE_BINDINGS; binding++) {
        const size_t size_bytes = array_of(e, binding, blocks).size_bytes;
        if (size_bytes > device->max_block_bytes)
            return false;
        total_bytes += size_bytes;
    }
    return total_bytes <= device->memory_bytes / (blocks > 1 ? 2 : 1);
}

static cg_status upload_plan(cg_gl *gl, void *context, cg_error *err)
{
    cg_ensemble *e = context;
    for (int binding = 0; binding < CG_ENSEMBLE_BINDINGS; binding++) {
        const array a = array_of(e, binding, (size_t)e->room_count);
        CG_TRY(cg_gl_acquire(gl, a.size_bytes > 0 ? a.size_bytes : sizeof(cg_dose), &e->buffers[binding], err));
        if (a.data && a.size_bytes > 0)
            cg_gl_upload_shared(gl, e->request.pool, e->buffers[binding], 0, a.data, a.size_bytes);
    }
    return CG_OK;
}

cg_status cg_ensemble_start_gpu(cg_ensemble *e, cg_error *err)
{
    const double start_us = cg_clock_us();
    size_t blocks = e->request.memory_bytes / 2 / cg_ensemble_dose_bytes(e);
    blocks = blocks > MOST_BLOCKS ? MOST_BLOCKS : blocks > 0 ? blocks : 1;
    while (blocks > 0 && !fits(e, blocks))
        blocks--;
    if (blocks == 0)
        return cg_fail(err, CG_ERR_UNAVAILABLE,
                       "the water of %d nodes over %d quality steps does not fit this GPU's buffers; use the CPU",
                       e->watch.node_count, e->request.plan->step_count - 1);
    const size_t fetch_bytes = e->request.memory_bytes / 2 < FETCH_BYTES ? e->request.memory_bytes / 2 : FETCH_BYTES;
    CG_TRY(cg_ensemble_make_rooms(e, blocks, fetch_bytes / cg_ensemble_result_bytes(e), err));
    e->wave_blocks = e->room_count;
    CG_TRY(cg_gpu_run(e->request.gpu, upload_plan, e, err));
    e->request.task->timing.upload_us += cg_clock_us() - start_us;
    return CG_OK;
}

static cg_status begin_wave(cg_gl *gl, void *context, cg_error *err)
{
    (void)err;
    const wave *w = context;
    const cg_ensemble *e = w->ensemble;
    for (int binding = 0; binding < CG_ENSEMBLE_BINDINGS; binding++) {
        const size_t size_bytes = array_of(e, binding, (size_t)w->block_count).size_bytes;
        const void *doses = binding == CG_ENSEMBLE_BIND_FIRST_DOSES ? (const void *)e->first_doses
                            : binding == CG_ENSEMBLE_BIND_DOSES     ? (const void *)e->doses
                                                                    : NULL;
        if (doses && size_bytes > 0)
            cg_gl_upload(gl, e->buffers[binding], 0, doses, size_bytes);
        if ((binding == CG_ENSEMBLE_BIND_COUNTS || binding == CG_ENSEMBLE_BIND_RESULTS) && size_bytes > 0)
            cg_gl_zero(gl, e->buffers[binding], 0, size_bytes);
    }
    return CG_OK;
}

// Runs the rest of the level, or as much as one dispatch may, and returns the number of items. A workgroup takes more
// items only once there are enough groups to fill the device. llvmpipe ends long loops, so there it takes few.
static int dispatch(cg_gl *gl, wave *w, const cg_device *device, int most_items)
{
    const cg_ensemble_plan *plan = w->ensemble->request.plan;
    const int left = plan->level_first[w->level + 1] - w->operation, most = most_items / w->block_count;
    const int count = left < most ? left : most, items = count * w->block_count;
    int group_items = TEAMS;
    while (!device->software && group_items < CG_ENSEMBLE_GROUP_SIZE &&
           items / group_items > device->multiprocessors * GROUPS_PER_MULTIPROCESSOR)
        group_items *= 2;
    const int values[] = {w->operation, items, w->block_count, group_items};
    cg_gl_launch(gl, "water/ensemble/level", values, sizeof values / sizeof *values, cg_groups_for(items, group_items),
                 1);
    w->operation += count;
    w->level += count == left;
    return items;
}

static cg_status run_levels(cg_gl *gl, void *context, cg_error *err)
{
    (void)err;
    wave *w = context;
    const cg_ensemble *e = w->ensemble;
    const cg_device *device = cg_gpu_device(e->request.gpu);
    const int budget = device->software ? SOFTWARE_ITEMS_PER_SLICE : ITEMS_PER_SLICE;
    const int overhead = device->software ? TEAMS : ITEMS_PER_DISPATCH;
    for (int binding = 0; binding < CG_ENSEMBLE_BINDINGS; binding++)
        cg_gl_bind(gl, binding, e->buffers[binding]);
    const int start = cg_gl_stamp(gl);
    for (int spent = 0; spent < budget && w->level < e->request.plan->level_count;)
        spent += overhead + dispatch(gl, w, device, budget / 8);
    cg_gl_elapsed_us(gl, start, cg_gl_stamp(gl)); // the slice ends when the device does
    return CG_OK;
}

static cg_status fetch(cg_gl *gl, void *context, cg_error *err)
{
    (void)err;
    const wave *w = context;
    const cg_ensemble *e = w->ensemble;
    const size_t first = (size_t)w->first_fetched, count = (size_t)w->fetched_count;
    const size_t count_bytes = e->room_counts * sizeof(int), result_bytes = e->room_results * sizeof(double);
    cg_gl_download_shared(gl, e->request.pool, e->buffers[CG_ENSEMBLE_BIND_COUNTS], first * count_bytes, e->counts,
                          count * count_bytes);
    if (result_bytes > 0)
        cg_gl_download_shared(gl, e->request.pool, e->buffers[CG_ENSEMBLE_BIND_RESULTS], first * result_bytes,
                              e->results, count * result_bytes);
    return CG_OK;
}

static void load(void *ensemble, int block)
{
    cg_ensemble_load(ensemble, block, block);
}

static void hand_over(void *context, int room)
{
    const wave *w = context;
    cg_ensemble_hand_over(w->ensemble, room, w->first_fetched + room);
}

cg_status cg_ensemble_move_on_gpu(cg_ensemble *e, int block_count, cg_error *err)
{
    const cg_ensemble_request *request = &e->request;
    wave w = {.ensemble = e, .block_count = block_count};
    const double start_us = cg_clock_us();
    cg_pool_run(request->pool, block_count, load, e);
    CG_TRY(cg_gpu_run(request->gpu, begin_wave, &w, err));
    const double loaded_us = cg_clock_us();
    while (w.level < request->plan->level_count) {
        CG_TRY(cg_task_poll(request->task, e->done, request->event_count, err));
        CG_TRY(cg_gpu_run(request->gpu, run_levels, &w, err));
    }
    const double moved_us = cg_clock_us();
    for (; w.first_fetched < block_count; w.first_fetched += w.fetched_count) {
        const int left = block_count - w.first_fetched;
        w.fetched_count = left < e->result_room_count ? left : e->result_room_count;
        CG_TRY(cg_gpu_run(request->gpu, fetch, &w, err));
        cg_pool_run(request->pool, w.fetched_count, hand_over, &w);
    }
    cg_timing_add_slice(&request->task->timing, start_us, loaded_us - start_us, moved_us - loaded_us);
    return CG_OK;
}
