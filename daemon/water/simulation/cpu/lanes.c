#include "water/simulation/cpu/lanes.h"

#include "base/pages.h"

#include <stdlib.h>
#include <sys/mman.h>

cg_status cg_cpu_lanes_start(cg_cpu_lanes *lanes, const cg_engine *engine, int group_count, const cg_net *net,
                             const cg_workload *job, const double *cells, double *results, cg_task *task, cg_error *err)
{
    const size_t width = (size_t)engine->lanes, page_bytes = 4096; // keeps the groups off each other's cache lines
    size_t own_at = (size_t)job->state_size * width * sizeof(double);
    size_t parents_at = own_at + width * sizeof(cg_own);
    size_t group_bytes = ((parents_at + ((size_t)net->junction_slots + 1) * sizeof(int)) / page_bytes + 1) * page_bytes;
    *lanes = (cg_cpu_lanes){.engine = engine, .group_count = group_count};
    CG_TRY(cg_task_reserve(task, group_bytes * (size_t)group_count, err));
    lanes->views = calloc((size_t)group_count * width, sizeof *lanes->views);
    lanes->memory = calloc((size_t)group_count + 1, group_bytes); // untouched, so that each thread faults in its own
    if (!lanes->views || !lanes->memory)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to simulate the network");
    if (group_count == 1)
        cg_prefer_huge_pages(lanes->memory, group_bytes);
    char *group = lanes->memory + (page_bytes - (size_t)lanes->memory % page_bytes);
    // The factorisation gathers from all over the state, so small pages would keep missing the TLB.
    if (engine->lanes > 1 && group_bytes >= (size_t)1 << 20)
        madvise(group, group_bytes * (size_t)group_count, MADV_HUGEPAGE);
    for (cg_view *view = lanes->views; view < lanes->views + (size_t)group_count * width; group += group_bytes) {
        for (int lane = 0; lane < engine->lanes; lane++, view++) {
            *view = (cg_view){
                .net = cg_net_for_job(net, job), .job = *job, .lane = lane, .cells = cells, .queue = &lanes->queue};
            view->results = results;
            view->state = cg_state_at(job, (double *)group + lane, engine->lanes);
            view->own = (cg_own *)(group + own_at) + lane;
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
