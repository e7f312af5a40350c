#include "water/simulation/backend.h"

#include "base/clock.h"
#include "base/pages.h"
#include "base/rows.h"
#include "water/model/scalar.h"
#include "water/simulation/outcome.h"
#include "water/simulation/saved_state.h"
#include "water/simulation/transfers.h"
#include "water/simulation/warm_start.h"

#include <stdlib.h>

// Of the two rings together: what is tried first, and what a ring too short to keep every lane busy may grow to.
static const size_t ring_bytes = (size_t)64 << 20, max_ring_bytes = (size_t)512 << 20;
static const size_t delivery_bytes = (size_t)4 << 20; // of results in one call of the sink

cg_status cg_simulation_create(const cg_network *network, const cg_simulation_options *options, cg_task *task,
                               cg_simulation **out, cg_error *err)
{
    *out = NULL;
    cg_simulation *sim = calloc(1, sizeof *sim);
    if (!sim)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to simulate the network");
    sim->network = network;
    sim->options =
        (cg_simulation_options){options->gpu, options->pool, options->shape, .kept_count = options->kept_count};
    sim->backend = options->gpu ? &cg_gpu_backend : &cg_cpu_backend;
    const cg_status status = cg_kept_scenarios_init(&sim->kept, network->model, options, task, err);
    if (status == CG_OK)
        *out = sim;
    else
        cg_simulation_destroy(sim);
    return status;
}

static void end_advance(cg_simulation *sim)
{
    cg_instants_free(&sim->instants);
    cg_quality_stage_end(sim, true);
    sim->backend->finish(sim);
    cg_blocks_free(&sim->job.blocks);
}

void cg_simulation_destroy(cg_simulation *simulation)
{
    if (!simulation)
        return;
    end_advance(simulation);
    cg_quality_stage_end(simulation, false);
    cg_kept_scenarios_free(&simulation->kept, simulation->options.gpu);
    cg_cpu_lanes_free(&simulation->cpu);
    free(simulation->cell_ring.memory);
    free(simulation->result_ring.memory);
    free(simulation->outcomes.memory);
    free(simulation->end_states.memory);
    free(simulation);
}

size_t cg_simulation_size_bytes(const cg_simulation *simulation)
{
    const cg_simulation *sim = simulation;
    return sizeof *sim + cg_kept_scenarios_size_bytes(&sim->kept) + sim->quality.slots.size_bytes +
           sim->cpu.size_bytes + sim->cell_ring.size_bytes + sim->result_ring.size_bytes + sim->outcomes.size_bytes +
           sim->end_states.size_bytes;
}

cg_status cg_simulation_edit(cg_simulation *simulation, const cg_scenarios *scenarios, cg_error *err)
{
    if (simulation->kept.count > 0 && scenarios)
        CG_TRY(cg_kept_scenarios_check_changes(&simulation->kept, scenarios, err));
    simulation->scenarios = scenarios;
    return CG_OK;
}

void cg_simulation_reset(cg_simulation *simulation, const bool *chosen)
{
    cg_kept_scenarios_reset(&simulation->kept, chosen);
}

bool cg_simulation_is_spoilt(const cg_simulation *simulation)
{
    return simulation->kept.is_spoilt;
}

void cg_simulation_allow_growth(cg_simulation *simulation, size_t size_bytes)
{
    simulation->kept.room_bytes = size_bytes;
}

cg_status cg_simulation_make_room(cg_simulation *simulation, cg_task *task, cg_error *err)
{
    cg_workload_request request = {.batch = &(cg_batch_options){0}};
    CG_TRY(cg_kept_scenarios_complete_request(&simulation->kept, &request, false, task, err));
    cg_status status = cg_simulation_begin(simulation, &request, false, task, err);
    if (status == CG_OK)
        status = cg_kept_scenarios_fit_rows(simulation, err);
    end_advance(simulation);
    return status;
}

void cg_simulation_log_slice(cg_simulation *sim, double elapsed_us)
{
    sim->task->timing.solve_us += elapsed_us;
    if (sim->log && sim->log->slice_count++ < CG_BATCH_TIMED_SLICES)
        sim->log->slice_us[sim->log->slice_count - 1] = elapsed_us;
}

static int least(int a, size_t b)
{
    return (size_t)a < b ? a : (int)b;
}

// Its contents are left undefined.
static cg_status provide(cg_simulation *sim, cg_reused *block, size_t size_bytes, cg_error *err)
{
    CG_TRY(cg_task_reserve(sim->task, size_bytes > block->size_bytes ? size_bytes : block->size_bytes, err));
    if (block->memory && size_bytes <= block->size_bytes)
        return CG_OK;
    free(block->memory);
    // Every cell is written before it is read, and clearing them would cost a small batch a tenth of its time.
    void *memory = block == &sim->cell_ring ? malloc(size_bytes + 1) : calloc(size_bytes + 1, 1);
    block->memory = cg_prefer_huge_pages(memory, size_bytes);
    block->size_bytes = block->memory ? size_bytes : 0;
    return block->memory ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for the results of the scenarios");
}

static size_t host_row_size(const cg_simulation *sim)
{
    return cg_outlets_take_all(sim) ? CG_TALLIES : (size_t)sim->job.result_size;
}

static size_t row_bytes(const cg_workload *job)
{
    return ((size_t)job->cell_count + (size_t)job->result_size) * sizeof(double);
}

cg_status cg_simulation_begin(cg_simulation *sim, const cg_workload_request *request, bool iterates, cg_task *task,
                              cg_error *err)
{
    end_advance(sim);
    sim->task = task;
    sim->request = *request;
    sim->request.trials = sim->backend->split_trials(sim, iterates);
    sim->request.is_on_gpu = sim->options.gpu != NULL;
    sim->count = request->count;
    sim->offered = sim->finished = sim->outlet_count = 0;
    sim->draws = request->scenarios ? request->scenarios->draws : NULL;
    return cg_workload_build(sim->network, &sim->request, task, &sim->job, err);
}

cg_status cg_simulation_start_lanes(cg_simulation *sim, cg_error *err)
{
    cg_workload *job = &sim->job;
    size_t room_bytes = max_ring_bytes;
    const size_t busy_rows = 2 * (size_t)sim->backend->count_lanes(sim, &room_bytes);
    // Results that stay out of the host's ring let it be longer, so that a slow scenario holds up fewer others.
    const size_t usual_rows = ring_bytes / (((size_t)job->cell_count + host_row_size(sim)) * sizeof(double));
    const size_t rows = usual_rows > busy_rows ? usual_rows : busy_rows;
    job->ring_size = least(least(sim->count, rows), room_bytes > row_bytes(job) ? room_bytes / row_bytes(job) : 1);
    const size_t column_bytes = (size_t)job->ring_size * sizeof(double);
    CG_TRY(provide(sim, &sim->cell_ring, cg_sources_give_all(sim) ? 0 : column_bytes * (size_t)job->cell_count, err));
    CG_TRY(provide(sim, &sim->result_ring, column_bytes * host_row_size(sim), err));
    sim->cells = sim->cell_ring.memory;
    sim->results = sim->result_ring.memory;
    return sim->backend->start(sim, err);
}

static void fill_cells(void *context, int first, int end)
{
    const cg_simulation *sim = context;
    const cg_workload *job = &sim->job;
    for (int i = first; i < end; i++)
        cg_workload_fill_cells(sim->network, &sim->request, job, i,
                               sim->cells + (size_t)(i % job->ring_size) * (size_t)job->cell_count);
}

// Cells that are drawn at random are the backend's to fill, and so on a GPU are those of sources.
void cg_simulation_offer(cg_simulation *sim, int delivered)
{
    const cg_workload *job = &sim->job;
    const int first = sim->offered;
    sim->offered = delivered + least(sim->count - delivered, (size_t)job->ring_size);
    if (job->cell_count > 0 && !sim->draws && !cg_sources_give_all(sim))
        cg_pool_run_rows(sim->options.pool, first, sim->offered, (size_t)job->cell_count * sizeof(double), fill_cells,
                         sim);
}

static void blank(double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = CG_NAN;
}

typedef struct delivery {
    const cg_simulation *sim;
    double *rows, *end_states;
    size_t stride;
} delivery;

static void complete_rows(void *context, int first, int end)
{
    const delivery *d = context;
    const cg_simulation *sim = d->sim;
    const cg_workload *job = &sim->job;
    const size_t state_length = cg_state_length(sim->network->model);
    cg_outcome *outcomes = sim->outcomes.memory;
    for (size_t i = (size_t)first; i < (size_t)end; i++) {
        double *row = d->rows + i * d->stride;
        outcomes[i] = cg_outcome_of(sim->network, job, row);
        if (sim->quality.is_on && !outcomes[i].has_stopped) {
            const double *summary = row + sim->quality.job.plan.summary_at;
            outcomes[i].quality = cg_quality_summary_of(summary);
            outcomes[i].quirks |= (int)summary[CG_SUMMARY_QUIRKS];
        }
        if (outcomes[i].has_stopped)
            blank(row + CG_TALLIES, d->stride - CG_TALLIES);
        if (d->end_states && outcomes[i].has_stopped)
            blank(d->end_states + i * state_length, state_length);
        else if (d->end_states)
            cg_write_state(sim->network, job, outcomes[i].time_s, row + job->end_state_at,
                           d->end_states + i * state_length);
    }
}

// The rows lie side by side in the ring.
static cg_batch_rows read_rows(cg_simulation *sim, int first, int count)
{
    const cg_workload *job = &sim->job;
    const size_t stride = host_row_size(sim);
    delivery d = {sim, sim->results + (size_t)(first % job->ring_size) * stride,
                  job->end_state_at != 0 ? sim->end_states.memory : NULL, stride};
    cg_pool_run_rows(sim->options.pool, 0, count, (d.end_states ? stride : CG_TALLIES) * sizeof(double), complete_rows,
                     &d);
    cg_outcome *outcomes = sim->outcomes.memory;
    for (int i = 0; i < count && job->kept_count > 0 && job->wants_energy; i++)
        if (!outcomes[i].has_stopped)
            cg_kept_scenarios_charge(sim, first + i, d.rows + (size_t)i * stride, &outcomes[i]);
    const cg_saved_water *end_waters = sim->quality.ends ? sim->quality.ends + first % job->ring_size : NULL;
    return (cg_batch_rows){first, count, sim->outcomes.memory, d.rows + CG_TALLIES, stride, d.end_states, end_waters};
}

static cg_status run_scenarios(cg_simulation *sim, cg_batch_sink sink, void *context, cg_error *err)
{
    const cg_workload *job = &sim->job;
    const int delivery_size = least(job->ring_size, delivery_bytes / (host_row_size(sim) * sizeof(double)) + 1);
    const size_t state_bytes = job->end_state_at != 0 ? cg_state_length(sim->network->model) * sizeof(double) : 0;
    CG_TRY(provide(sim, &sim->outcomes, (size_t)delivery_size * sizeof(cg_outcome), err));
    CG_TRY(provide(sim, &sim->end_states, (size_t)delivery_size * state_bytes, err));
    for (int delivered = 0; delivered < sim->count;) {
        cg_simulation_offer(sim, delivered);
        CG_TRY(sim->backend->work(sim, err));
        if (!sink)
            delivered = sim->finished;
        while (delivered < sim->finished) {
            const int before_wrap = least(delivery_size, (size_t)(job->ring_size - delivered % job->ring_size));
            const cg_batch_rows rows = read_rows(sim, delivered, least(sim->finished - delivered, (size_t)before_wrap));
            CG_TRY(sink(context, &rows, err));
            delivered += rows.count;
        }
        CG_TRY(cg_task_poll(sim->task, delivered, sim->count, err));
    }
    return CG_OK;
}

static cg_status prepare(cg_simulation *sim, const cg_batch_options *options, bool commits, cg_task *task,
                         cg_error *err)
{
    const double start_us = cg_clock_us();
    cg_workload_request request = cg_workload_request_of(sim->scenarios, options);
    request.batch = options;
    if (sim->kept.count > 0)
        CG_TRY(cg_kept_scenarios_complete_request(&sim->kept, &request, commits, task, err));
    CG_TRY(cg_simulation_begin(sim, &request, false, task, err));
    // Split trials give each scenario the whole device in turn. Dozens of those take less time than the CPU would for a
    // warm start.
    if (sim->kept.count > 0)
        CG_TRY(cg_kept_scenarios_fit_rows(sim, err));
    else if (!sim->job.is_split)
        CG_TRY(cg_warm_up(sim->network, options, task, &sim->job, err));
    CG_TRY(cg_quality_stage_begin(sim, options, err));
    task->timing.setup_us += cg_clock_us() - start_us;
    sim->statistics = options->statistics;
    sim->time_count = options->time_count;
    sim->outlets = options->outlets;
    sim->outlet_count = options->outlet_count;
    return cg_simulation_start_lanes(sim, err);
}

static cg_status advance(cg_simulation *sim, const cg_batch_options *options, bool commits, cg_task *task,
                         cg_batch_sink sink, void *context, cg_error *err)
{
    if (sim->kept.count == 0 && (!sim->scenarios || sim->scenarios->count == 0))
        return CG_OK;
    sim->wants_rows = sink != NULL;
    cg_status status = prepare(sim, options, commits, task, err);
    if (status == CG_OK) {
        status = run_scenarios(sim, sink, context, err);
        if (commits)
            cg_kept_scenarios_move_on(&sim->kept, options->duration_s, status == CG_OK);
    }
    end_advance(sim);
    return status;
}

cg_status cg_simulation_advance(cg_simulation *simulation, const cg_batch_options *options, cg_task *task,
                                cg_batch_sink sink, void *context, cg_batch_log *log, cg_error *err)
{
    if (log)
        log->slice_count = 0;
    simulation->log = log;
    const cg_status status = advance(simulation, options, true, task, sink, context, err);
    simulation->scenarios = NULL;
    simulation->log = NULL;
    return status;
}

cg_status cg_simulation_read(cg_simulation *simulation, const cg_batch_options *options, cg_task *task,
                             cg_batch_sink sink, void *context, cg_error *err)
{
    cg_batch_options now = *options;
    now.duration_s = 0;
    return advance(simulation, &now, false, task, sink, context, err);
}
