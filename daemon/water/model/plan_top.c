// The tasks of shaders/water/factor/solve.h. The terms of a sum lie in the order in which they become ready, so it is
// cut from the end: the last task runs at the level that needs the sum, the one before it a level earlier, and so on.
// Running late keeps the partial sums in the cache.
#include "water/model/plan.h"

#include <string.h>

#define NET(name) (net->name)

typedef struct top {
    cg_net *net;
    const int *level_of; // [junction_count]
    int first_level;
    bool writes; // or counts
} top;

// A level is in the top if it holds too small a share of the junctions to keep a team busy. A network with a core has
// other kernels.
void cg_count_top(cg_net *net, const cg_levels *levels)
{
    const int *first = levels->level_first, most = net->junction_count / 32 + 4;
    int level = net->branch_level_count;
    while (level < net->level_count && (net->core_count > 0 || first[level + 1] - first[level] > most))
        level++;
    net->top_level_count = net->level_count - level;
    if (net->top_level_count == 0)
        return;
    int junction_count = net->junction_count - first[level];
    int entry_count = net->entry_count - levels->column_first[first[level]];
    // A bound: a sum has one short task, and a row another that opens it.
    net->task_count =
        3 * junction_count + entry_count + (net->row_count + net->term_count + entry_count) / CG_TASK_TERMS;
}

static void add_task(const top *t, int level, int kind, int target, int first, int end)
{
    int *next = &t->net->task_first[CG_TASK_KINDS * (level - t->first_level) + kind];
    if (t->writes)
        memcpy(t->net->tasks + 4 * (size_t)next[0]++, (int[]){kind, target, first, end}, 4 * sizeof(int));
    else
        next[1]++;
}

// Whether a term can be added at this level. A fixed head's are last in a row, so they wait for those before them.
static bool is_ready(const top *t, int kind, int term, int level)
{
    const cg_net *net = t->net;
    int k = kind == CG_TASK_ROW ? net->row_pairs[2 * (size_t)term + 1] : net->term_triples[3 * (size_t)term + 2];
    return k < net->junction_count ? t->level_of[k] < level : kind != CG_TASK_ROW;
}

// Opening a row reads as much as a task does.
static void cut_sum(const top *t, int level, int kind, int target, int first, int end)
{
    for (; level > t->first_level && end - first > (kind == CG_TASK_ROW ? 0 : CG_TASK_TERMS); level--) {
        int start = end - first > CG_TASK_TERMS ? end - CG_TASK_TERMS : first;
        while (start > first && !is_ready(t, kind, start - 1, level - 1))
            start--;
        if (start == first && kind != CG_TASK_ROW)
            break;
        add_task(t, level, kind, target, start, end);
        end = start;
    }
    add_task(t, level, kind == CG_TASK_ROW ? CG_TASK_OPEN_ROW : CG_TASK_OPEN_ENTRY, target, first, end);
}

static void visit_tasks(const top *t)
{
    const cg_net *net = t->net;
    for (int j = net->level_first[t->first_level]; j < net->junction_count; j++) {
        const int level = t->level_of[j], first = net->entry_first[j], end = net->entry_first[j + 1];
        cut_sum(t, level, CG_TASK_ROW, j, net->row_first[j], net->row_first[j + 1]);
        for (int e = first; e < end; e++)
            if (net->entry_slot[e] >= CG_FIRST_ENTRY_SLOT)
                cut_sum(t, level, CG_TASK_ENTRY, e, net->term_first[e], net->term_first[e + 1]);
        // Going down, it is the first entries that are ready last: each leads at least a level above the one before.
        for (int e = first, at = level; e < end; e += CG_TASK_TERMS, at++)
            add_task(t, at, CG_TASK_SUBSTITUTE, j, e, end - e > CG_TASK_TERMS ? e + CG_TASK_TERMS : end);
    }
}

void cg_fill_top(cg_net *net, int *scratch)
{
    if (net->top_level_count == 0)
        return;
    for (int level = 0; level < net->level_count; level++)
        for (int j = net->level_first[level]; j < net->level_first[level + 1]; j++)
            scratch[j] = level;
    top t = {net, scratch, net->level_count - net->top_level_count, false};
    visit_tasks(&t);
    cg_accumulate(net->task_first, CG_TASK_KINDS * net->top_level_count);
    t.writes = true;
    visit_tasks(&t);
    cg_rewind(net->task_first, CG_TASK_KINDS * net->top_level_count);
}
