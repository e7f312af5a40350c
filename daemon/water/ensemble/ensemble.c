#include "water/ensemble/backend.h"

#include <stdlib.h>
#include <string.h>

#define CG_FN static inline
#define WHOLE(x) ((int)(x))
#include "shaders/water/ensemble/quanta.h"

static int blocks_of(int event_count)
{
    return event_count / CG_BLOCK_EVENTS + (event_count % CG_BLOCK_EVENTS > 0);
}

// A GPU pays for copying the plan, and for a dispatch at each level however little it holds.
bool cg_ensemble_suits_gpu(const cg_ensemble_request *request)
{
    enum { LEAST_BLOCKS_PER_THREAD = 4, LEAST_ITEMS_PER_LEVEL = 4096 };
    const cg_ensemble_plan *plan = request->plan;
    const double blocks = blocks_of(request->event_count);
    return blocks >= LEAST_BLOCKS_PER_THREAD * cg_pool_threads(request->pool) &&
           blocks * plan->operation_count >= (double)LEAST_ITEMS_PER_LEVEL * plan->level_count;
}

size_t cg_ensemble_dose_bytes(const cg_ensemble *ensemble)
{
    return ((size_t)ensemble->watch.node_count + 1) * sizeof(int) + 2 * ensemble->room_doses * sizeof(cg_dose);
}

size_t cg_ensemble_result_bytes(const cg_ensemble *ensemble)
{
    return ensemble->room_counts * sizeof(int) + ensemble->room_results * sizeof(double);
}

static size_t from_one_to(size_t most, size_t wanted)
{
    return wanted > most ? most : wanted > 0 ? wanted : 1;
}

cg_status cg_ensemble_make_rooms(cg_ensemble *e, size_t most, size_t most_for_results, cg_error *err)
{
    const size_t rooms = from_one_to((size_t)blocks_of(e->request.event_count), most);
    const size_t result_rooms = from_one_to(rooms, most_for_results);
    CG_TRY(cg_task_reserve(e->request.task,
                           rooms * cg_ensemble_dose_bytes(e) + result_rooms * cg_ensemble_result_bytes(e), err));
    e->room_count = (int)rooms;
    e->result_room_count = (int)result_rooms;
    e->first_doses = calloc(rooms * ((size_t)e->watch.node_count + 1), sizeof(int));
    e->listed = calloc(rooms * e->room_doses + 1, sizeof(cg_dose));
    e->doses = calloc(rooms * e->room_doses + 1, sizeof(cg_dose));
    e->counts = calloc(result_rooms * e->room_counts + 1, sizeof(int));
    e->results = calloc(result_rooms * e->room_results + 1, sizeof(double));
    if (!e->first_doses || !e->listed || !e->doses || !e->counts || !e->results)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for %zu blocks of events", rooms);
    return CG_OK;
}

static cg_event_block block_at(const cg_ensemble *e, int block)
{
    const int first = e->first_event + block * CG_BLOCK_EVENTS, left = e->end_event - first;
    return (cg_event_block){.first_event = first, .event_count = left < CG_BLOCK_EVENTS ? left : CG_BLOCK_EVENTS};
}

void cg_ensemble_load(cg_ensemble *e, int room, int block)
{
    const cg_event_block events = block_at(e, block);
    const size_t node_count = (size_t)e->watch.node_count, offset = (size_t)room * e->room_doses;
    cg_dose *const listed = e->listed + offset, *end = listed;
    int *first = memset(e->first_doses + (size_t)room * (node_count + 1), 0, (node_count + 1) * sizeof(int));
    for (int lane = 0; lane < events.event_count; lane++) {
        for (int count = e->request.list_doses(e->request.context, events.first_event + lane, end); count > 0;
             count--) {
            end->lane = lane;
            first[end++->node]++;
        }
    }
    first[0] += (int)offset;
    for (size_t node = 0; node < node_count; node++)
        first[node + 1] += first[node];
    for (; end > listed; end--)
        e->doses[--first[end[-1].node]] = end[-1];
}

void cg_ensemble_hand_over(cg_ensemble *e, int room, int block)
{
    cg_event_block events = block_at(e, block);
    events.first_reading = e->counts + (size_t)room * e->room_counts;
    events.drawn_quanta = events.first_reading + (size_t)e->watch.node_count * CG_BLOCK_EVENTS;
    events.outside_quanta = events.first_reading + (size_t)e->watch.first_outside * CG_BLOCK_EVENTS;
    events.window_quanta = e->window_quanta;
    events.quantum_ft3 = 1 / e->watch.quanta_per_ft3;
    events.picks = e->results + (size_t)room * e->room_results;
    e->request.take(e->request.context, &events);
}

static double count_window(const cg_ensemble_plan *plan, const cg_ensemble_watch *watch)
{
    double quanta = 0;
    for (const cg_quality_step *step = plan->steps + 1; step < plan->steps + plan->step_count; step++)
        for (int j = 0; step->end_s > watch->window_start_s && j < plan->model->junction_count; j++)
            quanta += cg_quanta_since(*watch, *step, watch->window_start_s,
                                      fmax(0, plan->flows[step->first_flow + j].demand_cfs));
    return quanta;
}

cg_status cg_ensemble_create(const cg_ensemble_request *request, cg_ensemble **out, cg_error *err)
{
    const double most_quanta = 1 << 30; // leaves room in an int for the rounding at every node
    const cg_ensemble_plan *plan = request->plan;
    const int node_count = plan->model->node_count, readings = plan->reading_count + 1;
    cg_ensemble *e = *out = calloc(1, sizeof *e);
    if (!e)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for an ensemble");
    e->request = *request;
    e->watch = (cg_ensemble_watch){.threshold = request->criteria->threshold,
                                   .hazard = request->criteria->hazard,
                                   .low = request->criteria->low,
                                   .high = request->criteria->high,
                                   .window_start_s = plan->window_start_s,
                                   .first_outside = node_count + readings,
                                   .quanta_per_ft3 = plan->most_drawn_ft3 > 0 ? most_quanta / plan->most_drawn_ft3 : 1,
                                   .node_count = node_count,
                                   .count_rows = node_count + (plan->window_start_s < plan->end_s ? 2 : 1) * readings,
                                   .result_rows = plan->result_count};
    e->window_quanta = count_window(plan, &e->watch);
    e->room_doses = (size_t)request->most_doses * CG_BLOCK_EVENTS;
    e->room_counts = (size_t)e->watch.count_rows * CG_BLOCK_EVENTS;
    e->room_results = (size_t)e->watch.result_rows * CG_BLOCK_EVENTS;
    return request->gpu ? cg_ensemble_start_gpu(e, err) : cg_ensemble_start_cpu(e, err);
}

void cg_ensemble_destroy(cg_ensemble *e)
{
    if (!e)
        return;
    cg_ensemble_release_cpu(e);
    for (int i = 0; e->request.gpu && i < CG_ENSEMBLE_BINDINGS; i++)
        cg_gpu_release(e->request.gpu, e->buffers[i]);
    free(e->first_doses);
    free(e->listed);
    free(e->doses);
    free(e->counts);
    free(e->results);
    free(e);
}

int cg_ensemble_wave(const cg_ensemble *ensemble)
{
    return ensemble->wave_blocks * CG_BLOCK_EVENTS;
}

cg_status cg_ensemble_move(cg_ensemble *e, int first_event, int count, int done, cg_error *err)
{
    const int wave = cg_ensemble_wave(e);
    for (int moved = 0; moved < count; moved += wave) {
        const int size = count - moved < wave ? count - moved : wave;
        e->first_event = first_event + moved;
        e->end_event = e->first_event + size;
        e->done = done + moved;
        CG_TRY((e->request.gpu ? cg_ensemble_move_on_gpu : cg_ensemble_move_on_cpu)(e, blocks_of(size), err));
    }
    return CG_OK;
}
