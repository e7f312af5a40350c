// Union-find over the links and then the nodes, joining each link to the ends at which it has no valve.
#include "water/study/criticality/segments.h"

typedef struct parts {
    const cg_model *model;
    int *parent;  // [link_count + node_count]; the root is the smallest member, and so a link if there is one
    int *segment; // [link_count]
    unsigned char *has_valve; // [2 * link_count] at the start, and at the end
} parts;

static int root_of(const parts *p, int member)
{
    while (p->parent[member] != member)
        member = p->parent[member] = p->parent[p->parent[member]];
    return member;
}

static int end_root(const parts *p, int link, int end)
{
    return root_of(p, p->model->link_count + (end ? p->model->links[link].to : p->model->links[link].from));
}

static int join_parts(parts *p)
{
    const int link_count = p->model->link_count;
    for (int i = 0; i < link_count + p->model->node_count; i++)
        p->parent[i] = i;
    for (int i = 0; i < 2 * link_count; i++) {
        const int a = root_of(p, i / 2), b = end_root(p, i / 2, i % 2);
        if (!p->has_valve[i])
            p->parent[a > b ? a : b] = a > b ? b : a;
    }
    int count = 0;
    for (int k = 0; k < link_count; k++)
        p->segment[k] = root_of(p, k) == k ? count++ : p->segment[root_of(p, k)];
    return count;
}

// The segment beyond this end of a link, or CG_NONE for a node that has valves all round.
static int segment_beyond(const parts *p, int link, int end)
{
    const int root = end_root(p, link, end);
    return root < p->model->link_count ? p->segment[root] : CG_NONE;
}

// The segments whose shutting closes this link: its own first. Returns how many.
static int closers_of(const parts *p, int link, int *segments)
{
    int count = 0;
    segments[count++] = p->segment[link];
    for (int end = 0; end < 2; end++) {
        const int beyond = segment_beyond(p, link, end);
        if (beyond != CG_NONE && beyond != segments[0] && beyond != segments[count - 1])
            segments[count++] = beyond;
    }
    return count;
}

static void count_members(const parts *p, int *link_count, int *valve_count)
{
    for (int i = 0; i < 2 * p->model->link_count; i++) {
        const int own = p->segment[i / 2], beyond = segment_beyond(p, i / 2, i % 2);
        link_count[own] += i % 2;
        valve_count[own] += beyond != own;
        if (beyond != own && beyond != CG_NONE)
            valve_count[beyond]++;
    }
}

// `first` has two entries more than there are segments: it holds counts, then cursors, then starts.
static void list_closed(const parts *p, int count, int *first, int *closed)
{
    int segments[3];
    for (int k = 0; k < p->model->link_count; k++)
        for (int i = closers_of(p, k, segments); i-- > 0;)
            first[segments[i] + 2]++;
    for (int s = 0; s < count; s++)
        first[s + 2] += first[s + 1];
    for (int k = 0; k < p->model->link_count; k++)
        for (int i = closers_of(p, k, segments); i-- > 0;)
            closed[first[segments[i] + 1]++] = k;
}

cg_status cg_segments_find(cg_study *study, const cg_valve_site *sites, int site_count, cg_segments *out, cg_error *err)
{
    const cg_model *model = study->model;
    const size_t links = (size_t)model->link_count;
    parts p = {.model = model,
               .parent = cg_study_alloc(study, links + (size_t)model->node_count, sizeof(int), err),
               .segment = cg_study_alloc(study, links, sizeof(int), err),
               .has_valve = cg_study_alloc(study, links, 2, err)};
    int *first = cg_study_alloc(study, links + 2, sizeof *first, err);
    int *closed = cg_study_alloc(study, 3 * links, sizeof *closed, err);
    int *counts = cg_study_alloc(study, 2 * links, sizeof *counts, err);
    if (!p.parent || !p.segment || !p.has_valve || !first || !closed || !counts)
        return err->status;
    for (int i = 0; i < site_count; i++)
        p.has_valve[2 * sites[i].link + (sites[i].node == model->links[sites[i].link].to)] = 1;
    const int count = join_parts(&p);
    count_members(&p, counts, counts + links);
    list_closed(&p, count, first, closed);
    *out = (cg_segments){count, p.segment, first, closed, counts, counts + links};
    return CG_OK;
}
