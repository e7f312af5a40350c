// The tasks of shaders/water/factor/tasks.h. The terms of a sum lie in the order in which they become ready, so it is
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
    int kind;    // the one that this visit takes, so that tasks of a kind lie together
} top;

typedef struct task {
    int kind, target, first, end, a, b, c, unused;
} task;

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
    // A bound: each term may be a task, and a junction has one that opens its row and one for its pivot.
    net->task_count = 2 * junction_count + entry_count + net->row_count + net->term_count;
}

static void add_task(const top *t, int level, task added)
{
    const int up = level - t->first_level, phase_count = CG_PHASES_PER_LEVEL * t->net->top_level_count;
    const int phase = added.kind == CG_DO_SUBSTITUTE ? phase_count - 1 - up : 2 * up + (added.kind == CG_DO_PIVOT);
    int *next = &t->net->task_first[phase];
    if (!t->writes)
        next[1]++;
    else if (added.kind == t->kind)
        memcpy(t->net->tasks + CG_TASK_INTS * (size_t)next[0]++, &added, sizeof added);
}

static void add_sum(const top *t, int level, int kind, int target, int first, int end)
{
    const cg_net *net = t->net;
    const int *ints = kind == CG_DO_ROW ? net->row_pairs + 2 * (size_t)first : net->term_triples + 3 * (size_t)first;
    const int last = kind == CG_DO_ROW ? net->is_grounded[target] : ints[2];
    add_task(t, level, (task){kind, target, first, end, ints[0], ints[1], last, 0});
}

// Whether a term can be added at this level. A fixed head's are last in a row, so they wait for those before them.
static bool is_ready(const top *t, int kind, int term, int level)
{
    const cg_net *net = t->net;
    int k = kind == CG_DO_ROW ? net->row_pairs[2 * (size_t)term + 1] : net->term_triples[3 * (size_t)term + 2];
    return k < net->junction_count ? t->level_of[k] < level : kind != CG_DO_ROW;
}

// Opening a row takes several reads in turn, so all are opened in the first phase, with the terms that are left.
static void cut_sum(const top *t, int level, int kind, int target, int first, int end)
{
    for (; level > t->first_level && end > first; level--) {
        int start = end - 1;
        while (start > first && !is_ready(t, kind, start - 1, level - 1))
            start--;
        if (start == first && kind != CG_DO_ROW)
            break;
        add_sum(t, level, kind, target, start, end);
        end = start;
    }
    if (kind == CG_DO_ROW)
        add_task(t, t->first_level, (task){.kind = CG_DO_OPEN_ROW, target, first, end});
    else
        add_sum(t, level, CG_DO_OPEN_ENTRY, target, first, end);
}

static void visit_tasks(const top *t)
{
    const cg_net *net = t->net;
    for (int j = net->level_first[t->first_level]; j < net->junction_count; j++) {
        const int level = t->level_of[j], first = net->entry_first[j], end = net->entry_first[j + 1];
        bool has_own_slots = true;
        cut_sum(t, level, CG_DO_ROW, j, net->row_first[j], net->row_first[j + 1]);
        for (int e = first; e < end; e++) {
            if (net->entry_slot[e] >= CG_FIRST_ENTRY_SLOT)
                cut_sum(t, level, CG_DO_ENTRY, e, net->term_first[e], net->term_first[e + 1]);
            else
                has_own_slots = false;
            // Going down, it is the first entries that are ready last: each leads at least a level above the one
            // before.
            add_task(t, level + e - first,
                     (task){CG_DO_SUBSTITUTE, j, e, e + 1, net->entry_slot[e], net->entry_node[e], 0, 0});
        }
        add_task(t, level, (task){CG_DO_PIVOT, j, first, end, has_own_slots, 0, net->is_grounded[j], 0});
    }
}

void cg_fill_top(cg_net *net, int *scratch)
{
    if (net->top_level_count == 0)
        return;
    for (int level = 0; level < net->level_count; level++)
        for (int j = net->level_first[level]; j < net->level_first[level + 1]; j++)
            scratch[j] = level;
    top t = {net, scratch, net->level_count - net->top_level_count, false, CG_NONE};
    visit_tasks(&t);
    cg_accumulate(net->task_first, CG_PHASES_PER_LEVEL * net->top_level_count);
    t.writes = true;
    for (t.kind = CG_DO_OPEN_ROW; t.kind <= CG_DO_SUBSTITUTE; t.kind++)
        visit_tasks(&t);
    cg_rewind(net->task_first, CG_PHASES_PER_LEVEL * net->top_level_count);
}
