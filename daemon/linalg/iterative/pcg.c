#include "linalg/iterative/pcg.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

static bool resize(double **array, size_t count)
{
    double *resized = realloc(*array, count * sizeof *resized);
    if (resized)
        *array = resized;
    return resized != NULL;
}

cg_status cg_pcg_history_reserve(cg_pcg_history *history, int more, cg_task *task, cg_error *err)
{
    size_t needed = (size_t)history->count + (size_t)more;
    if (needed <= (size_t)history->capacity)
        return CG_OK;
    size_t capacity = 2 * needed + 64;
    if (capacity > INT32_MAX)
        return cg_fail(err, CG_ERR_LIMIT, "the history of %d iterations is too long to keep", history->count);
    CG_TRY(cg_task_reserve(task, (capacity - (size_t)history->capacity) * 2 * sizeof(double), err));
    if (!resize(&history->residual, capacity) || !resize(&history->microseconds, capacity))
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the history of %d iterations", history->count);
    history->capacity = (int)capacity;
    return CG_OK;
}

void cg_pcg_history_add(cg_pcg_history *history, const cg_pcg_goal *goal, double rr, double microseconds)
{
    history->residual[history->count] = sqrt(rr) / goal->unit;
    history->microseconds[history->count++] = round(microseconds * 1e3) / 1e3; // clocks count nanoseconds
}

cg_status cg_pcg_history_extend(cg_pcg_history *history, const cg_pcg_history *more, double factor, cg_task *task,
                                cg_error *err)
{
    CG_TRY(cg_pcg_history_reserve(history, more->count, task, err));
    for (int i = 0; i < more->count; i++) {
        history->residual[history->count] = factor * more->residual[i];
        history->microseconds[history->count++] = more->microseconds[i];
    }
    history->verdict = more->verdict;
    return CG_OK;
}

void cg_pcg_history_free(cg_pcg_history *history)
{
    free(history->residual);
    free(history->microseconds);
    *history = (cg_pcg_history){0};
}

double cg_pcg_remaining(const cg_pcg_history *history, const cg_pcg_goal *goal, int span)
{
    const double *latest = &history->residual[history->count - 1];
    double fall = log(latest[-span] / latest[0]) / span;
    return fall > 0 ? log(latest[0] * goal->unit / goal->residual) / fall : INFINITY;
}

bool cg_pcg_gives_up(const cg_pcg_history *history, const cg_pcg_goal *goal)
{
    const int least_evidence = 12;
    int count = history->count;
    if (count >= goal->max_count)
        return true;
    return goal->impatient && count >= least_evidence && count >= goal->max_count / 2 &&
           count + cg_pcg_remaining(history, goal, count / 2) > 1.5 * goal->max_count;
}

bool cg_pcg_is_over(const cg_pcg_history *history, const cg_pcg_goal *goal)
{
    return history->verdict != CG_PCG_RUNNING || cg_pcg_gives_up(history, goal);
}

cg_status cg_pcg_poll(const cg_pcg_history *history, const cg_pcg_goal *goal, cg_task *task, cg_error *err)
{
    double wanted = fmax(log10(goal->unit / goal->residual), 1);
    double gained = history->count ? -log10(history->residual[history->count - 1]) : 0;
    return cg_task_poll(task, fmin(fmax(gained, 0), wanted), wanted, err);
}
