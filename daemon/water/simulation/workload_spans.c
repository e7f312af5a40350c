// Which parts of a preset a lane copies for each scenario, and which only where they were touched (layout.h).
#include "water/simulation/workload.h"

#include <assert.h>

typedef struct spans {
    cg_workload *job;
    int next; // what lies before this is accounted for
} spans;

static void add_span(int *list, int *count, int first, int length)
{
    if (length == 0)
        return;
    assert(*count < CG_MAX_SPANS);
    int *span = list + 2 * (size_t)(*count)++;
    span[0] = first;
    span[1] = length;
}

// Renews what lies between the last part that was set apart and this one.
static void set_apart(spans *s, int first, int length)
{
    if (length == 0)
        return;
    assert(first >= s->next);
    add_span(s->job->renewed_spans, &s->job->renewed_count, s->next, first - s->next);
    s->next = first + (int)cg_padded(length);
}

static void add_sparse(spans *s, int first, int length)
{
    set_apart(s, first, length);
    add_span(s->job->sparse_spans, &s->job->sparse_count, first, length);
}

// In the order of the layout.
void cg_fill_spans(const cg_net *net, cg_workload *job)
{
    spans s = {job, 0};
    const int junctions = net->junction_slots, links = job->varies_links ? net->link_count : 0;
    add_sparse(&s, job->at.link_code, net->link_count);
    if (job->outflow_kinds == 0) // nothing else reads a junction's head before the first trial
        set_apart(&s, job->at.head_ft, junctions);
    add_sparse(&s, job->at.is_cut, junctions);
    for (int kind = 0; job->outflow_kinds > 1 && kind < job->outflow_kinds; kind++)
        add_sparse(&s, job->at.outflow_size + kind * junctions, junctions);
    add_sparse(&s, job->at.diameter_ft, links);
    add_sparse(&s, job->at.roughness, links);
    add_sparse(&s, job->at.resistance, links);
    add_sparse(&s, job->at.minor, links);
    add_sparse(&s, job->at.base_demand_cfs, job->varies_demands ? net->category_count : 0);
    add_sparse(&s, job->at.category_pattern, job->varies_demand_patterns ? net->category_count : 0);
    add_sparse(&s, job->at.extra_demand_cfs, job->adds_demand ? junctions : 0);
    add_sparse(&s, job->at.last_order, job->tracks_orders ? net->link_count : 0);
    add_span(job->renewed_spans, &job->renewed_count, s.next, job->preset_size - s.next);
}
