#include "water/simulation/cpu/lanes.h"

#include "base/pages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static const size_t page_bytes = 4096; // keeps the groups off each other's cache lines

static char *first_group(const cg_cpu_lanes *lanes)
{
    return lanes->memory + (page_bytes - (size_t)lanes->memory % page_bytes);
}

static cg_status allocate(cg_cpu_lanes *lanes, const cg_engine *engine, int group_count, size_t group_bytes,
                          cg_error *err)
{
    cg_cpu_lanes_free(lanes);
    lanes->views = calloc((size_t)group_count * (size_t)engine->lanes, sizeof *lanes->views);
    // Left untouched, so that each thread faults in its own.
    lanes->memory = lanes->views ? calloc((size_t)group_count + 1, group_bytes) : NULL;
    if (!lanes->memory)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to simulate the network");
    lanes->engine = engine;
    lanes->size_bytes = group_bytes * (size_t)group_count;
    if (group_count == 1)
        cg_prefer_huge_pages(lanes->memory, group_bytes);
    // The factorisation gathers from all over the state, so small pages would keep missing the TLB.
    if (engine->lanes > 1 && group_bytes >= (size_t)1 << 20)
        madvise(first_group(lanes), lanes->size_bytes, MADV_HUGEPAGE);
    return CG_OK;
}

cg_status cg_cpu_lanes_start(cg_cpu_lanes *lanes, const cg_engine *engine, int group_count, const cg_net *net,
                             const cg_workload *job, const double *cells, double *results, cg_task *task, cg_error *err)
{
    const size_t width = (size_t)engine->lanes;
    size_t own_at = (size_t)job->state_size * width * sizeof(double);
    size_t parents_at = own_at + width * sizeof(cg_own);
    size_t group_bytes = ((parents_at + ((size_t)net->junction_slots + 1) * sizeof(int)) / page_bytes + 1) * page_bytes;
    const size_t size_bytes = group_bytes * (size_t)group_count;
    const bool suits = lanes->memory && lanes->engine == engine && size_bytes <= lanes->size_bytes &&
                       memcmp(&lanes->at, &job->at, sizeof job->at) == 0;
    CG_TRY(cg_task_reserve(task, suits ? lanes->size_bytes : size_bytes, err));
    if (!suits)
        CG_TRY(allocate(lanes, engine, group_count, group_bytes, err));
    lanes->at = job->at;
    lanes->group_count = group_count;
    lanes->queue.limit = 0;
    atomic_store(&lanes->queue.next, 0);
    char *group = first_group(lanes);
    for (cg_view *view = lanes->views; view < lanes->views + (size_t)group_count * width; group += group_bytes) {
        for (int lane = 0; lane < engine->lanes; lane++, view++) {
            *view = (cg_view){
                .net = cg_net_for_job(net, job), .job = *job, .lane = lane, .cells = cells, .queue = &lanes->queue};
            view->results = results;
            view->state = cg_state_at(job, (double *)group + lane, engine->lanes);
            view->own = (cg_own *)(group + own_at) + lane;
            *view->own = (cg_own){0};
            view->parents = (int *)(group + parents_at);
        }
    }
    return CG_OK;
}

void cg_cpu_lanes_free(cg_cpu_lanes *lanes)
{
    free(lanes->views);
    free(lanes->memory);
    *lanes = (cg_cpu_lanes){0};
}
