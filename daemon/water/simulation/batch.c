#include "water/simulation/batch.h"

#include "base/clock.h"
#include "base/pages.h"
#include "water/model/scalar.h"
#include "water/simulation/gpu/shape.h"
#include "water/simulation/gpu/spread.h"
#include "water/simulation/relay.h"
#include "water/simulation/sampling.h"
#include "water/simulation/saved_state.h"
#include "water/simulation/warm_start.h"

#include <stdlib.h>

// Of the two rings together: what is tried first, and what a ring too short to keep every lane busy may grow to.
static const size_t ring_bytes = (size_t)64 << 20, max_ring_bytes = (size_t)512 << 20;
static const size_t delivery_bytes = (size_t)4 << 20; // of results in one call of the sink

typedef struct batch {
    cg_relay relay;
    cg_workload_request request;
    cg_outcome *outcomes;
    double *end_states;
    int delivery_size; // rows
} batch;

cg_batch_options cg_batch_defaults(const cg_network *network, int duration_s)
{
    cg_run_options run = cg_run_defaults(network, duration_s);
    return (cg_batch_options){.duration_s = run.duration_s, .report_start_s = run.report_start_s};
}

static cg_outcome read_outcome(const cg_network *network, const cg_workload *job, const double *tally)
{
    cg_outcome outcome = {.verdict = (int)tally[CG_TALLY_VERDICT],
                          .trial_count = (int)tally[CG_TALLY_TRIALS],
                          .instant_count = (int)tally[CG_TALLY_INSTANTS],
                          .time_s = (int)tally[CG_TALLY_TIME_S],
                          .departures = (int)tally[CG_TALLY_DEPARTURES] & CG_DEPARTURE_BITS,
                          .quirks = (int)tally[CG_TALLY_QUIRKS],
                          .has_stopped = tally[CG_TALLY_HAS_STOPPED] != 0.0,
                          .was_overridden = ((int)tally[CG_TALLY_DEPARTURES] & CG_OVERRODE_SCENARIO) != 0};
    outcome.min_pressure_ft = outcome.focus_pressure_ft = outcome.max_velocity_ft_per_s = CG_NAN;
    outcome.unmet_cfs = outcome.unmet_ft3 = outcome.energy_kwh = outcome.energy_cost = outcome.misfit = CG_NAN;
    outcome.min_pressure_node = outcome.min_pressure_time_s = outcome.max_velocity_link = CG_NONE;
    outcome.failing_count = outcome.cut_off_count = CG_NONE;
    if (outcome.has_stopped)
        return outcome;
    if (tally[CG_TALLY_MIN_PRESSURE_FT] < CG_HUGE) {
        outcome.min_pressure_ft = tally[CG_TALLY_MIN_PRESSURE_FT];
        outcome.min_pressure_node = network->node_source[(int)tally[CG_TALLY_MIN_PRESSURE_NODE]];
        outcome.min_pressure_time_s = (int)tally[CG_TALLY_MIN_PRESSURE_TIME_S];
    }
    if (tally[CG_TALLY_FOCUS_PRESSURE_FT] < CG_HUGE && tally[CG_TALLY_FOCUS_PRESSURE_FT] > -CG_HUGE)
        outcome.focus_pressure_ft = tally[CG_TALLY_FOCUS_PRESSURE_FT];
    if (job->wants_velocity)
        outcome.max_velocity_ft_per_s = tally[CG_TALLY_MAX_VELOCITY];
    if (tally[CG_TALLY_MAX_VELOCITY_LINK] != CG_NONE)
        outcome.max_velocity_link = network->net.link_source[(int)tally[CG_TALLY_MAX_VELOCITY_LINK]];
    outcome.failing_count = (int)tally[CG_TALLY_FAILING];
    outcome.cut_off_count = (int)tally[CG_TALLY_CUT_OFF];
    outcome.misfit = tally[CG_TALLY_MISFIT];

    double duration_s = job->duration_s, hours = duration_s > 0.0 ? 1.0 / 3600.0 : 1.0;
    const double *totals = tally + (duration_s > 0.0 ? CG_TALLY_TOTALS : CG_TALLY_RATES);
    outcome.unmet_ft3 = tally[CG_TALLY_TOTALS + CG_RATE_UNMET];
    outcome.unmet_cfs = totals[CG_RATE_UNMET] / fmax(duration_s, 1.0);
    if (job->wants_energy) {
        outcome.energy_kwh = totals[CG_RATE_POWER] * hours;
        outcome.energy_cost =
            totals[CG_RATE_COST] * hours + network->model->demand_charge_per_kw * tally[CG_TALLY_PEAK_KW];
    }
    return outcome;
}

static void blank(double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = CG_NAN;
}

// The rows lie side by side in the ring.
static cg_batch_rows read_rows(batch *b, int first, int count)
{
    const cg_network *network = b->relay.network;
    const cg_workload *job = &b->relay.job;
    size_t stride = (size_t)job->result_size, state_length = cg_state_length(network->model);
    double *row = b->relay.results + (size_t)(first % job->ring_size) * stride;
    cg_batch_rows rows = {first, count, b->outcomes, row + CG_TALLIES, stride, b->end_states};
    for (size_t i = 0; i < (size_t)count; i++, row += stride) {
        b->outcomes[i] = read_outcome(network, job, row);
        bool failed = b->outcomes[i].has_stopped;
        if (failed)
            blank(row + CG_TALLIES, stride - CG_TALLIES);
        if (b->end_states && failed)
            blank(b->end_states + i * state_length, state_length);
        else if (b->end_states)
            cg_write_state(network, job, b->outcomes[i].time_s, row + job->end_state_at,
                           b->end_states + i * state_length);
    }
    return rows;
}

static int least(int a, size_t b)
{
    return (size_t)a < b ? a : (int)b;
}

static cg_status make_rings(batch *b, int lane_count, size_t most_bytes, cg_error *err)
{
    cg_relay *relay = &b->relay;
    cg_workload *job = &relay->job;
    size_t row_bytes = ((size_t)job->cell_count + (size_t)job->result_size) * sizeof(double);
    size_t rows = ring_bytes / row_bytes > 2 * (size_t)lane_count ? ring_bytes / row_bytes : 2 * (size_t)lane_count;
    job->ring_size = least(least(relay->count, rows), most_bytes > row_bytes ? most_bytes / row_bytes : 1);
    b->delivery_size = least(job->ring_size, delivery_bytes / row_bytes + 1);
    size_t state_count = job->end_state_at ? (size_t)b->delivery_size * cg_state_length(relay->network->model) : 0;
    CG_TRY(cg_task_reserve(relay->task, (size_t)job->ring_size * row_bytes + state_count * sizeof(double), err));
    relay->cells = calloc((size_t)job->ring_size * (size_t)job->cell_count + 1, sizeof(double));
    size_t result_count = (size_t)job->ring_size * (size_t)job->result_size;
    relay->results = cg_prefer_huge_pages(calloc(result_count, sizeof(double)), result_count * sizeof(double));
    b->outcomes = calloc((size_t)b->delivery_size, sizeof *b->outcomes);
    b->end_states = state_count ? calloc(state_count, sizeof(double)) : NULL;
    if (!relay->cells || !relay->results || !b->outcomes || (state_count && !b->end_states))
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the results of the batch");
    return CG_OK;
}

static cg_status start_on_gpu(batch *b, const cg_batch_options *options, cg_error *err)
{
    cg_relay *relay = &b->relay;
    const cg_device *device = cg_gpu_device(options->gpu);
    cg_group_shape shape = cg_shape_for_batch(device, relay->network, &relay->job, relay->count, options->shape);
    size_t room_bytes = cg_buffer_room_bytes(device);
    CG_TRY(make_rings(b, shape.groups * shape.width, room_bytes < max_ring_bytes ? room_bytes : max_ring_bytes, err));
    return cg_gpu_lanes_start(&relay->gpu, options->gpu, relay->network, &relay->job, shape, relay->task, err);
}

static cg_status start_on_cpu(batch *b, const cg_batch_options *options, cg_error *err)
{
    cg_relay *relay = &b->relay;
    const cg_engine *engine = cg_engine_for_many();
    int groups = least(cg_pool_threads(options->pool), (size_t)(relay->count - 1) / (size_t)engine->lanes + 1);
    CG_TRY(make_rings(b, groups * engine->lanes, max_ring_bytes, err));
    relay->pool = options->pool;
    return cg_cpu_lanes_start(&relay->cpu, engine, groups, &relay->network->net, &relay->job, relay->cells,
                              relay->results, relay->task, err);
}

// Fills the rows of the ring that are free. A GPU draws its own.
static void offer(batch *b, int delivered)
{
    cg_relay *relay = &b->relay;
    const cg_workload *job = &relay->job;
    int first = relay->offered;
    relay->offered = delivered + least(relay->count - delivered, (size_t)job->ring_size);
    if (relay->draws && !relay->gpu.gpu)
        cg_draw_on_cpu(relay, first, relay->offered);
    for (int i = first; i < relay->offered && !relay->draws; i++)
        cg_workload_fill_cells(relay->network, &b->request, job, i,
                               relay->cells + (size_t)(i % job->ring_size) * (size_t)job->cell_count);
}

static cg_status run(batch *b, const cg_batch_options *options, cg_batch_sink sink, void *context, cg_error *err)
{
    cg_relay *relay = &b->relay;
    cg_workload *job = &relay->job;
    double start_us = cg_clock_us();
    // A network with a core gives each scenario the whole device in turn. Dozens of those take less time than the CPU
    // would for a warm start.
    if (options->gpu && relay->network->net.core_count > 0)
        b->request.share_count = cg_spread_share_count(cg_gpu_device(options->gpu), &relay->network->net);
    CG_TRY(cg_workload_build(relay->network, &b->request, relay->task, job, err));
    if (!job->is_split)
        CG_TRY(cg_warm_up(relay->network, options, relay->task, job, err));
    relay->task->timing.setup_us += cg_clock_us() - start_us;
    CG_TRY(options->gpu ? start_on_gpu(b, options, err) : start_on_cpu(b, options, err));
    for (int delivered = 0; delivered < relay->count;) {
        offer(b, delivered);
        CG_TRY(options->gpu ? cg_relay_on_gpu(relay, err) : cg_relay_on_cpu(relay, err));
        if (relay->statistics && !options->gpu)
            cg_statistics_on_cpu(relay, delivered, relay->finished);
        if (!sink)
            delivered = relay->finished;
        while (delivered < relay->finished) {
            int before_wrap = least(b->delivery_size, (size_t)(job->ring_size - delivered % job->ring_size));
            cg_batch_rows rows = read_rows(b, delivered, least(relay->finished - delivered, (size_t)before_wrap));
            CG_TRY(sink(context, &rows, err));
            delivered += rows.count;
        }
        CG_TRY(cg_task_poll(relay->task, delivered, relay->count, err));
    }
    return CG_OK;
}

cg_status cg_batch_run(const cg_network *network, const cg_scenarios *scenarios, const cg_batch_options *options,
                       cg_task *task, cg_batch_sink sink, void *context, cg_batch_log *log, cg_error *err)
{
    cg_batch_log own_log;
    batch b = {.relay = {.network = network, .task = task, .count = scenarios->count, .log = log ? log : &own_log}};
    *b.relay.log = (cg_batch_log){0};
    b.relay.draws = scenarios->draws;
    b.relay.statistics = options->statistics;
    b.relay.time_count = options->time_count;
    b.relay.wants_rows = sink != NULL;
    b.request = (cg_workload_request){.scenarios = scenarios,
                                      .count = scenarios->count,
                                      .duration_s = options->duration_s,
                                      .report_start_s = options->report_start_s,
                                      .start_states = options->start_states,
                                      .start_state_count = options->start_state_count,
                                      .wants_end_states = options->wants_end_states,
                                      .accuracy = options->accuracy,
                                      .batch = options};
    cg_status status = scenarios->count > 0 ? run(&b, options, sink, context, err) : CG_OK;
    cg_sampling_free(&b.relay);
    cg_gpu_lanes_free(&b.relay.gpu);
    cg_cpu_lanes_free(&b.relay.cpu);
    cg_blocks_free(&b.relay.job.blocks);
    free(b.relay.cells);
    free(b.relay.results);
    free(b.outcomes);
    free(b.end_states);
    return status;
}
