#include "water/simulation/sampling.h"

// Of one invocation in one dispatch: well under the number after which llvmpipe ends every loop.
enum { MOST_TURNS = 16384 };

static int least(int a, int b)
{
    return a < b ? a : b;
}

// Binds a buffer, which the first call makes from `data`, or of zeros.
static cg_status bind(cg_simulation *sim, cg_gl *gl, int binding, cg_buffer **buffer, const void *data,
                      size_t size_bytes, cg_error *err)
{
    if (!*buffer) {
        CG_TRY(cg_gpu_lanes_provide(&sim->gpu, gl, data, size_bytes, buffer, err));
        if (!data)
            cg_gl_zero(gl, *buffer, 0, size_bytes);
    }
    cg_gl_bind(gl, binding, *buffer);
    return CG_OK;
}

cg_status cg_draw_on_gpu(cg_simulation *sim, cg_gl *gl, int first, int end, cg_error *err)
{
    const cg_draws *draws = sim->draws;
    const cg_workload *job = &sim->job;
    CG_TRY(bind(sim, gl, CG_DRAW_BIND_LEVELS, &sim->levels, draws->levels,
                (size_t)draws->law_count * CG_DRAW_LEVELS * sizeof(double), err));
    CG_TRY(bind(sim, gl, CG_DRAW_BIND_LAWS, &sim->laws, draws->laws, (size_t)job->cell_count * sizeof(int), err));
    cg_gl_bind(gl, CG_DRAW_BIND_CELLS, sim->gpu.buffers[CG_BIND_CELLS]);
    const cg_kernel *kernel = cg_gl_kernel(gl, "water/kernels/draw");
    cg_gl_set_int(gl, kernel, CG_DRAW_AT_SEED, draws->seed);
    cg_gl_set_int(gl, kernel, CG_DRAW_AT_COLUMNS, job->cell_count);
    int blocks = (job->cell_count - 1) / CG_DRAWS_PER_BLOCK + 1;
    int most_rows = least(cg_gpu_device(sim->gpu.gpu)->max_groups, 1 << 20) * CG_DRAW_GROUP_SIZE / blocks;
    while (first < end) {
        int row = first % job->ring_size;
        int rows = least(least(end - first, job->ring_size - row), most_rows > 0 ? most_rows : 1);
        cg_gl_set_int(gl, kernel, CG_DRAW_AT_SAMPLE, draws->first_sample + first);
        cg_gl_set_int(gl, kernel, CG_DRAW_AT_ROW, row);
        cg_gl_set_int(gl, kernel, CG_DRAW_AT_ROWS, rows);
        cg_gl_dispatch(gl, kernel, (rows * blocks - 1) / CG_DRAW_GROUP_SIZE + 1, 1);
        first += rows;
    }
    return CG_OK;
}

// Every scenario must have been counted, for every pick.
static cg_status check_counts(const cg_simulation *sim, cg_error *err)
{
    cg_census census = cg_statistics_census(sim->statistics);
    int converged = census.verdict_counts[CG_VERDICT_SOLVED] + census.verdict_counts[CG_VERDICT_CUT_OFF];
    bool is_whole = converged + census.verdict_counts[CG_VERDICT_NOT_CONVERGED] == sim->count;
    for (int pick = 0; pick < sim->statistics->pick_count && is_whole; pick++) {
        cg_moments moments = cg_statistics_moments(sim->statistics, pick);
        is_whole = moments.count + moments.missing_count == converged;
    }
    return is_whole ? CG_OK
                    : cg_fail(err, CG_ERR_DEVICE, "%s left samples out of the statistics: use the cpu backend",
                              cg_gpu_device(sim->gpu.gpu)->name);
}

cg_status cg_statistics_on_gpu(cg_simulation *sim, cg_gl *gl, int first, int end, cg_error *err)
{
    const cg_running_statistics *statistics = sim->statistics;
    size_t picks = (size_t)statistics->pick_count, bin_bytes = picks * (size_t)CG_STATISTICS_BINS * sizeof(int);
    size_t sum_bytes = (size_t)statistics->strand_count * (picks + 1) * CG_STATISTICS_SLOTS * sizeof(double);
    CG_TRY(bind(sim, gl, CG_STATISTICS_BIND_CENTRES, &sim->centres, statistics->centres, picks * sizeof(double), err));
    CG_TRY(bind(sim, gl, CG_STATISTICS_BIND_SUMS, &sim->sums, NULL, sum_bytes, err));
    CG_TRY(bind(sim, gl, CG_STATISTICS_BIND_BINS, &sim->bins, NULL, bin_bytes, err));
    cg_gl_bind(gl, CG_STATISTICS_BIND_RESULTS, sim->gpu.buffers[CG_BIND_RESULTS]);
    const cg_kernel *kernel = cg_gl_kernel(gl, "water/kernels/statistics");
    cg_gl_set_int(gl, kernel, CG_STATISTICS_AT_RING, sim->job.ring_size);
    cg_gl_set_int(gl, kernel, CG_STATISTICS_AT_STRIDE, sim->job.result_size);
    cg_gl_set_int(gl, kernel, CG_STATISTICS_AT_PICKS, statistics->pick_count);
    cg_gl_set_int(gl, kernel, CG_STATISTICS_AT_TIMES, sim->time_count);
    cg_gl_set_double(gl, kernel, CG_STATISTICS_AT_LIMIT, statistics->limit);
    int most_rows = MOST_TURNS / (sim->time_count + CG_STATISTICS_SLOTS) * statistics->strand_count;
    while (first < end) {
        cg_gl_set_int(gl, kernel, CG_STATISTICS_AT_FIRST, first);
        first += least(end - first, most_rows);
        cg_gl_set_int(gl, kernel, CG_STATISTICS_AT_END, first);
        cg_gl_dispatch(gl, kernel, statistics->pick_count / CG_STATISTICS_GROUP_SIZE + 1, statistics->strand_count);
    }
    if (end < sim->count)
        return CG_OK;
    cg_gl_request(gl, sim->bins, 0, statistics->bins, bin_bytes);
    cg_gl_download(gl, sim->sums, 0, statistics->sums, sum_bytes);
    return check_counts(sim, err);
}

void cg_sampling_free(cg_simulation *sim)
{
    cg_buffer *buffers[] = {sim->levels, sim->laws, sim->centres, sim->sums, sim->bins};
    for (size_t i = 0; sim->gpu.gpu && i < sizeof buffers / sizeof buffers[0]; i++)
        cg_gpu_release(sim->gpu.gpu, buffers[i]);
    sim->levels = sim->laws = sim->centres = sim->sums = sim->bins = NULL;
}
