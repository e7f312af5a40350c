// A simulation on the CPU: a vector of scenarios on each thread of the pool, or one scenario on the calling thread.
#include "water/simulation/backend.h"

#include "base/clock.h"
#include "water/simulation/sampling.h"

#include <stdlib.h>

// Long enough to hide the cost of waking the threads, short enough for other jobs and for results to flow.
static const double slice_us = 25000.0;

static cg_trial_split split_trials(const cg_simulation *sim, bool iterates)
{
    (void)sim;
    return (cg_trial_split){.is_split = iterates, .share_count = iterates ? 1 : 0};
}

// Kept scenarios that can have a core each would leave most of a vector idle. The two engines give the same bits.
static const cg_engine *engine_for(const cg_simulation *sim)
{
    const bool are_few = sim->kept.count > 0 && sim->kept.count <= cg_pool_threads(sim->options.pool);
    const bool needs_many = sim->job.takes_out_branches; // which the engine for one cannot do
    return sim->job.is_batch && (needs_many || !are_few) ? cg_engine_for_many() : cg_engine_for_one();
}

static int count_groups(const cg_simulation *sim)
{
    const int useful = (sim->count - 1) / engine_for(sim)->lanes + 1, threads = cg_pool_threads(sim->options.pool);
    return useful < threads ? useful : threads;
}

static int count_lanes(cg_simulation *sim, size_t *ring_room_bytes) // NOLINT(readability-non-const-parameter)
{
    (void)ring_room_bytes;
    return count_groups(sim) * engine_for(sim)->lanes;
}

static cg_status start(cg_simulation *sim, cg_error *err)
{
    sim->job.kept = sim->kept.rows;
    sim->cpu.pool = sim->options.pool;
    CG_TRY(cg_cpu_lanes_start(&sim->cpu, engine_for(sim), count_groups(sim), &sim->network->net, &sim->job, sim->cells,
                              sim->results, sim->task, err));
    return sim->quality.is_on ? cg_quality_start_on_cpu(sim, err) : CG_OK;
}

typedef struct slice {
    cg_simulation *sim;
    double deadline_us;
} slice;

static void run_group(void *context, int group)
{
    const slice *s = context;
    cg_simulation *sim = s->sim;
    const cg_engine *engine = sim->cpu.engine;
    const cg_view *views = sim->cpu.views + (size_t)group * (size_t)engine->lanes;
    while ((sim->quality.is_on ? cg_quality_rounds_on_cpu(sim, group, s->deadline_us) : engine->round(views)) &&
           cg_clock_us() < s->deadline_us)
        continue;
}

static cg_status work(cg_simulation *sim, cg_error *err)
{
    cg_cpu_lanes *lanes = &sim->cpu;
    const int collected = sim->finished;
    if (sim->draws)
        cg_draw_on_cpu(sim, lanes->queue.limit, sim->offered);
    const double start_us = cg_clock_us();
    lanes->queue.limit = sim->offered;
    cg_pool_run(sim->options.pool, lanes->group_count, run_group, &(slice){sim, start_us + slice_us});
    cg_simulation_log_slice(sim, cg_clock_us() - start_us);
    sim->finished = atomic_load(&lanes->queue.next);
    for (const cg_view *lane = lanes->views; lane < lanes->views + lanes->group_count * lanes->engine->lanes; lane++)
        sim->finished =
            cg_earlier_scenario(sim->finished, lane->own->phase == CG_PHASE_IDLE ? CG_NONE : lane->own->scenario);
    CG_TRY(cg_quality_meet_needs_on_cpu(sim, err));
    sim->finished = cg_quality_stage_finished(&sim->quality, sim->finished);
    if (sim->statistics)
        cg_statistics_on_cpu(sim, collected, sim->finished);
    return CG_OK;
}

static cg_status work_on_instant(cg_simulation *sim, cg_error *err)
{
    const cg_engine *engine = sim->cpu.engine;
    const cg_view *lane = sim->cpu.views;
    const double start_us = cg_clock_us();
    sim->cpu.queue.limit = sim->offered;
    if (cg_awaits_heads(&sim->instants, lane->own)) {
        engine->linearise(lane);
        CG_TRY(cg_iterate_heads(sim->instants.iterate, err));
        engine->finish(lane);
    }
    engine->round(lane);
    cg_instants_record_round(&sim->instants, lane->own, sim->task, cg_clock_us() - start_us);
    return CG_OK;
}

// The lanes stay, for the next advance.
static void finish(cg_simulation *sim)
{
    (void)sim;
}

static cg_status take_rows(cg_simulation *sim, size_t size_bytes, double **out, cg_error *err)
{
    (void)size_bytes, (void)err;
    *out = sim->kept.rows;
    sim->kept.rows = NULL;
    return CG_OK;
}

static cg_status give_rows(cg_simulation *sim, size_t size_bytes, double *rows, cg_error *err)
{
    (void)size_bytes, (void)err;
    free(sim->kept.rows);
    sim->kept.rows = rows;
    return CG_OK;
}

const cg_simulation_backend cg_cpu_backend = {split_trials,    count_lanes, start,     work,
                                              work_on_instant, finish,      take_rows, give_rows};
