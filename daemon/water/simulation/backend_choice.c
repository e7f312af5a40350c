// Choosing a backend for a batch. The costs are measured, on this machine and this network, by a few small batches the
// first time that the choice is in doubt; they stay with the network.
#include "base/clock.h"
#include "water/model/plan.h"
#include "water/simulation/cpu/engine.h"
#include "water/simulation/gpu/shape.h"

#include <math.h>

// No GPU answers sooner than this, and no CPU is slower than this for a round of one junction.
static const double least_gpu_us = 150.0, slowest_cpu_us = 0.25;
// Measuring a larger network would take longer, and more memory, than a job may spend unasked.
static const int most_measured_junctions = 30000;
// A GPU takes about as long over one scenario's water quality as a core over this many, but has thousands under way.
static const int quality_scenarios_per_thread = 40;

// For a network with a core, roughly: the CPU's round of one junction.
static const double panelled_cpu_us = 0.25;

// The timing batches run within the job that needs them. They follow one another, so only the largest counts against
// its memory, and they show no progress.
typedef struct survey {
    const cg_network *network;
    cg_task *job;
    size_t wanted_bytes, reserved_bytes;
} survey;

static cg_status poll_job(void *owner, double done, double total, cg_error *err)
{
    (void)done, (void)total;
    return cg_task_poll(((survey *)owner)->job, 0, 0, err);
}

static cg_status reserve_for_job(void *owner, size_t size_bytes, cg_error *err)
{
    survey *s = owner;
    s->wanted_bytes += size_bytes;
    if (s->wanted_bytes > s->reserved_bytes) {
        CG_TRY(cg_task_reserve(s->job, s->wanted_bytes - s->reserved_bytes, err));
        s->reserved_bytes = s->wanted_bytes;
    }
    return CG_OK;
}

static cg_status count_trials(void *context, const cg_batch_rows *rows, cg_error *err)
{
    (void)err;
    *(int *)context = rows->outcomes->trial_count;
    return CG_OK;
}

// Of `count` steady scenarios without edits, which all take the same trials: the better of two runs, if they are short.
// NaN on failure.
static cg_cost measure(survey *s, cg_batch_options options, int count)
{
    cg_cost cost = {NAN, NAN};
    options.starts_cold = true;
    const double short_us = 10000.0, first_us = cg_clock_us();
    for (int i = 0; i < 2 && cg_clock_us() < first_us + short_us; i++) {
        cg_task task = {.owner = s, .poll = poll_job, .reserve = reserve_for_job};
        s->wanted_bytes = 0;
        cg_error err;
        int rounds = 1;
        double start_us = cg_clock_us();
        if (cg_batch_run(s->network, &(cg_scenarios){.count = count}, &options, &task, count_trials, &rounds, NULL,
                         &err) != CG_OK)
            return cost;
        cost.fixed_us = fmin(cost.fixed_us, cg_clock_us() - start_us - task.timing.solve_us);
        cost.round_us = fmin(cost.round_us, task.timing.solve_us / rounds);
    }
    return cost;
}

// Tries the usual width and the two below it on a full device, and keeps the quickest.
static void measure_full_device(survey *s, cg_gpu *gpu, cg_costs *costs)
{
    const cg_device *device = cg_gpu_device(gpu);
    int usual = cg_usual_width(device, &s->network->net);
    for (int width = (usual + 3) / 4; width <= usual; width *= 2) {
        cg_batch_options options = {.gpu = gpu, .shape = {.width = width}};
        int count = device->multiprocessors * width;
        double trial_us = measure(s, options, count).round_us / count;
        if (trial_us > 0.0 && (costs->width == 0 || trial_us < costs->gpu_trial_us)) {
            costs->gpu_trial_us = trial_us;
            costs->width = width;
        }
    }
}

static double expected_trials(const cg_net *net, const cg_batch_options *options)
{
    const double steady = 5.0, per_step = 3.0;
    return steady + per_step * options->duration_s / net->hydraulic_step_s;
}

static cg_backend choose(survey *s, int count, const cg_batch_options *options, cg_costs *costs)
{
    const cg_net *net = &s->network->net;
    const cg_speeds *speeds = &cg_gpu_device(options->gpu)->speeds;
    int lanes = cg_engine_for_many()->lanes, threads = cg_pool_threads(options->pool);
    double trials = expected_trials(net, options), waves = ceil((double)count / (lanes * threads));
    if (waves * trials * net->junction_count * slowest_cpu_us < least_gpu_us)
        return CG_BACKEND_CPU;
    if (options->quality && count < quality_scenarios_per_thread * threads)
        return CG_BACKEND_CPU;
    if (net->core_count > 0 && options->derivatives.variables != 0)
        return CG_BACKEND_CPU;
    if (net->core_count > 0)
        return count * cg_gpu_work_us(speeds, CG_WORK_NETWORK_TRIAL, net->junction_count) <
                       waves * panelled_cpu_us * net->junction_count
                   ? CG_BACKEND_GPU
                   : CG_BACKEND_CPU;
    if (net->junction_count > most_measured_junctions)
        return count > lanes && cg_gpu_pays(speeds, CG_WORK_NETWORK_TRIAL, (double)count * net->junction_count)
                   ? CG_BACKEND_GPU
                   : CG_BACKEND_CPU;
    if (!(costs->gpu.round_us > 0.0)) {
        costs->one_core = measure(s, (cg_batch_options){0}, lanes);
        costs->gpu = measure(s, (cg_batch_options){.gpu = options->gpu}, 1);
    }
    if (count > lanes && !(costs->all_cores.round_us > 0.0))
        costs->all_cores = measure(s, (cg_batch_options){.pool = options->pool}, lanes * threads);
    // Cores slow each other down in proportion to how many run.
    double share = threads > 1 ? (fmin(ceil((double)count / lanes), threads) - 1.0) / (threads - 1) : 0.0;
    double cpu_round_us = costs->one_core.round_us + share * (costs->all_cores.round_us - costs->one_core.round_us);
    double cpu_fixed_us = costs->one_core.fixed_us + share * (costs->all_cores.fixed_us - costs->one_core.fixed_us);
    double cpu_us = cpu_fixed_us + trials * waves * cpu_round_us;
    double gpu_us = costs->gpu.fixed_us + trials * costs->gpu.round_us;

    // While each scenario has a workgroup to itself, a round takes no longer than for one; beyond that, as much longer
    // as there are scenarios to a group, at worst. Only if that leaves doubt, or the job is long, is it measured.
    double crowding = ceil((double)count / cg_gpu_device(options->gpu)->multiprocessors);
    if (!(gpu_us < cpu_us) || crowding == 1.0)
        return gpu_us < cpu_us ? CG_BACKEND_GPU : CG_BACKEND_CPU;
    const double long_job_us = 2e6;
    if (gpu_us * crowding < fmin(cpu_us, long_job_us))
        return CG_BACKEND_GPU;
    if (costs->width == 0)
        measure_full_device(s, options->gpu, costs);
    return costs->width > 0 && gpu_us + trials * count * costs->gpu_trial_us < cpu_us ? CG_BACKEND_GPU : CG_BACKEND_CPU;
}

cg_costs cg_known_costs(const cg_network *network)
{
    pthread_mutex_lock(&network->resident->lock);
    cg_costs costs = network->resident->costs;
    pthread_mutex_unlock(&network->resident->lock);
    return costs;
}

cg_backend cg_batch_backend(const cg_network *network, const cg_scenarios *scenarios, const cg_batch_options *options,
                            cg_task *task)
{
    cg_costs costs = cg_known_costs(network);
    cg_backend backend = choose(&(survey){network, task, 0, 0}, scenarios->count, options, &costs);
    pthread_mutex_lock(&network->resident->lock);
    network->resident->costs = costs;
    pthread_mutex_unlock(&network->resident->lock);
    return backend;
}
