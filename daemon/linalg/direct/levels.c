#include "linalg/direct/levels.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_COUNT = 4096 };

typedef struct node {
    size_t first; // of its neighbours in the store; they freeze when it is eliminated
    int degree, room;
    int edge_count, row_count; // as given, and the eliminated nodes that touched it
    int level;                 // one more than the highest of those
    int touched_at;            // the last pass that eliminated a neighbour
    bool is_gone;
    int64_t stamp;
} node;

typedef struct graph {
    node *nodes;
    int *store;
    size_t used, capacity;
    int *remaining, *scratch, *chosen, *keys; // [node count]
    int *key_first;                           // [node count + KEY_COUNT]
    int remaining_count;
    const bool *is_early; // until those are gone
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
        bool is_gone = g->nodes[*u].is_gone;
        const int *list = is_gone ? neighbours(g, *u) : u;
        g->nodes[v].row_count += is_gone;
        if (is_gone && g->nodes[*u].level >= g->nodes[v].level)
            g->nodes[v].level = g->nodes[*u].level + 1;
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
    g->chosen = malloc(count * sizeof *g->chosen);
    g->keys = malloc(count * sizeof *g->keys);
    g->key_first = malloc((count + KEY_COUNT) * sizeof *g->key_first);
    if (!g->nodes || !g->store || !g->remaining || !g->scratch || !g->chosen || !g->keys || !g->key_first)
        return false;
    for (int i = 0; i < 2 * edge_count; i++)
        g->nodes[ends[i]].edge_count++;
    for (int v = 0; v < node_count; v++) {
        int room = g->nodes[v].edge_count;
        g->nodes[v] = (node){.first = g->used, .room = room, .edge_count = room, .touched_at = -1};
        g->used += (size_t)room;
        g->remaining[g->remaining_count++] = v;
    }
    for (int i = 0; i < 2 * edge_count; i++)
        neighbours(g, ends[i])[g->nodes[ends[i]].degree++] = ends[i ^ 1];
    for (int v = 0; v < node_count; v++)
        absorb(g, v); // only shrinks the list, so it cannot fail
    return true;
}

// A stable sort by keys[i] < key_count, which leaves in key_first where each key ends.
static void sort_by_keys(graph *g, const int *from, int count, int key_count, int *to)
{
    memset(g->key_first, 0, ((size_t)key_count + 1) * sizeof(int));
    for (int i = 0; i < count; i++)
        g->key_first[g->keys[i] + 1]++;
    for (int key = 0; key < key_count; key++)
        g->key_first[key + 1] += g->key_first[key];
    for (int i = 0; i < count; i++)
        to[g->key_first[g->keys[i]]++] = from[i];
}

static int capped(int count, int most)
{
    return count < most ? count : most;
}

static bool may_go(const graph *g, int v)
{
    return !g->is_early || g->is_early[v];
}

// Once the early nodes are gone, puts the others above them all. Returns whether it has.
static bool end_early_levels(graph *g, cg_levels *out)
{
    for (int i = 0; i < g->remaining_count; i++)
        if (g->is_early[g->remaining[i]])
            return false;
    for (int v = 0; v < out->node_count; v++)
        if (g->is_early[v] && g->nodes[v].level >= out->early_level_count)
            out->early_level_count = g->nodes[v].level + 1;
    for (int i = 0; i < g->remaining_count; i++)
        g->nodes[g->remaining[i]].level = out->early_level_count;
    return true;
}

// Eliminates nodes of about the least degree, of which no two touch, and returns their products. Among equal degrees
// the lowest level goes first, which keeps the tree shallow.
static size_t take_pass(graph *g, int pass)
{
    const int level_keys = KEY_COUNT / 4;
    int least = INT32_MAX, count = 0;
    for (int i = 0; i < g->remaining_count; i++)
        least = may_go(g, g->remaining[i]) ? capped(g->nodes[g->remaining[i]].degree, least) : least;
    for (int i = 0, most = least < 1 ? 3 : least + 2; i < g->remaining_count; i++) {
        const node *n = &g->nodes[g->remaining[i]];
        if (n->degree <= most && may_go(g, g->remaining[i])) {
            g->keys[count] = (n->degree - least) * level_keys + capped(n->level, level_keys - 1);
            g->scratch[count++] = g->remaining[i];
        }
    }
    sort_by_keys(g, g->scratch, count, KEY_COUNT, g->chosen);
    size_t pair_count = 0;
    for (const int *v = g->chosen; v < g->chosen + count; v++) {
        node *n = &g->nodes[*v];
        if (n->touched_at == pass)
            continue;
        n->is_gone = true;
        for (int j = 0; j < n->degree; j++)
            g->nodes[neighbours(g, *v)[j]].touched_at = pass;
        pair_count += (size_t)n->degree * (size_t)(n->degree - 1) / 2;
    }
    return pair_count;
}

static bool close_pass(graph *g, int pass)
{
    int kept = 0;
    for (int i = 0; i < g->remaining_count; i++) {
        int v = g->remaining[i];
        if (g->nodes[v].is_gone)
            continue;
        if (g->nodes[v].touched_at == pass && !absorb(g, v))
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
    size_t reserved = 0;
    for (int pass = 0;; pass++) {
        if (g->is_early && end_early_levels(g, out))
            g->is_early = NULL;
        if (g->remaining_count == 0)
            return CG_OK;
        out->pair_count += take_pass(g, pass);
        if (out->pair_count > max_pairs)
            return cg_fail(err, CG_ERR_LIMIT, "too densely meshed: factorising would take over %zu products",
                           max_pairs);
        if (!close_pass(g, pass))
            return no_memory(err);
        CG_TRY(cg_task_reserve(task, (g->capacity - reserved) * sizeof *g->store, err));
        reserved = g->capacity;
        CG_TRY(cg_task_poll(task, 0, 0, err));
    }
}

// Within a level, nodes of one shape lie together, which makes the loops over their links and entries predictable on
// a CPU and equally long on a GPU.
static void place_nodes(graph *g, cg_levels *out)
{
    const int count = out->node_count;
    for (int v = 0; v < count; v++) {
        const node *n = &g->nodes[v];
        g->keys[v] = capped(n->degree, 15) << 8 | capped(n->edge_count, 15) << 4 | capped(n->row_count, 15);
        g->chosen[v] = v;
        out->level_count = n->level < out->level_count ? out->level_count : n->level + 1;
    }
    sort_by_keys(g, g->chosen, count, KEY_COUNT, g->scratch);
    for (int i = 0; i < count; i++)
        g->keys[i] = g->nodes[g->scratch[i]].level;
    sort_by_keys(g, g->scratch, count, out->level_count, g->chosen);
    memcpy(out->level_first + 1, g->key_first, (size_t)out->level_count * sizeof(int));
    for (int i = 0; i < count; i++) {
        out->position[g->chosen[i]] = i;
        out->column_first[i + 1] = out->column_first[i] + g->nodes[g->chosen[i]].degree;
    }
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

cg_status cg_levels_find(int node_count, int edge_count, const int *ends, const bool *is_early, size_t max_pairs,
                         cg_task *task, cg_levels *out, cg_error *err)
{
    size_t count = (size_t)node_count + 1;
    *out = (cg_levels){.node_count = node_count};
    out->position = calloc(count, sizeof *out->position);
    out->level_first = calloc(count, sizeof *out->level_first);
    out->column_first = calloc(count, sizeof *out->column_first);
    graph g = {.is_early = is_early};
    bool is_built =
        out->position && out->level_first && out->column_first && build_graph(&g, node_count, edge_count, ends);
    cg_status status = is_built ? eliminate(&g, max_pairs, task, out, err) : no_memory(err);
    if (status == CG_OK) {
        place_nodes(&g, out);
        status = list_rows(&g, out, err);
    }
    free(g.nodes);
    free(g.store);
    free(g.remaining);
    free(g.scratch);
    free(g.chosen);
    free(g.keys);
    free(g.key_first);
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
