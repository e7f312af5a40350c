// Sorts a plan's operations into levels, each as early as its terms allow. Water that is upstream runs ahead in time,
// so there are little more levels than steps. A slot is used again once the last level that reads it has run.
#include "water/ensemble/sketch.h"

#include <stdlib.h>

typedef struct sorter {
    cg_ensemble_plan *plan, sorted;
    int *level, *last_read; // [operation_count] the second is 0 for a result that nothing reads
    int *order;             // [operation_count] by level
    int *spare;             // [operation_count] slots; before that, [node_count] the next level free for each node
} sorter;

static void find_levels(sorter *s)
{
    const cg_ensemble_plan *plan = s->plan;
    for (int i = 0; i < plan->operation_count; i++) {
        const cg_operation *operation = &plan->operations[i];
        int level = operation->node == CG_NONE ? 0 : s->spare[operation->node];
        for (int term = operation->first_term; term < operation[1].first_term; term++)
            if (s->level[plan->term_slots[term]] >= level)
                level = s->level[plan->term_slots[term]] + 1;
        for (int term = operation->first_term; term < operation[1].first_term; term++)
            if (s->last_read[plan->term_slots[term]] < level)
                s->last_read[plan->term_slots[term]] = level;
        if (operation->node != CG_NONE)
            s->spare[operation->node] = level + 1;
        s->level[i] = level;
        s->sorted.level_count = level >= s->sorted.level_count ? level + 1 : s->sorted.level_count;
    }
}

static void order_by_level(sorter *s)
{
    int *first = s->sorted.level_first;
    for (int i = 0; i < s->plan->operation_count; i++)
        first[s->level[i]]++;
    for (int level = 0; level < s->sorted.level_count; level++)
        first[level + 1] += first[level];
    for (int i = s->plan->operation_count - 1; i >= 0; i--)
        s->order[--first[s->level[i]]] = i;
}

// The slots that a level frees wait at the far end of `spare` until it is over.
static void copy_level(sorter *s, int level, int *spare_count)
{
    cg_ensemble_plan *plan = s->plan, *sorted = &s->sorted;
    int *const end = s->spare + plan->operation_count, *freed = end;
    for (int place = sorted->level_first[level]; place < sorted->level_first[level + 1]; place++) {
        cg_operation *operation = &plan->operations[s->order[place]];
        if (s->last_read[s->order[place]] > 0)
            operation->slot = *spare_count > 0 ? s->spare[--*spare_count] : sorted->slot_count++;
        sorted->operations[place] = *operation;
        sorted->operations[place].first_term = sorted->term_count;
        for (int term = operation->first_term; term < operation[1].first_term; term++) {
            const int read = plan->term_slots[term], slot = plan->operations[read].slot;
            sorted->term_slots[sorted->term_count] = slot;
            sorted->weights[sorted->term_count++] = plan->weights[term];
            if (s->last_read[read] == level) {
                s->last_read[read] = 0;
                *--freed = slot;
            }
        }
    }
    while (freed < end)
        s->spare[(*spare_count)++] = *freed++;
}

static cg_status sort(sorter *s, cg_task *task, cg_error *err)
{
    cg_ensemble_plan *plan = s->plan, *sorted = &s->sorted;
    const size_t count = (size_t)plan->operation_count + 1, terms = (size_t)plan->term_count + 1;
    CG_TRY(cg_task_reserve(
        task, count * (sizeof(cg_operation) + 5 * sizeof(int)) + terms * (sizeof(int) + sizeof(double)), err));
    s->level = calloc(count, sizeof(int));
    s->last_read = calloc(count, sizeof(int));
    s->order = calloc(count, sizeof(int));
    s->spare = calloc(count, sizeof(int));
    sorted->level_first = calloc(count, sizeof(int));
    sorted->operations = calloc(count, sizeof(cg_operation));
    sorted->term_slots = calloc(terms, sizeof(int));
    sorted->weights = calloc(terms, sizeof(double));
    if (!s->level || !s->last_read || !s->order || !s->spare || !sorted->level_first || !sorted->operations ||
        !sorted->term_slots || !sorted->weights)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to order %d operations", plan->operation_count);
    find_levels(s);
    order_by_level(s);
    for (int level = 0, spare_count = 0; level < sorted->level_count; level++) {
        CG_TRY(cg_task_poll(task, 0, 1, err));
        copy_level(s, level, &spare_count);
    }
    sorted->operations[plan->operation_count].first_term = sorted->term_count;
    return CG_OK;
}

cg_status cg_sketch_level(cg_sketch *sketch, cg_error *err)
{
    cg_ensemble_plan *plan = sketch->plan;
    sorter s = {.plan = plan, .sorted = *plan};
    s.sorted.term_count = 0;
    s.sorted.operations = NULL;
    s.sorted.term_slots = NULL;
    s.sorted.weights = NULL;
    const cg_status status = sort(&s, sketch->task, err);
    free(s.level);
    free(s.last_read);
    free(s.order);
    free(s.spare);
    free(plan->operations);
    free(plan->term_slots);
    free(plan->weights);
    *plan = s.sorted;
    return status;
}
