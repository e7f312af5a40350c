#include "linalg/direct/small_systems_plan.h"

#include "linalg/direct/levels.h"

#include <stdlib.h>

typedef struct planner {
    cg_small_plan *plan;
    cg_levels levels;
    int32_t *neighbours; // [n]
    int spare;           // the slot of the multiplier in hand
    int capacity;
} planner;

static int32_t *slot_at(const cg_small_plan *plan, int row, int column)
{
    return &plan->slots[(size_t)row * (size_t)plan->n + (size_t)column];
}

static int32_t claim_slot(cg_small_plan *plan, int row, int column)
{
    if (*slot_at(plan, row, column) == 0)
        *slot_at(plan, row, column) = *slot_at(plan, column, row) = plan->slot_count++;
    return *slot_at(plan, row, column);
}

// Lists the rows tied to this one that are eliminated after it.
static int list_later(const planner *job, int row)
{
    const cg_levels *levels = &job->levels;
    const int *first = levels->column_first + levels->position[row];
    for (int at = first[0]; at < first[1]; at++)
        job->neighbours[at - first[0]] = job->plan->order[levels->rows[at]];
    return first[1] - first[0];
}

static cg_status too_many_steps(cg_error *err)
{
    return cg_fail(err, CG_ERR_LIMIT,
                   "each system takes over %d operations, too many for a batch: use matrix.update and matrix.solve",
                   CG_SMALL_MOST_STEPS);
}

static cg_status make_room(planner *job, int more, cg_task *task, cg_error *err)
{
    cg_small_plan *plan = job->plan;
    int needed = plan->step_count + more;
    if (needed > CG_SMALL_MOST_STEPS)
        return too_many_steps(err);
    if (needed <= job->capacity)
        return CG_OK;
    CG_TRY(cg_task_reserve(task, (size_t)(2 * needed - job->capacity) * sizeof *plan->steps, err));
    job->capacity = 2 * needed;
    cg_small_step *steps = realloc(plan->steps, (size_t)job->capacity * sizeof *steps);
    if (!steps)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to plan the batch");
    plan->steps = steps;
    return CG_OK;
}

static void add_step(cg_small_plan *plan, int to, int a, int b)
{
    plan->steps[plan->step_count++] = (cg_small_step){to, a, b};
}

// With t = a[i][j] / a[j][j]: b[i] -= t b[j], and a[i][k] -= t a[k][j].
static cg_status eliminate(planner *job, int j, cg_task *task, cg_error *err)
{
    cg_small_plan *plan = job->plan;
    int count = list_later(job, j);
    CG_TRY(make_room(job, count * (count + 5) / 2, task, err));
    for (const int32_t *i = job->neighbours; i < job->neighbours + count; i++) {
        add_step(plan, job->spare, *slot_at(plan, *i, j), ~(plan->n + j));
        add_step(plan, *i, job->spare, j);
        for (const int32_t *k = job->neighbours; k <= i; k++)
            add_step(plan, claim_slot(plan, *i, *k), job->spare, *slot_at(plan, *k, j));
    }
    return CG_OK;
}

static cg_status substitute(planner *job, int j, cg_task *task, cg_error *err)
{
    int count = list_later(job, j);
    CG_TRY(make_room(job, count + 1, task, err));
    for (const int32_t *i = job->neighbours; i < job->neighbours + count; i++)
        add_step(job->plan, j, *slot_at(job->plan, *i, j), *i);
    add_step(job->plan, j, j, ~(job->plan->n + j));
    return CG_OK;
}

static cg_status find_order(planner *job, cg_task *task, cg_error *err)
{
    cg_small_plan *plan = job->plan;
    const int edge_count = plan->given_slots - 2 * plan->n;
    const size_t ends_bytes = (2 * (size_t)edge_count + 1) * sizeof(int);
    CG_TRY(cg_task_reserve(task, ends_bytes, err));
    int *ends = malloc(ends_bytes), *end = ends;
    if (!ends)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to plan the batch");
    for (int row = 0; row < plan->n; row++) {
        for (int column = 0; column < row; column++) {
            if (*slot_at(plan, row, column) != 0) {
                *end++ = row;
                *end++ = column;
            }
        }
    }
    const cg_status status =
        cg_levels_find(plan->n, edge_count, ends, NULL, CG_SMALL_MOST_STEPS, task, &job->levels, err);
    free(ends);
    if (status != CG_OK)
        return job->levels.pair_count > CG_SMALL_MOST_STEPS ? too_many_steps(err) : status;
    for (int row = 0; row < plan->n; row++)
        plan->order[job->levels.position[row]] = row;
    return CG_OK;
}

static cg_status write_steps(planner *job, cg_task *task, cg_error *err)
{
    const cg_small_plan *plan = job->plan;
    for (int place = 0; place < plan->n; place++)
        CG_TRY(eliminate(job, plan->order[place], task, err));
    for (int place = plan->n - 1; place >= 0; place--)
        CG_TRY(substitute(job, plan->order[place], task, err));
    return CG_OK;
}

cg_status cg_small_plan_make(int n, const int32_t *row_start, const int32_t *columns, cg_task *task, cg_small_plan *out,
                             cg_error *err)
{
    *out = (cg_small_plan){.n = n, .slot_count = 2 * n};
    if (n > CG_SMALL_MOST_ROWS)
        return cg_fail(err, CG_ERR_LIMIT,
                       "a batch takes systems of at most %d unknowns: use matrix.update and matrix.solve",
                       CG_SMALL_MOST_ROWS);
    size_t rows = (size_t)n, count = rows * (rows + 2);
    CG_TRY(cg_task_reserve(task, count * sizeof(int32_t), err));
    out->order = calloc(count, sizeof(int32_t));
    if (!out->order)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to plan the batch");
    planner job = {.plan = out, .neighbours = out->order + rows};
    out->slots = out->order + 2 * rows;
    for (int row = 0; row < n; row++) {
        *slot_at(out, row, row) = n + row;
        for (int32_t at = row_start[row]; at < row_start[row + 1]; at++)
            claim_slot(out, row, columns[at]);
    }
    job.spare = out->given_slots = out->slot_count++;
    cg_status status = find_order(&job, task, err);
    if (status == CG_OK)
        status = write_steps(&job, task, err);
    cg_levels_free(&job.levels);
    return status;
}

void cg_small_plan_free(cg_small_plan *plan)
{
    free(plan->order);
    free(plan->steps);
}
