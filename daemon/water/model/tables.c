#include "water/model/tables.h"

#include "base/pages.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define NET(name) (net->name)
#define JOB(name) (job->name)

void *cg_aligned_zeros(size_t size_bytes)
{
    const size_t alignment = CG_PADDING * sizeof(double);
    size_t whole_bytes = (size_bytes / alignment + 1) * alignment;
    void *memory = cg_prefer_huge_pages(aligned_alloc(alignment, whole_bytes), whole_bytes);
    return memory ? memset(memory, 0, whole_bytes) : NULL;
}

static cg_status allocate_blocks(cg_blocks *blocks, cg_task *task, cg_error *err)
{
    if (blocks->real_count > INT_MAX || blocks->int_count > INT_MAX)
        return cg_fail(err, CG_ERR_LIMIT, "the network or its scenarios are too large for the engine's tables");
    CG_TRY(cg_task_reserve(task, blocks->real_count * sizeof(double) + blocks->int_count * sizeof(int), err));
    blocks->reals = cg_aligned_zeros(blocks->real_count * sizeof(double));
    blocks->ints = cg_prefer_huge_pages(calloc(blocks->int_count + 1, sizeof(int)), blocks->int_count * sizeof(int));
    if (!blocks->reals || !blocks->ints)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the network's tables");
    return CG_OK;
}

void cg_blocks_free(cg_blocks *blocks)
{
    free(blocks->reals);
    free(blocks->ints);
    *blocks = (cg_blocks){0};
}

#define COUNT_REALS(name, count) owner->blocks.real_count += cg_padded(count);
#define COUNT_INTS(name, count) owner->blocks.int_count += cg_padded(count);
#define PLACE_REALS(name, count) owner->name = (reals += cg_padded(count)) - cg_padded(count);
#define PLACE_INTS(name, count) owner->name = (ints += cg_padded(count)) - cg_padded(count);

cg_status cg_net_allocate(cg_net *net, cg_task *task, cg_error *err)
{
    cg_net *owner = net;
    CG_REAL_TABLES(COUNT_REALS)
    CG_INT_TABLES(COUNT_INTS)
    CG_TRY(allocate_blocks(&net->blocks, task, err));
    double *reals = net->blocks.reals;
    int *ints = net->blocks.ints;
    CG_REAL_TABLES(PLACE_REALS)
    CG_INT_TABLES(PLACE_INTS)
    return CG_OK;
}

#define PLACE_STATE(name, count) job->at.name = (int)((size += cg_padded(count)) - cg_padded(count));

static cg_status lay_out_state(const cg_net *net, cg_workload *job, cg_error *err)
{
    size_t size = 0;
    CG_CARRIED_STATE(PLACE_STATE)
    job->sparse_at = (int)size;
    CG_SPARSE_CARRIED_STATE(PLACE_STATE)
    job->carried_size = (int)size;
    CG_SPARSE_SETTINGS(PLACE_STATE)
    job->sparse_end = (int)size;
    CG_SETTINGS(PLACE_STATE)
    job->kept_size = (int)size;
    CG_TALLIED_STATE(PLACE_STATE)
    job->preset_size = (int)size;
    CG_SHOWN_STATE(PLACE_STATE)
    job->shown_size = (int)size;
    CG_WORK_STATE(PLACE_STATE)
    job->state_size = (int)size;
    return size <= INT_MAX / CG_PADDING ? CG_OK : cg_fail(err, CG_ERR_LIMIT, "the network is too large to simulate");
}

cg_status cg_workload_allocate(const cg_net *net, cg_workload *job, cg_task *task, cg_error *err)
{
    cg_workload *owner = job;
    CG_TRY(lay_out_state(net, job, err));
    CG_REAL_INPUTS(COUNT_REALS)
    CG_INT_INPUTS(COUNT_INTS)
    CG_TRY(allocate_blocks(&job->blocks, task, err));
    double *reals = job->blocks.reals;
    int *ints = job->blocks.ints;
    CG_REAL_INPUTS(PLACE_REALS)
    CG_INT_INPUTS(PLACE_INTS)
    return CG_OK;
}

#define POINT_AT_STATE(name, count) .name = first + (size_t)job->at.name * (size_t)stride,

cg_state cg_state_at(const cg_workload *job, double *first, int stride)
{
    return (cg_state){CG_STATE(POINT_AT_STATE)};
}

cg_preset cg_preset_at(const cg_workload *job, double *first)
{
    const int stride = 1;
    return (cg_preset){CG_SCENARIO_STATE(POINT_AT_STATE) CG_TALLIED_STATE(POINT_AT_STATE)};
}
