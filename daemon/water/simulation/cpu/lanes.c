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
    lanes->views = malloc((size_t)group_count * ((size_t)engine->lanes + 1) * sizeof *lanes->views);
    // The threads clear several groups sooner than calloc would.
    if (lanes->views)
        lanes->memory = group_count > 1 ? malloc(((size_t)group_count + 1) * group_bytes) : calloc(2, group_bytes);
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

typedef struct beginning {
    const cg_cpu_lanes *lanes;
    cg_view view; // what all lanes have in common
    size_t own_at, parents_at, group_bytes;
    bool clears;
} beginning;

static void begin_group(void *context, int index)
{
    const beginning *b = context;
    const int width = b->lanes->engine->lanes;
    char *group = first_group(b->lanes) + (size_t)index * b->group_bytes;
    if (b->clears)
        memset(group, 0, b->group_bytes);
    cg_view *view = b->lanes->views + (size_t)index * (size_t)width;
    cg_view *skeleton = b->lanes->views + (size_t)b->lanes->group_count * (size_t)width + index;
    for (int lane = 0; lane < width; lane++, view++) {
        *view = b->view;
        view->skeleton = skeleton;
        view->lane = lane;
        view->state = cg_state_at(&b->view.job, (double *)group + lane, width);
        view->own = (cg_own *)(group + b->own_at) + lane;
        *view->own = (cg_own){0};
        view->parents = (int *)(group + b->parents_at);
    }
    *skeleton = view[-width];
    skeleton->net = cg_skeleton_of(&b->view.net);
    skeleton->job.outflow_kinds = 0;
}

cg_status cg_cpu_lanes_start(cg_cpu_lanes *lanes, const cg_engine *engine, int group_count, const cg_net *net,
                             const cg_workload *job, const double *cells, double *results, cg_task *task, cg_error *err)
{
    const size_t width = (size_t)engine->lanes;
    beginning b = {lanes,
                   .view = {.net = cg_net_for_job(net, job), .job = *job, .cells = cells, .queue = &lanes->queue}};
    b.view.results = results;
    b.own_at = (size_t)job->state_size * width * sizeof(double);
    b.parents_at = b.own_at + width * sizeof(cg_own);
    b.group_bytes = ((b.parents_at + ((size_t)net->junction_slots + 1) * sizeof(int)) / page_bytes + 1) * page_bytes;
    const size_t size_bytes = b.group_bytes * (size_t)group_count;
    const bool suits = lanes->memory && lanes->engine == engine && size_bytes <= lanes->size_bytes &&
                       memcmp(&lanes->at, &job->at, sizeof job->at) == 0;
    CG_TRY(cg_task_reserve(task, suits ? lanes->size_bytes : size_bytes, err));
    if (!suits)
        CG_TRY(allocate(lanes, engine, group_count, b.group_bytes, err));
    b.clears = !suits && group_count > 1;
    lanes->at = job->at;
    lanes->group_count = group_count;
    lanes->queue.limit = 0;
    atomic_store(&lanes->queue.next, 0);
    cg_pool_run(lanes->pool, group_count, begin_group, &b);
    return CG_OK;
}

void cg_cpu_lanes_free(cg_cpu_lanes *lanes)
{
    free(lanes->views);
    free(lanes->memory);
    *lanes = (cg_cpu_lanes){.pool = lanes->pool};
}
