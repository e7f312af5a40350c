// On each aggregate the near null space B is split as Q R. Q is that aggregate's part of a tentative interpolation T,
// and R its part of the next level's B. The interpolation is T after one Jacobi sweep, (I - 4/3 W A) T.
#include "linalg/multigrid/aggregate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FREE = -1, JOINING = -2 }; // a node that is joining the aggregate k is marked JOINING - k
static const double SWEEP_FACTOR = 4.0 / 3;
static const double LEAST_REMAINDER = 1e-8; // of a vector; with less, it depends on the others on that aggregate

typedef struct aggregation {
    const cg_matrix *a;
    const cg_near_null *fine;
    const double *weights;
    cg_near_null *coarse;
    int count;             // of aggregates
    int32_t *node_of;      // [n]
    int32_t *aggregate_of; // [nodes]; FREE for a node without neighbours, which smoothing alone can solve
    int32_t *member_start; // [count + 1]
    int32_t *members;      // rows, by aggregate
    int32_t *ranks;        // [count]
    double *q;             // [n][modes]
    double *r;             // [count][modes][modes]
    cg_matrix *tentative, *smoothed;
} aggregation;

#define EACH_ENTRY(job, node)                                                    \
    for (int32_t at = (job)->a->row_start[(job)->fine->node_start[node]],        \
                 end = (job)->a->row_start[(job)->fine->node_start[(node) + 1]]; \
         at < end; at++)

// Starts an aggregate of a node and its neighbours, if it has some and all are free.
static void found(aggregation *job, int node)
{
    bool alone = true;
    EACH_ENTRY(job, node)
    {
        int other = job->node_of[job->a->columns[at]];
        if (job->aggregate_of[other] != FREE)
            return;
        alone &= other == node;
    }
    if (alone)
        return;
    EACH_ENTRY(job, node)
    job->aggregate_of[job->node_of[job->a->columns[at]]] = job->count;
    job->count++;
}

static void join_strongest(const aggregation *job, int node)
{
    double strongest = 0;
    EACH_ENTRY(job, node)
    {
        int aggregate = job->aggregate_of[job->node_of[job->a->columns[at]]];
        if (aggregate >= 0 && fabs(job->a->values[at]) > strongest) {
            strongest = fabs(job->a->values[at]);
            job->aggregate_of[node] = JOINING - aggregate;
        }
    }
}

static void gather(aggregation *job)
{
    const cg_near_null *fine = job->fine;
    for (int node = 0; node < fine->node_count; node++) {
        job->aggregate_of[node] = FREE;
        for (int row = fine->node_start[node]; row < fine->node_start[node + 1]; row++)
            job->node_of[row] = node;
    }
    for (int node = 0; node < fine->node_count; node++)
        if (job->aggregate_of[node] == FREE)
            found(job, node);
    for (int node = 0; node < fine->node_count; node++)
        if (job->aggregate_of[node] == FREE)
            join_strongest(job, node);
    for (int node = 0; node < fine->node_count; node++) {
        int32_t *aggregate = &job->aggregate_of[node];
        *aggregate = *aggregate <= JOINING ? JOINING - *aggregate : *aggregate;
        if (*aggregate != FREE)
            job->member_start[*aggregate + 2] += fine->node_start[node + 1] - fine->node_start[node];
    }
    for (int k = 0; k < job->count; k++)
        job->member_start[k + 2] += job->member_start[k + 1];
    for (int row = 0; row < fine->n; row++)
        if (job->aggregate_of[job->node_of[row]] != FREE)
            job->members[job->member_start[job->aggregate_of[job->node_of[row]] + 1]++] = row;
}

#define EACH_MEMBER(job, aggregate)                                               \
    for (const int32_t *member = (job)->members + (job)->member_start[aggregate]; \
         member < (job)->members + (job)->member_start[(aggregate) + 1]; member++)
#define OF_MEMBER(array, k) (array)[(size_t)*member * (size_t)job->fine->count + (size_t)(k)]

static double dot(const aggregation *job, int aggregate, int j, int k)
{
    double sum = 0;
    EACH_MEMBER(job, aggregate)
    sum += OF_MEMBER(job->q, j) * OF_MEMBER(job->q, k);
    return sum;
}

// Gram and Schmidt's method. Returns the rank.
static int orthogonalise(const aggregation *job, int aggregate)
{
    int modes = job->fine->count, rank = 0;
    double *r = job->r + (size_t)aggregate * (size_t)(modes * modes);
    for (int k = 0; k < modes; k++) {
        EACH_MEMBER(job, aggregate)
        OF_MEMBER(job->q, rank) = OF_MEMBER(job->fine->vectors, k);
        double whole = sqrt(dot(job, aggregate, rank, rank));
        for (int j = 0; j < rank; j++) {
            double share = r[j * modes + k] = dot(job, aggregate, j, rank);
            EACH_MEMBER(job, aggregate)
            OF_MEMBER(job->q, rank) -= share * OF_MEMBER(job->q, j);
        }
        double remainder = sqrt(dot(job, aggregate, rank, rank));
        if (remainder <= LEAST_REMAINDER * whole)
            continue;
        EACH_MEMBER(job, aggregate)
        OF_MEMBER(job->q, rank) /= remainder;
        r[rank++ * modes + k] = remainder;
    }
    return rank;
}

static void split_aggregates(void *context, int share, int first, int end)
{
    (void)share;
    const aggregation *job = context;
    for (int aggregate = first; aggregate < end; aggregate++) {
        job->ranks[aggregate] = orthogonalise(job, aggregate);
        EACH_MEMBER(job, aggregate)
        job->tentative->row_start[*member + 1] = job->ranks[aggregate];
    }
}

static void fill_aggregates(void *context, int share, int first, int end)
{
    (void)share;
    const aggregation *job = context;
    size_t modes = (size_t)job->fine->count;
    cg_matrix *t = job->tentative;
    for (int aggregate = first; aggregate < end; aggregate++) {
        int start = job->coarse->node_start[aggregate], rank = job->ranks[aggregate];
        memcpy(job->coarse->vectors + (size_t)start * modes, job->r + (size_t)aggregate * modes * modes,
               (size_t)rank * modes * sizeof(double));
        EACH_MEMBER(job, aggregate)
        {
            for (int k = 0; k < rank; k++) {
                t->columns[t->row_start[*member] + k] = start + k;
                t->values[t->row_start[*member] + k] = OF_MEMBER(job->q, k);
            }
        }
    }
}

// Turns A T into the interpolation. It has every entry that T has, because A has its diagonal.
static void smooth_rows(void *context, int share, int first, int end)
{
    (void)share;
    const aggregation *job = context;
    const cg_matrix *t = job->tentative, *p = job->smoothed;
    for (int row = first; row < end; row++) {
        int32_t start = t->row_start[row], rank = t->row_start[row + 1] - start;
        for (int32_t at = p->row_start[row]; at < p->row_start[row + 1]; at++) {
            int32_t k = rank > 0 ? p->columns[at] - t->columns[start] : -1;
            p->values[at] =
                (k >= 0 && k < rank ? t->values[start + k] : 0) - SWEEP_FACTOR * job->weights[row] * p->values[at];
        }
    }
}

static cg_status interpolate(aggregation *job, cg_pool *pool, cg_task *task, cg_error *err)
{
    int n = job->a->n, modes = job->fine->count, unknowns = 0;
    size_t cost = (size_t)n * (size_t)modes;
    gather(job);
    size_t numbers = cost + (size_t)job->count * (size_t)(modes * modes);
    CG_TRY(cg_task_reserve(task, numbers * sizeof(double), err));
    job->q = calloc(numbers, sizeof(double));
    if (!job->q)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to coarsen %d unknowns", n);
    job->r = job->q + cost;
    CG_TRY(cg_rows_begin(n, task, &job->tentative, err));
    CG_TRY(cg_rows_share_polled(pool, job->count, cost * (size_t)modes, split_aggregates, job, task, err));
    CG_TRY(cg_rows_allot(job->tentative, task, err));
    for (int k = 0; k < job->count; k++)
        unknowns += job->ranks[k];
    CG_TRY(cg_near_null_allot(unknowns, modes, job->count, task, job->coarse, err));
    for (int k = 0; k < job->count; k++)
        job->coarse->node_start[k + 1] = job->coarse->node_start[k] + job->ranks[k];
    cg_rows_share(pool, job->count, cost, fill_aggregates, job);
    CG_TRY(cg_rows_multiply(job->a, job->tentative, unknowns, pool, task, &job->smoothed, err));
    cg_rows_share(pool, n, job->smoothed->entry_count, smooth_rows, job);
    return CG_OK;
}

cg_status cg_aggregate_interpolate(const cg_matrix *a, const cg_near_null *fine, const double *weights, cg_pool *pool,
                                   cg_task *task, cg_matrix **out, cg_near_null *coarse, cg_error *err)
{
    size_t n = (size_t)a->n, nodes = (size_t)fine->node_count, count = 2 * n + 3 * nodes + 2;
    CG_TRY(cg_task_reserve(task, count * sizeof(int32_t), err));
    aggregation job = {a, fine, weights, coarse, .node_of = calloc(count, sizeof(int32_t))};
    if (!job.node_of)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to coarsen %d unknowns", a->n);
    job.members = job.node_of + n;
    job.aggregate_of = job.members + n;
    job.ranks = job.aggregate_of + nodes;
    job.member_start = job.ranks + nodes;
    cg_status status = interpolate(&job, pool, task, err);
    *out = job.smoothed;
    cg_matrix_destroy(job.tentative);
    free(job.q);
    free(job.node_of);
    return status;
}
