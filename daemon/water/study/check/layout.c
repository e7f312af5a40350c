// How the links are joined: duplicates, islands and bottlenecks.
#include "water/study/check/checker.h"

#include <math.h>
#include <stdlib.h>

typedef struct keyed_pipe {
    double key[4]; // its ends, the lower first, its diameter and its length
    int link;
} keyed_pipe;

static int compare_keys(const keyed_pipe *a, const keyed_pipe *b)
{
    for (size_t i = 0; i < sizeof a->key / sizeof *a->key; i++)
        if (a->key[i] != b->key[i])
            return a->key[i] < b->key[i] ? -1 : 1;
    return 0;
}

static int compare_pipes(const void *left, const void *right)
{
    const keyed_pipe *a = left, *b = right;
    const int order = compare_keys(a, b);
    return order ? order : a->link - b->link;
}

static void find_duplicates(cg_checker *c)
{
    const cg_model *model = c->model;
    keyed_pipe *pipes = cg_check_alloc(c, model->link_count, sizeof *pipes);
    if (!pipes)
        return;
    size_t count = 0;
    for (int k = 0; k < model->link_count; k++) {
        const cg_link *link = &model->links[k];
        if (link->type <= CG_PIPE)
            pipes[count++] = (keyed_pipe){
                {fmin(link->from, link->to), fmax(link->from, link->to), link->diameter_ft, link->length_ft}, k};
    }
    qsort(pipes, count, sizeof *pipes, compare_pipes);
    for (size_t i = 1; i < count; i++) {
        const cg_link *link = &model->links[pipes[i].link];
        if (compare_keys(&pipes[i - 1], &pipes[i]) == 0)
            cg_check_add(c, CG_AT_LINK(WARNING, "duplicate_pipe", pipes[i - 1].link, pipes[i].link),
                         "pipes '%s' and '%s' both join '%s' and '%s', with the same length and diameter",
                         model->links[pipes[i - 1].link].id, link->id, model->nodes[link->from].id,
                         model->nodes[link->to].id);
    }
}

static int root_of(int *parent, int node)
{
    while (parent[node] != node)
        node = parent[node] = parent[parent[node]];
    return node;
}

// The root of a part is its last node, and so a tank or a reservoir if it has one.
static void find_islands(cg_checker *c)
{
    const cg_model *model = c->model;
    int *parent = cg_check_alloc(c, model->node_count, 3 * sizeof *parent);
    if (!parent)
        return;
    int *next = parent + model->node_count, *members = next + model->node_count;
    for (int n = 0; n < model->node_count; n++) {
        parent[n] = n;
        next[n] = CG_NONE;
    }
    for (const cg_link *link = model->links; link < model->links + model->link_count; link++) {
        const int a = root_of(parent, link->from), b = root_of(parent, link->to);
        parent[a < b ? a : b] = a < b ? b : a;
    }
    for (int n = model->node_count; n-- > 0;) {
        const int root = root_of(parent, n);
        if (root != n) {
            next[n] = next[root];
            next[root] = n;
        }
    }
    for (int root = 0; root < model->node_count; root++) {
        if (parent[root] != root)
            continue;
        int count = 0;
        for (int n = next[root]; n != CG_NONE; n = next[n])
            members[count++] = n;
        members[count++] = root;
        if (root < model->junction_count)
            cg_check_add(c, (cg_check_finding){CG_SEVERITY_ERROR, "island", NULL, 0, CG_NODES, count, members, NULL},
                         "'%s' is one of %d junctions that no link joins to a tank or a reservoir",
                         model->nodes[members[0]].id, count);
        else if (count == 1)
            cg_check_add(c, CG_AT_NODE(WARNING, "island", root), "no link reaches the tank or reservoir '%s'",
                         model->nodes[root].id);
    }
}

// A narrow pipe between two mains that pass by is a cross-connection. It is a bottleneck if both end at it.
static void find_bottlenecks(cg_checker *c)
{
    const cg_model *model = c->model;
    const double narrowing = 3;
    double(*widest_ft)[2] = cg_check_alloc(c, model->node_count, sizeof *widest_ft); // the two widest links at a node
    if (!widest_ft)
        return;
    for (int i = 0; i < 2 * model->link_count; i++) {
        double *ft = widest_ft[model->link_ends[i]];
        const cg_link *link = &model->links[i / 2];
        if (link->type > CG_PIPE)
            continue;
        ft[1] = fmax(ft[1], fmin(ft[0], link->diameter_ft));
        ft[0] = fmax(ft[0], link->diameter_ft);
    }
    for (int k = 0; k < model->link_count; k++) {
        const cg_link *link = &model->links[k];
        const double *a = widest_ft[link->from], *b = widest_ft[link->to], per_ft = model->units.diameter_per_ft;
        if (link->type <= CG_PIPE && fmin(a[0], b[0]) >= narrowing * link->diameter_ft && a[1] < 0.7 * a[0] &&
            b[1] < 0.7 * b[0])
            cg_check_add(c, CG_AT_LINK(WARNING, "bottleneck", k), "pipe '%s' is %g %s wide, between mains of %g and %g",
                         link->id, link->diameter_ft * per_ft, model->units.si ? "mm" : "in", a[0] * per_ft,
                         b[0] * per_ft);
    }
}

void cg_check_layout(cg_checker *c)
{
    find_duplicates(c);
    find_islands(c);
    find_bottlenecks(c);
}
