// Classical interpolation. With C the coarse points on which a fine point i depends most, and F the fine ones on which
// it depends strongly,
//
//     w[j] = -(a[i][j] + sum over k in F of a[i][k] a[k][j] / (sum over m in C of a[k][m])) / (a[i][i] + the rest)
//
// where only the negative entries of row k count. Constants are then reproduced wherever a row adds up to 0.
#include "linalg/multigrid/coarsen.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_SOURCES = 6 }; // bounds the work and the fill of the next level
// A kept split holds while a fine point's best coarse neighbour has this share of its pull; a new one gives 0.25.
static const double LEAST_KEPT_SHARE = 0.08;

typedef struct sources {
    int count;
    int32_t points[MOST_SOURCES];
    double entries[MOST_SOURCES]; // the most negative first
} sources;

typedef struct interpolator {
    cg_coarsening level;
    int32_t *coarse_index; // [n]
    cg_matrix *out;
    atomic_bool has_orphan;
} interpolator;

static void insert_source(sources *found, int32_t point, double entry)
{
    if (found->count == MOST_SOURCES && entry >= found->entries[MOST_SOURCES - 1])
        return;
    int place = found->count < MOST_SOURCES ? found->count++ : MOST_SOURCES - 1;
    for (; place > 0 && entry < found->entries[place - 1]; place--) {
        found->points[place] = found->points[place - 1];
        found->entries[place] = found->entries[place - 1];
    }
    found->points[place] = point;
    found->entries[place] = entry;
}

static void find_sources(const cg_coarsening *level, int i, sources *found)
{
    const cg_matrix *a = level->a;
    found->count = 0;
    for (int32_t at = a->row_start[i]; at < a->row_start[i + 1]; at++)
        if (a->values[at] < 0 && level->points[a->columns[at]] == CG_POINT_COARSE)
            insert_source(found, a->columns[at], a->values[at]);
    while (found->count > 1 && found->entries[found->count - 1] > 0.25 * found->entries[0])
        found->count--;
}

static inline int place_of(const sources *from, int32_t point)
{
    for (int place = 0; place < from->count; place++)
        if (from->points[place] == point)
            return place;
    return -1;
}

// Shares an entry for the point k among the sources, as k is tied to them. Returns false if it is tied to none.
static bool distribute(const cg_coarsening *level, int k, double entry, sources *to)
{
    const cg_matrix *a = level->a;
    if (a->row_start[k + 1] - a->row_start[k] > CG_LONGEST_SEARCH)
        return false;
    double ties[MOST_SOURCES] = {0}, total = 0;
    for (int32_t at = a->row_start[k]; at < a->row_start[k + 1]; at++) {
        int place = a->values[at] < 0 ? place_of(to, a->columns[at]) : -1;
        if (place >= 0) {
            ties[place] = a->values[at];
            total += a->values[at];
        }
    }
    for (int place = 0; total < 0 && place < to->count; place++)
        to->entries[place] += entry * (ties[place] / total);
    return total < 0;
}

static void fill_fine_row(const interpolator *job, int i)
{
    const cg_coarsening *level = &job->level;
    const cg_matrix *a = level->a;
    sources from;
    find_sources(level, i, &from);
    double diagonal = 0, total = 0;
    for (int32_t at = a->row_start[i]; at < a->row_start[i + 1]; at++) {
        int k = a->columns[at];
        double entry = a->values[at];
        if (place_of(&from, k) < 0 && !(k != i && cg_is_strong(level, i, entry) && distribute(level, k, entry, &from)))
            diagonal += entry;
    }
    for (int place = 0; place < from.count; place++)
        total -= from.entries[place];
    if (diagonal < total / 2) // far from diagonally dominant, where the formula would blow up
        diagonal = total;
    for (int place = 0; place < from.count; place++) {
        job->out->columns[job->out->row_start[i] + place] = job->coarse_index[from.points[place]];
        job->out->values[job->out->row_start[i] + place] = -from.entries[place] / diagonal;
    }
}

static void count_rows(void *context, int share, int first, int end)
{
    (void)share;
    const interpolator *job = context;
    for (int i = first; i < end; i++) {
        sources from = {.count = 1};
        if (job->level.points[i] == CG_POINT_FINE)
            find_sources(&job->level, i, &from);
        job->out->row_start[i + 1] = from.count;
    }
}

static void fill_rows(void *context, int share, int first, int end)
{
    (void)share;
    const interpolator *job = context;
    for (int i = first; i < end; i++) {
        if (job->level.points[i] == CG_POINT_FINE) {
            fill_fine_row(job, i);
        } else {
            job->out->columns[job->out->row_start[i]] = job->coarse_index[i];
            job->out->values[job->out->row_start[i]] = 1;
        }
    }
}

static void seek_orphans(void *context, int share, int first, int end)
{
    (void)share;
    interpolator *job = context;
    for (int i = first; i < end && !job->has_orphan; i++) {
        if (job->level.points[i] != CG_POINT_FINE)
            continue;
        sources from;
        find_sources(&job->level, i, &from);
        if ((from.count > 0 ? -from.entries[0] : 0) < LEAST_KEPT_SHARE * job->level.pull[i])
            job->has_orphan = true;
    }
}

bool cg_coarsen_holds(const cg_coarsening *level)
{
    interpolator job = {.level = *level};
    cg_rows_share(level->pool, level->a->n, level->a->entry_count, seek_orphans, &job);
    return !job.has_orphan;
}

cg_status cg_coarsen_interpolate(const cg_coarsening *level, cg_task *task, cg_matrix **out, int *coarse_count,
                                 cg_error *err)
{
    const cg_matrix *a = level->a;
    CG_TRY(cg_rows_begin(a->n, task, out, err));
    interpolator job = {.level = *level, .out = *out};
    CG_TRY(cg_rows_share_polled(level->pool, a->n, a->entry_count, count_rows, &job, task, err));
    CG_TRY(cg_rows_allot(*out, task, err));
    job.coarse_index = malloc((size_t)a->n * sizeof *job.coarse_index);
    if (!job.coarse_index)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to coarsen %d unknowns", a->n);
    int count = 0;
    for (int i = 0; i < a->n; i++) {
        job.coarse_index[i] = count;
        count += level->points[i] == CG_POINT_COARSE;
    }
    *coarse_count = count;
    cg_status status = cg_rows_share_polled(level->pool, a->n, 4 * a->entry_count, fill_rows, &job, task, err);
    free(job.coarse_index);
    return status;
}
