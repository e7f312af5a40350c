// An ensemble on the pool: each thread takes one block after another through the whole plan.
#include "base/clock.h"
#include "water/ensemble/backend.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCKS_PER_THREAD = 16, OPERATIONS_PER_POLL = 1 << 17 };

typedef struct wave {
    cg_ensemble *ensemble;
    int block_count;
    atomic_int next_block;
    atomic_bool must_stop;
    pthread_t job_thread; // the only one that may poll
    cg_error *err;
} wave;

static cg_operations_runner *best_runner(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return cg_run_operations_avx2;
#endif
    return cg_run_operations_portable;
}

cg_status cg_ensemble_start_cpu(cg_ensemble *e, cg_error *err)
{
    const size_t slots = (size_t)e->request.plan->slot_count + 1, row_bytes = CG_BLOCK_EVENTS * sizeof(double);
    const size_t state_bytes = slots * (row_bytes + 2 * sizeof(int)),
                 threads = (size_t)cg_pool_threads(e->request.pool);
    const size_t fitting =
        e->request.memory_bytes / (state_bytes + cg_ensemble_dose_bytes(e) + cg_ensemble_result_bytes(e));
    CG_TRY(cg_ensemble_make_rooms(e, fitting < threads ? fitting : threads, threads, err));
    CG_TRY(cg_task_reserve(e->request.task, (size_t)e->room_count * state_bytes, err));
    e->wave_blocks = e->room_count * BLOCKS_PER_THREAD;
    e->states = calloc((size_t)e->room_count, sizeof *e->states);
    bool has_memory = e->states != NULL;
    for (size_t room = 0; has_memory && room < (size_t)e->room_count; room++) {
        cg_block_state *state = &e->states[room];
        *state = (cg_block_state){.plan = e->request.plan,
                                  .factors = e->request.factors,
                                  .watch = e->watch,
                                  .first_doses = e->first_doses + room * ((size_t)e->watch.node_count + 1),
                                  .doses = e->doses,
                                  .counts = e->counts + room * e->room_counts,
                                  .results = e->results + room * e->room_results,
                                  .row_of = calloc(slots, sizeof(int)),
                                  .spare_rows = calloc(slots, sizeof(int)),
                                  .qualities = aligned_alloc(row_bytes, slots * row_bytes)};
        has_memory = state->row_of && state->spare_rows && state->qualities;
    }
    return has_memory ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for the water of %d blocks", e->room_count);
}

void cg_ensemble_release_cpu(cg_ensemble *e)
{
    for (int room = 0; e->states && room < e->room_count; room++) {
        free(e->states[room].row_of);
        free(e->states[room].spare_rows);
        free(e->states[room].qualities);
    }
    free(e->states);
}

static bool may_go_on(wave *w, int block)
{
    const cg_ensemble *e = w->ensemble;
    if (pthread_equal(pthread_self(), w->job_thread) && !w->must_stop &&
        cg_task_poll(e->request.task, e->done + block * CG_BLOCK_EVENTS, e->request.event_count, w->err) != CG_OK)
        w->must_stop = true;
    return !w->must_stop;
}

static void work(void *context, int room)
{
    wave *w = context;
    cg_ensemble *e = w->ensemble;
    cg_operations_runner *run = best_runner();
    cg_block_state state = e->states[room]; // its own copy, since neighbours would share a cache line
    const int count = state.plan->operation_count;
    for (int block = w->next_block++; block < w->block_count; block = w->next_block++) {
        cg_ensemble_load(e, room, block);
        memset(state.row_of, 0, (size_t)state.plan->slot_count * sizeof(int));
        memset(state.counts, 0, e->room_counts * sizeof(int));
        memset(state.results, 0, e->room_results * sizeof(double));
        memset(state.qualities, 0, CG_BLOCK_EVENTS * sizeof(double));
        state.spare_count = state.row_count = 0;
        for (int first = 0; first < count; first += OPERATIONS_PER_POLL) {
            if (!may_go_on(w, block))
                return;
            run(&state, first, count - first < OPERATIONS_PER_POLL ? count : first + OPERATIONS_PER_POLL);
        }
        cg_ensemble_hand_over(e, room, block);
    }
}

cg_status cg_ensemble_move_on_cpu(cg_ensemble *e, int block_count, cg_error *err)
{
    const double start_us = cg_clock_us();
    wave w = {.ensemble = e, .block_count = block_count, .job_thread = pthread_self(), .err = err};
    CG_TRY(cg_task_poll(e->request.task, e->done, e->request.event_count, err));
    cg_pool_run(e->request.pool, e->room_count, work, &w);
    e->request.task->timing.solve_us += cg_clock_us() - start_us;
    return w.must_stop ? err->status : CG_OK;
}
