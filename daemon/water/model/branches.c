#include "water/model/branches.h"

#include "water/model/plan.h"

#include <stdlib.h>
#include <string.h>

// One thread walks a branch while the rest of its team may wait, so longer ones are cut by leaving a junction out.
enum { LONGEST_TWIG = 8, LONGEST_CHAIN = 8 };

typedef struct node {
    int degree;    // not counting the stems of twigs
    int twig_size; // of the junctions that hang on it
    int stem;      // if it is in a twig, its pipe towards the rest; or CG_NONE
    bool is_kept;  // in the skeleton, or a fixed head
} node;

typedef struct run {
    bool is_chain;
    int first, count;
} run;

typedef struct search {
    const cg_model *model;
    node *nodes;
    int *link_first, *links; // of each node
    bool *is_taken;          // [link_count]
    int *pipes, *near;       // [link_count] of the runs, as they are found
    run *runs;               // [link_count]
    int pipe_count, run_count;
} search;

static int other_end(const cg_model *model, int link, int from)
{
    return model->links[link].from + model->links[link].to - from;
}

static void list_links(search *s)
{
    const cg_model *model = s->model;
    for (int i = 0; i < model->node_count; i++)
        s->nodes[i] = (node){.stem = CG_NONE, .is_kept = i >= model->junction_count};
    for (int end = 0; end < 2 * model->link_count; end++) {
        const cg_link *link = &model->links[end / 2];
        const int i = end % 2 ? link->to : link->from;
        s->link_first[i + 1] = ++s->nodes[i].degree;
        s->nodes[i].is_kept |= link->type > CG_PIPE;
    }
    cg_accumulate(s->link_first, model->node_count);
    for (int k = 0; k < model->link_count; k++)
        s->links[s->link_first[model->links[k].from]++] = s->links[s->link_first[model->links[k].to]++] = k;
    cg_rewind(s->link_first, model->node_count);
}

static int take_link(search *s, int i)
{
    const int *link = s->links + s->link_first[i];
    while (s->is_taken[*link])
        link++;
    s->is_taken[*link] = true;
    return *link;
}

static void peel_twigs(search *s)
{
    for (int start = 0; start < s->model->junction_count; start++) {
        for (int i = start; !s->nodes[i].is_kept && s->nodes[i].degree == 1 && s->nodes[i].twig_size < LONGEST_TWIG;) {
            node *leaf = &s->nodes[i];
            leaf->degree = 0;
            leaf->stem = take_link(s, i);
            i = other_end(s->model, leaf->stem, i);
            s->nodes[i].degree--;
            s->nodes[i].twig_size += leaf->twig_size + 1;
        }
    }
    for (node *n = s->nodes; n < s->nodes + s->model->junction_count; n++)
        n->is_kept |= n->stem == CG_NONE && n->degree != 2;
}

static void add_pipe(search *s, int link, int from)
{
    s->pipes[s->pipe_count] = link;
    s->near[s->pipe_count++] = from;
}

static void end_run(search *s, bool is_chain, int first)
{
    if (s->pipe_count > first)
        s->runs[s->run_count++] = (run){is_chain, first, s->pipe_count - first};
}

static void add_stems(search *s, int i)
{
    for (const int *link = s->links + s->link_first[i]; link < s->links + s->link_first[i + 1]; link++)
        if (s->nodes[other_end(s->model, *link, i)].stem == *link)
            add_pipe(s, *link, i);
}

static void add_tree(search *s, int root)
{
    const int first = s->pipe_count;
    add_stems(s, root);
    for (int at = first; at < s->pipe_count; at++)
        add_stems(s, other_end(s->model, s->pipes[at], s->near[at]));
    end_run(s, false, first);
}

// Follows a link from a kept node to the next. A pipe between two of those is no chain.
static void add_chains(search *s, int from, int link, bool *holds)
{
    s->is_taken[link] = true;
    for (int first = s->pipe_count;; link = take_link(s, from)) {
        add_pipe(s, link, from);
        from = other_end(s->model, link, from);
        const bool is_last = s->nodes[from].is_kept;
        if (!is_last && s->pipe_count - first < LONGEST_CHAIN) {
            holds[from] = true;
            continue;
        }
        s->pipe_count -= s->pipe_count - first == 1;
        end_run(s, true, first);
        first = s->pipe_count;
        if (is_last)
            return;
    }
}

static int compare_runs(const void *left, const void *right)
{
    const run *a = left, *b = right;
    if (a->is_chain != b->is_chain)
        return a->is_chain - b->is_chain;
    return a->count != b->count ? b->count - a->count : a->first - b->first;
}

static void find_branches(search *s, cg_branches *out)
{
    const cg_model *model = s->model;
    list_links(s);
    peel_twigs(s);
    for (int i = 0; i < model->node_count; i++) {
        if (s->nodes[i].stem != CG_NONE)
            out->holds[i] = true;
        else
            add_tree(s, i);
        for (int at = s->link_first[i]; s->nodes[i].is_kept && at < s->link_first[i + 1]; at++)
            if (!s->is_taken[s->links[at]])
                add_chains(s, i, s->links[at], out->holds);
    }
    qsort(s->runs, (size_t)s->run_count, sizeof *s->runs, compare_runs);
    for (int r = 0; r < s->run_count; r++) {
        const run *found = &s->runs[r];
        memcpy(out->pipes + out->first[r], s->pipes + found->first, (size_t)found->count * sizeof(int));
        memcpy(out->near + out->first[r], s->near + found->first, (size_t)found->count * sizeof(int));
        out->first[r + 1] = out->first[r] + found->count;
        out->chain_count += found->is_chain;
    }
    out->tree_count = s->run_count - out->chain_count;
}

bool cg_branches_find(const cg_model *model, cg_branches *out)
{
    const size_t nodes = (size_t)model->node_count + 1, links = (size_t)model->link_count + 1;
    *out = (cg_branches){.holds = calloc(nodes, sizeof(bool)), .first = calloc(3 * links, sizeof(int))};
    search s = {.model = model,
                .nodes = calloc(nodes, sizeof(node)),
                .link_first = calloc(nodes + 4 * links, sizeof(int)),
                .is_taken = calloc(links, sizeof(bool)),
                .runs = calloc(links, sizeof(run))};
    const bool has_memory = out->holds && out->first && s.nodes && s.link_first && s.is_taken && s.runs;
    if (has_memory) {
        out->pipes = out->first + links;
        out->near = out->pipes + links;
        s.links = s.link_first + nodes;
        s.pipes = s.links + 2 * links;
        s.near = s.pipes + links;
        find_branches(&s, out);
    }
    free(s.nodes);
    free(s.link_first);
    free(s.is_taken);
    free(s.runs);
    return has_memory;
}

void cg_branches_free(cg_branches *branches)
{
    free(branches->holds);
    free(branches->first);
    *branches = (cg_branches){0};
}

void cg_branches_orient(cg_branches *branches, const cg_model *model, const int *node_at)
{
    int *pipes = branches->pipes, *near = branches->near;
    for (int chain = branches->tree_count; chain < branches->tree_count + branches->chain_count; chain++) {
        const int first = branches->first[chain], last = branches->first[chain + 1] - 1;
        int from = other_end(model, pipes[last], near[last]);
        if (node_at[from] >= node_at[near[first]])
            continue;
        for (int i = first, j = last; i < j; i++, j--) {
            const int pipe = pipes[i];
            pipes[i] = pipes[j];
            pipes[j] = pipe;
        }
        for (int i = first; i <= last; from = other_end(model, pipes[i++], from))
            near[i] = from;
    }
}
