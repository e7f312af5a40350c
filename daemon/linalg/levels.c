#include "linalg/levels.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct node {
    size_t first; // of its neighbours in the store; they freeze when it is eliminated
    int degree, room;
    int edge_count, row_count; // as given, and the eliminated nodes that touched it
    int level;                 // -1 until it is eliminated
    int touched_at;            // the last level that eliminated a neighbour
    int64_t stamp;
} node;

typedef struct graph {
    node *nodes;
    int *store;
    size_t used, capacity;
    int *remaining, *scratch; // [node count]
    uint64_t *keys;           // [node count]
    int remaining_count;
    int64_t stamp;
} graph;

static int *neighbours(const graph *g, int v)
{
    return g->store + g->nodes[v].first;
}

static bool set_neighbours(graph *g, int v, const int *list, int count)
{
    node *n = &g->nodes[v];
    if (count > n->room) {
        size_t room = (size_t)count + (size_t)count / 2;
        if (g->used + room > g->capacity) {
            size_t capacity = 2 * (g->used + room);
            int *store = realloc(g->store, capacity * sizeof *store);
            if (!store)
                return false;
            g->store = store;
            g->capacity = capacity;
        }
        n->first = g->used;
        n->room = (int)room;
        g->used += room;
    }
    memcpy(neighbours(g, v), list, (size_t)count * sizeof *list);
    n->degree = count;
    return true;
}

// Rebuilds v's list: a neighbour that was eliminated gives way to its own neighbours, and repeats go.
static bool absorb(graph *g, int v)
{
    int count = 0;
    g->nodes[v].stamp = ++g->stamp;
    for (int i = 0; i < g->nodes[v].degree; i++) {
        const int *u = neighbours(g, v) + i;
        bool is_gone = g->nodes[*u].level >= 0;
        const int *list = is_gone ? neighbours(g, *u) : u;
        g->nodes[v].row_count += is_gone;
        for (int j = 0, length = is_gone ? g->nodes[*u].degree : 1; j < length; j++) {
            if (g->nodes[list[j]].stamp != g->stamp)
                g->scratch[count++] = list[j];
            g->nodes[list[j]].stamp = g->stamp;
        }
    }
    return set_neighbours(g, v, g->scratch, count);
}

static bool build_graph(graph *g, int node_count, int edge_count, const int *ends)
{
    size_t count = (size_t)node_count + 1;
    g->capacity = 4 * (size_t)edge_count + 1;
    g->nodes = calloc(count, sizeof *g->nodes);
    g->store = malloc(g->capacity * sizeof *g->store);
    g->remaining = malloc(count * sizeof *g->remaining);
    g->scratch = malloc(count * sizeof *g->scratch);
    g->keys = malloc(count * sizeof *g->keys);
    if (!g->nodes || !g->store || !g->remaining || !g->scratch || !g->keys)
        return false;
    for (int i = 0; i < 2 * edge_count; i++)
        g->nodes[ends[i]].edge_count++;
    for (int v = 0; v < node_count; v++) {
        int room = g->nodes[v].edge_count;
        g->nodes[v] = (node){.first = g->used, .room = room, .edge_count = room, .level = -1, .touched_at = -1};
        g->used += (size_t)room;
        g->remaining[g->remaining_count++] = v;
    }
    for (int i = 0; i < 2 * edge_count; i++)
        neighbours(g, ends[i])[g->nodes[ends[i]].degree++] = ends[i ^ 1];
    for (int v = 0; v < node_count; v++)
        absorb(g, v); // only shrinks the list, so it cannot fail
    return true;
}

static int compare_keys(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static uint64_t capped(int count)
{
    return count < 1023 ? (uint64_t)count : 1023;
}

// Picks the level's nodes, lowest degree first, into keys. A key sorts nodes of one shape together, which makes the
// loops over their links and entries predictable on a CPU and equally long on a GPU.
static int choose_level(graph *g, int level)
{
    int least = INT32_MAX, count = 0;
    for (int i = 0; i < g->remaining_count; i++)
        least = g->nodes[g->remaining[i]].degree < least ? g->nodes[g->remaining[i]].degree : least;
    for (int degree = least, most = least < 1 ? 3 : least + 2; degree <= most; degree++) {
        for (int i = 0; i < g->remaining_count; i++) {
            int v = g->remaining[i];
            node *n = &g->nodes[v];
            if (n->degree != degree || n->touched_at == level)
                continue;
            n->level = level;
            for (int j = 0; j < degree; j++)
                g->nodes[neighbours(g, v)[j]].touched_at = level;
            uint64_t shape = capped(degree) << 20 | capped(n->edge_count) << 10 | capped(n->row_count);
            g->keys[count++] = shape << 32 | (uint64_t)v;
        }
    }
    qsort(g->keys, (size_t)count, sizeof *g->keys, compare_keys);
    return count;
}

static bool close_level(graph *g, int level)
{
    int kept = 0;
    for (int i = 0; i < g->remaining_count; i++) {
        int v = g->remaining[i];
        if (g->nodes[v].level >= 0)
            continue;
        if (g->nodes[v].touched_at == level && !absorb(g, v))
            return false;
        g->remaining[kept++] = v;
    }
    g->remaining_count = kept;
    return true;
}

static cg_status no_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY, "no memory to order the equations");
}

static cg_status eliminate(graph *g, size_t max_pairs, cg_task *task, cg_levels *out, cg_error *err)
{
    int placed = 0;
    size_t reserved = 0;
    while (g->remaining_count > 0) {
        int count = choose_level(g, out->level_count);
        for (int i = 0; i < count; i++, placed++) {
            int v = (int)(g->keys[i] & UINT32_MAX);
            size_t degree = (size_t)g->nodes[v].degree;
            out->position[v] = placed;
            out->column_first[placed + 1] = out->column_first[placed] + (int)degree;
            out->pair_count += degree * (degree - 1) / 2;
        }
        if (out->pair_count > max_pairs)
            return cg_fail(err, CG_ERR_LIMIT, "too densely meshed: factorising would take over %zu products",
                           max_pairs);
        if (!close_level(g, out->level_count))
            return no_memory(err);
        out->level_first[++out->level_count] = placed;
        CG_TRY(cg_task_reserve(task, (g->capacity - reserved) * sizeof *g->store, err));
        reserved = g->capacity;
        CG_TRY(cg_task_poll(task, 0, 0, err));
    }
    return CG_OK;
}

static int compare_ints(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void sort_rows(int *rows, int count)
{
    if (count > 16) {
        qsort(rows, (size_t)count, sizeof *rows, compare_ints);
        return;
    }
    for (int i = 1; i < count; i++) {
        int row = rows[i], j = i;
        for (; j > 0 && rows[j - 1] > row; j--)
            rows[j] = rows[j - 1];
        rows[j] = row;
    }
}

static cg_status list_rows(const graph *g, cg_levels *out, cg_error *err)
{
    out->rows = malloc(((size_t)out->column_first[out->node_count] + 1) * sizeof *out->rows);
    if (!out->rows)
        return no_memory(err);
    for (int v = 0; v < out->node_count; v++) {
        int *rows = out->rows + out->column_first[out->position[v]];
        for (int i = 0; i < g->nodes[v].degree; i++)
            rows[i] = out->position[neighbours(g, v)[i]];
        sort_rows(rows, g->nodes[v].degree);
    }
    return CG_OK;
}

cg_status cg_levels_find(int node_count, int edge_count, const int *ends, size_t max_pairs, cg_task *task,
                         cg_levels *out, cg_error *err)
{
    size_t count = (size_t)node_count + 1;
    *out = (cg_levels){.node_count = node_count};
    out->position = calloc(count, sizeof *out->position);
    out->level_first = calloc(count, sizeof *out->level_first);
    out->column_first = calloc(count, sizeof *out->column_first);
    graph g = {0};
    bool is_built =
        out->position && out->level_first && out->column_first && build_graph(&g, node_count, edge_count, ends);
    cg_status status = is_built ? eliminate(&g, max_pairs, task, out, err) : no_memory(err);
    if (status == CG_OK)
        status = list_rows(&g, out, err);
    free(g.nodes);
    free(g.store);
    free(g.remaining);
    free(g.scratch);
    free(g.keys);
    return status;
}

void cg_levels_free(cg_levels *levels)
{
    free(levels->position);
    free(levels->level_first);
    free(levels->column_first);
    free(levels->rows);
    *levels = (cg_levels){0};
}
