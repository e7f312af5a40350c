// The choice of coarse points. Both passes are sequential by nature, so a matrix whose entries keep near the diagonal
// is cut into fixed blocks that are split side by side, and mended along their seams afterwards.
#include "linalg/multigrid/coarsen.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_ROWS = 8192, SEAM_SAMPLE_STEP = 61, MOST_SEAM_PERCENT = 30 };
enum { TOP_MEASURE = 255, NONE = -1 };
// With longer rows than this on average, the second pass would make the next level denser still.
enum { LONGEST_MENDED_ROWS = 48 };

typedef struct node {
    int32_t before, after; // in the queue of its measure
    int32_t measure;       // the open points that depend on it, and twice the fine ones
} node;

typedef struct splitter {
    cg_coarsening level;
    node *nodes;    // [n]
    int32_t *marks; // [n]
    bool *on_seam;  // [n]
    int blocks;
    bool mends;
} splitter;

// The open points of a block, by measure. First come, first served, which keeps the pattern regular on a grid.
typedef struct queues {
    node *nodes;
    int32_t head[TOP_MEASURE + 1], tail[TOP_MEASURE + 1];
    int top; // no queue above this has a point
    int first, end;
} queues;

static inline int queue_of(const node *point)
{
    return point->measure < 0 ? 0 : point->measure < TOP_MEASURE ? point->measure : TOP_MEASURE;
}

static inline void enqueue(queues *open, int i)
{
    int queue = queue_of(&open->nodes[i]), last = open->tail[queue];
    open->nodes[i].before = last;
    open->nodes[i].after = NONE;
    *(last == NONE ? &open->head[queue] : &open->nodes[last].after) = i;
    open->tail[queue] = i;
    if (queue > open->top)
        open->top = queue;
}

static inline void dequeue(queues *open, int i)
{
    node point = open->nodes[i];
    int queue = queue_of(&point);
    *(point.before == NONE ? &open->head[queue] : &open->nodes[point.before].after) = point.after;
    *(point.after == NONE ? &open->tail[queue] : &open->nodes[point.after].before) = point.before;
}

static inline bool is_open(const cg_coarsening *level, const queues *open, int j)
{
    return j >= open->first && j < open->end && level->points[j] == CG_POINT_OPEN;
}

// Changes the measure of the open points on which i depends.
static void reweigh(const cg_coarsening *level, queues *open, int i, int change)
{
    const cg_matrix *a = level->a;
    for (int32_t at = a->row_start[i]; at < a->row_start[i + 1]; at++) {
        int j = a->columns[at];
        if (is_open(level, open, j) && cg_is_strong(level, i, a->values[at])) {
            dequeue(open, j);
            open->nodes[j].measure += change;
            enqueue(open, j);
        }
    }
}

// The matrix is symmetric, so the points that depend on i are found in row i.
static void make_coarse(const cg_coarsening *level, queues *open, int i)
{
    const cg_matrix *a = level->a;
    dequeue(open, i);
    level->points[i] = CG_POINT_COARSE;
    for (int32_t at = a->row_start[i]; at < a->row_start[i + 1]; at++) {
        int j = a->columns[at];
        if (is_open(level, open, j) && cg_is_strong(level, j, a->values[at])) {
            dequeue(open, j);
            level->points[j] = CG_POINT_FINE;
            reweigh(level, open, j, 1);
        }
    }
    reweigh(level, open, i, -1);
}

// Takes the most wanted point, until none is wanted. The second pass sees to those that are left without a coarse one.
static void first_pass(const splitter *job, int first, int end)
{
    const cg_coarsening *level = &job->level;
    const cg_matrix *a = level->a;
    queues open = {.nodes = job->nodes, .first = first, .end = end};
    memset(open.head, NONE, sizeof open.head);
    memset(open.tail, NONE, sizeof open.tail);
    for (int i = first; i < end; i++) {
        int measure = 0;
        bool on_seam = false;
        for (int32_t at = a->row_start[i]; at < a->row_start[i + 1]; at++) {
            measure += cg_is_strong(level, a->columns[at], a->values[at]);
            on_seam |= a->columns[at] < first || a->columns[at] >= end;
        }
        job->on_seam[i] = on_seam;
        job->marks[i] = NONE;
        level->points[i] = CG_POINT_OPEN;
        open.nodes[i].measure = measure;
        enqueue(&open, i);
    }
    while (open.top > 0) {
        if (open.head[open.top] == NONE)
            open.top--;
        else
            make_coarse(level, &open, open.head[open.top]);
    }
    for (int i = open.head[0]; i != NONE; i = open.nodes[i].after)
        level->points[i] = CG_POINT_FINE;
}

static bool depends_on_marked(const splitter *job, int j, int mark, int first, int end)
{
    const cg_matrix *a = job->level.a;
    if (a->row_start[j + 1] - a->row_start[j] > CG_LONGEST_SEARCH)
        return false;
    for (int32_t at = a->row_start[j]; at < a->row_start[j + 1]; at++) {
        int k = a->columns[at];
        if (k >= first && k < end && job->marks[k] == mark && cg_is_strong(&job->level, j, a->values[at]))
            return true;
    }
    return false;
}

// Sees that a fine point has a coarse one, and shares one with each fine point on which it depends. One neighbour
// may turn coarse to that end; if two would have to, the point itself does. Its neighbours lie in [first, end).
static void second_pass(const splitter *job, int i, int first, int end)
{
    const cg_coarsening *level = &job->level;
    const cg_matrix *a = level->a;
    if (level->points[i] != CG_POINT_FINE || level->pull[i] == 0)
        return;
    bool tied = false;
    for (int32_t at = a->row_start[i]; at < a->row_start[i + 1]; at++) {
        if (level->points[a->columns[at]] == CG_POINT_COARSE && cg_is_strong(level, i, a->values[at])) {
            job->marks[a->columns[at]] = i;
            tied = true;
        }
    }
    int added = NONE;
    for (int32_t at = a->row_start[i]; at < a->row_start[i + 1] && (job->mends || !tied); at++) {
        int j = a->columns[at];
        if (j == i || level->points[j] != CG_POINT_FINE || !cg_is_strong(level, i, a->values[at]) ||
            depends_on_marked(job, j, i, first, end))
            continue;
        if (added != NONE) {
            level->points[i] = CG_POINT_COARSE;
            return;
        }
        added = j;
        job->marks[j] = i;
    }
    if (added != NONE)
        level->points[added] = CG_POINT_COARSE;
}

static int block_start(const splitter *job, int block)
{
    return (int)((int64_t)job->level.a->n * block / job->blocks);
}

static void split_blocks(void *context, int share, int first_block, int end_block)
{
    (void)share;
    const splitter *job = context;
    for (int block = first_block; block < end_block; block++) {
        int first = block_start(job, block), end = block_start(job, block + 1);
        first_pass(job, first, end);
        for (int i = first; i < end; i++)
            if (!job->on_seam[i])
                second_pass(job, i, first, end);
    }
}

// As many blocks as leave few rows on a seam, judged by how far a sample of the rows reach.
static int count_blocks(const cg_matrix *a)
{
    double reach = 0;
    int sampled = 0;
    for (int i = 0; i < a->n; i += SEAM_SAMPLE_STEP, sampled++) {
        int low = i, high = i;
        for (int32_t at = a->row_start[i]; at < a->row_start[i + 1]; at++) {
            low = a->columns[at] < low ? a->columns[at] : low;
            high = a->columns[at] > high ? a->columns[at] : high;
        }
        reach += high - low;
    }
    int blocks = 1;
    while (a->n / (2 * blocks) >= BLOCK_ROWS && reach / sampled * 2 * blocks < a->n * (MOST_SEAM_PERCENT / 100.0))
        blocks *= 2;
    return blocks;
}

cg_status cg_coarsen_split(const cg_coarsening *level, cg_task *task, cg_error *err)
{
    const cg_matrix *a = level->a;
    size_t n = (size_t)a->n, size_bytes = n * (sizeof(node) + sizeof(int32_t) + sizeof(bool));
    CG_TRY(cg_task_reserve(task, size_bytes, err));
    splitter job = {*level, malloc(size_bytes), .blocks = count_blocks(a),
                    .mends = a->entry_count <= LONGEST_MENDED_ROWS * n};
    if (!job.nodes)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to coarsen %zu unknowns", n);
    job.marks = (int32_t *)(job.nodes + n);
    job.on_seam = (bool *)(job.marks + n);
    cg_status status = cg_rows_share_polled(level->pool, job.blocks, a->entry_count, split_blocks, &job, task, err);
    for (int i = 0; status == CG_OK && i < a->n; i++)
        if (job.on_seam[i])
            second_pass(&job, i, 0, a->n);
    free(job.nodes);
    return status;
}
