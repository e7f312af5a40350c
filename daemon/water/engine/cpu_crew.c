#include "water/engine/cpu_crew.h"

#include "base/pages.h"

#include <stdlib.h>
#include <sys/mman.h>

cg_status cg_cpu_crew_start(cg_cpu_crew *crew, const cg_engine *engine, int group_count, const cg_net *net,
                            const cg_job *job, const double *cells, double *results, cg_task *task, cg_error *err)
{
    const size_t lanes = (size_t)engine->lanes, page_bytes = 4096; // keeps the groups off each other's cache lines
    size_t own_at = (size_t)job->state_size * lanes * sizeof(double);
    size_t parents_at = own_at + lanes * sizeof(cg_own);
    size_t group_bytes = ((parents_at + ((size_t)net->junction_slots + 1) * sizeof(int)) / page_bytes + 1) * page_bytes;
    *crew = (cg_cpu_crew){.engine = engine, .group_count = group_count};
    CG_TRY(cg_task_reserve(task, group_bytes * (size_t)group_count, err));
    crew->views = calloc((size_t)group_count * lanes, sizeof *crew->views);
    crew->memory = calloc((size_t)group_count + 1, group_bytes); // untouched, so that each thread faults in its own
    if (!crew->views || !crew->memory)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to simulate the network");
    if (group_count == 1)
        cg_prefer_huge_pages(crew->memory, group_bytes);
    char *group = crew->memory + (page_bytes - (size_t)crew->memory % page_bytes);
    // The factorisation gathers from all over the state, so small pages would keep missing the TLB.
    if (engine->lanes > 1 && group_bytes >= (size_t)1 << 20)
        madvise(group, group_bytes * (size_t)group_count, MADV_HUGEPAGE);
    for (cg_view *view = crew->views; view < crew->views + (size_t)group_count * lanes; group += group_bytes) {
        for (int lane = 0; lane < engine->lanes; lane++, view++) {
            *view = (cg_view){
                .net = cg_net_for_job(net, job), .job = *job, .lane = lane, .cells = cells, .queue = &crew->queue};
            view->results = results;
            view->state = cg_state_at(job, (double *)group + lane, engine->lanes);
            view->own = (cg_own *)(group + own_at) + lane;
            view->parents = (int *)(group + parents_at);
        }
    }
    return CG_OK;
}

void cg_cpu_crew_free(cg_cpu_crew *crew)
{
    free(crew->views);
    free(crew->memory);
    *crew = (cg_cpu_crew){0};
}
