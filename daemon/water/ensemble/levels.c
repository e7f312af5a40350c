// Sorts a plan's operations into levels, each as early as its terms allow. Water that is upstream runs ahead in time,
// so there are few levels for each step. A slot is used again once the last level that reads it has run.
//
// Terms are only ever read in the order of time, in which they name recent operations that are still in the cache.
#include "base/pages.h"
#include "water/ensemble/sketch.h"

#include <stdlib.h>

typedef struct operation_use {
    int level;
    int last_read; // the level; 0 if nothing reads it
} operation_use;

typedef struct level_cursor {
    int operation, term;
} level_cursor;

typedef struct sorter {
    cg_ensemble_plan *plan, sorted;
    operation_use *uses;   // [operation_count]
    level_cursor *cursors; // [level_count + 1]
    int *next;             // [operation_count] a link for each slot; before that, each node's next free level
    int *freed;            // [level_count] the first slot of those that each level reads last, from 1
} sorter;

static void *allocate(size_t count, size_t element_bytes)
{
    return cg_prefer_huge_pages(calloc(count + 1, element_bytes), count * element_bytes);
}

static void find_levels(sorter *s)
{
    const cg_ensemble_plan *plan = s->plan;
    for (int i = 0; i < plan->operation_count; i++) {
        const cg_operation *operation = &plan->operations[i];
        const int *const first = plan->term_slots + operation->first_term, *const end = plan->term_slots +
                                                                                        operation[1].first_term;
        int level = operation->node == CG_NONE ? 0 : s->next[operation->node];
        for (const int *read = first; read < end; read++)
            level = s->uses[*read].level >= level ? s->uses[*read].level + 1 : level;
        for (const int *read = first; read < end; read++)
            s->uses[*read].last_read = s->uses[*read].last_read < level ? level : s->uses[*read].last_read;
        if (operation->node != CG_NONE)
            s->next[operation->node] = level + 1;
        s->uses[i].level = level;
        s->cursors[level + 1].operation++;
        s->cursors[level + 1].term += (int)(end - first);
        s->sorted.level_count = level >= s->sorted.level_count ? level + 1 : s->sorted.level_count;
    }
    for (int level = 1; level <= s->sorted.level_count; level++) {
        s->sorted.level_first[level] = s->cursors[level].operation += s->cursors[level - 1].operation;
        s->cursors[level].term += s->cursors[level - 1].term;
    }
}

// Until its terms are copied, a sorted operation's first_term holds the last level that reads it.
static void place_operations(sorter *s)
{
    for (int i = 0; i < s->plan->operation_count; i++) {
        cg_operation *placed = &s->sorted.operations[s->cursors[s->uses[i].level].operation++];
        *placed = s->plan->operations[i];
        placed->first_term = s->uses[i].last_read;
    }
    for (int level = 0; level < s->sorted.level_count; level++)
        s->cursors[level].operation = s->sorted.level_first[level];
}

static void move_slot(const sorter *s, int *from, int *to)
{
    const int number = *from;
    *from = s->next[number];
    s->next[number] = *to;
    *to = number;
}

static void give_slots(sorter *s)
{
    cg_ensemble_plan *sorted = &s->sorted;
    int spare = 0;
    for (int level = 0; level < sorted->level_count; level++) {
        for (int place = sorted->level_first[level]; place < sorted->level_first[level + 1]; place++) {
            cg_operation *operation = &sorted->operations[place];
            if (operation->first_term == 0)
                continue;
            if (spare == 0)
                s->next[spare = ++sorted->slot_count] = 0;
            operation->slot = spare - 1;
            move_slot(s, &spare, &s->freed[operation->first_term]);
        }
        while (s->freed[level] != 0)
            move_slot(s, &s->freed[level], &spare);
    }
}

static void copy_terms(sorter *s)
{
    cg_ensemble_plan *plan = s->plan, *sorted = &s->sorted;
    for (int i = 0; i < plan->operation_count; i++) {
        cg_operation *operation = &plan->operations[i];
        level_cursor *at = &s->cursors[s->uses[i].level];
        operation->slot = sorted->operations[at->operation].slot;
        sorted->operations[at->operation++].first_term = at->term;
        for (int term = operation->first_term; term < operation[1].first_term; term++) {
            sorted->term_slots[at->term] = plan->operations[plan->term_slots[term]].slot;
            sorted->weights[at->term++] = plan->weights[term];
        }
    }
    sorted->operations[plan->operation_count].first_term = plan->term_count;
}

static cg_status sort(sorter *s, cg_task *task, cg_error *err)
{
    static void (*const stages[])(sorter *) = {find_levels, place_operations, give_slots, copy_terms};
    cg_ensemble_plan *sorted = &s->sorted;
    const size_t count = (size_t)sorted->operation_count, terms = (size_t)sorted->term_count;
    const size_t operation_bytes =
        sizeof(cg_operation) + sizeof(operation_use) + sizeof(level_cursor) + 3 * sizeof(int);
    CG_TRY(cg_task_reserve(task, count * operation_bytes + terms * (sizeof(int) + sizeof(double)), err));
    s->uses = allocate(count, sizeof(operation_use));
    s->cursors = allocate(count, sizeof(level_cursor));
    s->next = allocate(count, sizeof(int));
    s->freed = allocate(count, sizeof(int));
    sorted->level_first = allocate(count, sizeof(int));
    sorted->operations = allocate(count, sizeof(cg_operation));
    sorted->term_slots = allocate(terms, sizeof(int));
    sorted->weights = allocate(terms, sizeof(double));
    if (!s->uses || !s->cursors || !s->next || !s->freed || !sorted->level_first || !sorted->operations ||
        !sorted->term_slots || !sorted->weights)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to order %zu operations", count);
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++) {
        CG_TRY(cg_task_poll(task, 0, 1, err));
        stages[i](s);
    }
    return CG_OK;
}

cg_status cg_sketch_level(cg_sketch *sketch, cg_error *err)
{
    cg_ensemble_plan *plan = sketch->plan;
    sorter s = {.plan = plan, .sorted = *plan};
    s.sorted.operations = NULL;
    s.sorted.term_slots = NULL;
    s.sorted.weights = NULL;
    const cg_status status = sort(&s, sketch->task, err);
    free(s.uses);
    free(s.cursors);
    free(s.next);
    free(s.freed);
    free(plan->operations);
    free(plan->term_slots);
    free(plan->weights);
    *plan = s.sorted;
    return status;
}
