#include "linalg/direct/panels.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LISTED_ROWS = 32, NO_NODE = -1 };

typedef struct node {
    int rank;   // its level, or in the core the level limit plus its stage
    int before; // the column before it in its panel
    int width;  // of its panel, up to itself; 0 outside the core
    bool is_followed;
} node;

static int row_count(const cg_levels *levels, int j)
{
    return levels->column_first[j + 1] - levels->column_first[j];
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

// A parent extends the panel of its deepest child that fits, and waits for its other children.
static void offer_to_parent(const cg_levels *levels, node *nodes, int child)
{
    int j = levels->rows[levels->column_first[child]], awaited = child;
    node *parent = &nodes[j];
    bool fits = nodes[child].width > 0 && nodes[child].width < CG_PANELS_MAX_WIDTH &&
                row_count(levels, child) == row_count(levels, j) + 1;
    if (fits && (parent->before == NO_NODE || nodes[parent->before].rank < nodes[child].rank)) {
        awaited = parent->before;
        parent->before = child;
        parent->rank = larger(parent->rank, nodes[child].rank);
    }
    if (awaited != NO_NODE)
        parent->rank = larger(parent->rank, nodes[awaited].rank + 1);
}

// Returns the number of ranks.
static int rank_nodes(const cg_levels *levels, int level_limit, node *nodes)
{
    int rank_count = level_limit;
    for (int j = 0; j < levels->node_count; j++)
        nodes[j].before = NO_NODE;
    for (int j = 0; j < levels->node_count; j++) {
        node *n = &nodes[j];
        if (row_count(levels, j) > MAX_LISTED_ROWS)
            n->rank = larger(n->rank, level_limit);
        if (n->rank >= level_limit)
            n->width = n->before == NO_NODE ? 1 : nodes[n->before].width + 1;
        if (n->before != NO_NODE)
            nodes[n->before].is_followed = true;
        if (row_count(levels, j) > 0)
            offer_to_parent(levels, nodes, j);
        rank_count = larger(rank_count, n->rank + 1);
    }
    return rank_count;
}

// Orders by rank, a panel taking that of its last column. `ends` is zeroed, and gets where each rank ends.
static void order_nodes(const node *nodes, int node_count, int rank_count, int *ends, int *order)
{
    for (int j = 0; j < node_count; j++)
        if (!nodes[j].is_followed)
            ends[nodes[j].rank + 1] += larger(nodes[j].width, 1);
    for (int rank = 0; rank < rank_count; rank++)
        ends[rank + 1] += ends[rank];
    for (int j = 0; j < node_count; j++) {
        if (nodes[j].is_followed)
            continue;
        int place = ends[nodes[j].rank] += larger(nodes[j].width, 1);
        for (int column = j; column != NO_NODE; column = nodes[column].before)
            order[--place] = column;
    }
}

// A column's rows are its ancestors in the tree, so they stay sorted in any order that puts children first.
static bool reorder(cg_levels *levels, const int *order)
{
    const int count = levels->node_count;
    int *place = calloc((size_t)count + 1, sizeof *place);
    int *first = calloc((size_t)count + 1, sizeof *first);
    int *rows = calloc((size_t)levels->column_first[count] + 1, sizeof *rows);
    bool has_room = place && first && rows;
    for (int j = 0; has_room && j < count; j++)
        place[order[j]] = j;
    for (int j = 0; has_room && j < count; j++) {
        levels->position[j] = place[levels->position[j]];
        first[j + 1] = first[j];
        for (int e = levels->column_first[order[j]]; e < levels->column_first[order[j] + 1]; e++)
            rows[first[j + 1]++] = place[levels->rows[e]];
    }
    free(place);
    free(levels->column_first);
    free(levels->rows);
    levels->column_first = first;
    levels->rows = rows;
    return has_room;
}

static void keep_levels(cg_levels *levels, int level_limit, const int *ends)
{
    int *count = &levels->level_count;
    for (*count = 0; *count < level_limit && ends[*count] > levels->level_first[*count]; ++*count)
        levels->level_first[*count + 1] = ends[*count];
    levels->pair_count = 0;
    for (int j = 0; j < levels->level_first[*count]; j++)
        levels->pair_count += (size_t)(row_count(levels, j) * (row_count(levels, j) - 1) / 2);
}

static bool list_panels(const cg_levels *levels, const node *nodes, const int *order, int level_limit, cg_panels *out)
{
    const int core_first = levels->level_first[levels->level_count];
    out->column_count = levels->node_count - core_first;
    out->panel_first = calloc((size_t)out->column_count + 1, sizeof(int));
    out->stage_first = calloc((size_t)out->stage_count + 1, sizeof(int));
    out->stage_push_first = calloc((size_t)out->stage_count + 1, sizeof(int));
    if (!out->panel_first || !out->stage_first || !out->stage_push_first)
        return false;
    out->panel_first[0] = core_first;
    for (int j = core_first; j < levels->node_count; j++) {
        const node *n = &nodes[order[j]];
        if (n->is_followed)
            continue;
        out->panel_first[++out->panel_count] = j + 1;
        out->push_count += row_count(levels, j);
        out->stage_first[n->rank - level_limit + 1] = out->panel_count;
        out->stage_push_first[n->rank - level_limit + 1] = out->push_count;
    }
    return true;
}

static int compare_pushes(const void *a, const void *b, void *context)
{
    const int *x = a, *y = b, *rows = context;
    return rows[x[1]] != rows[y[1]] ? rows[x[1]] - rows[y[1]] : x[0] - y[0];
}

static bool list_pushes(const cg_levels *levels, cg_panels *out)
{
    int *push = out->pushes = calloc(2 * (size_t)out->push_count + 1, sizeof(int));
    if (!push)
        return false;
    for (int stage = 0; stage < out->stage_count; stage++) {
        int *first_push = push;
        for (int panel = out->stage_first[stage]; panel < out->stage_first[stage + 1]; panel++) {
            int end = levels->column_first[out->panel_first[panel] + 1];
            for (int e = end - row_count(levels, out->panel_first[panel + 1] - 1); e < end; e++) {
                *push++ = panel;
                *push++ = e;
            }
        }
        qsort_r(first_push, (size_t)(push - first_push) / 2, 2 * sizeof(int), compare_pushes, levels->rows);
    }
    return true;
}

cg_status cg_panels_cut(cg_levels *levels, int level_limit, cg_task *task, cg_panels *out, cg_error *err)
{
    *out = (cg_panels){0};
    const size_t count = (size_t)levels->node_count + 1;
    CG_TRY(cg_task_reserve(task, count * sizeof(node) + (size_t)levels->column_first[count - 1] * sizeof(int), err));
    node *nodes = calloc(count, sizeof *nodes);
    int *order = calloc(count, sizeof *order), *ends = calloc(count + (size_t)level_limit, sizeof *ends);
    bool is_done = nodes && order && ends;
    if (is_done) {
        int rank_count = rank_nodes(levels, level_limit, nodes);
        out->stage_count = rank_count - level_limit;
        order_nodes(nodes, levels->node_count, rank_count, ends, order);
        is_done = reorder(levels, order);
    }
    if (is_done) {
        keep_levels(levels, level_limit, ends);
        is_done = list_panels(levels, nodes, order, level_limit, out) && list_pushes(levels, out);
    }
    free(nodes);
    free(order);
    free(ends);
    return is_done ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory to order the equations");
}

void cg_panels_free(cg_panels *panels)
{
    free(panels->panel_first);
    free(panels->stage_first);
    free(panels->stage_push_first);
    free(panels->pushes);
    *panels = (cg_panels){0};
}
