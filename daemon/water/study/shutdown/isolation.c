#include "water/study/shutdown/isolation.h"

#include <stdlib.h>

cg_status cg_isolator_init(cg_isolator *isolator, cg_study *study, const cg_valve_site *sites, int site_count,
                           cg_error *err)
{
    const cg_model *model = study->model;
    const size_t links = (size_t)model->link_count, nodes = (size_t)model->node_count;
    cg_isolator s = {.model = model};
    const struct {
        int **array;
        size_t count;
    } arrays[] = {{&s.site_at, 2 * links}, {&s.first_end, nodes + 2}, {&s.ends, 2 * links},
                  {&s.link_turn, links},   {&s.node_turn, nodes},     {&s.found.valves, 2 * links},
                  {&s.found.links, links}, {&s.found.nodes, nodes}};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        *arrays[i].array = cg_study_alloc(study, arrays[i].count, sizeof(int), err);
        if (!*arrays[i].array)
            return err->status;
    }
    for (int i = site_count; i-- > 0;)
        s.site_at[2 * sites[i].link + (sites[i].node == model->links[sites[i].link].to)] = i + 1;
    for (int end = 0; end < 2 * model->link_count; end++)
        s.first_end[model->link_ends[end] + 2]++;
    for (int n = 0; n < model->node_count; n++)
        s.first_end[n + 2] += s.first_end[n + 1];
    for (int end = 0; end < 2 * model->link_count; end++)
        s.ends[s.first_end[model->link_ends[end] + 1]++] = end;
    *isolator = s;
    return CG_OK;
}

static bool is_shut(const cg_isolator *s, int end, int stuck)
{
    return s->site_at[end] != 0 && s->site_at[end] != stuck + 1;
}

static void reach(int *turns, int turn, int element, int *list, int *count)
{
    if (turns[element] != turn)
        list[(*count)++] = element;
    turns[element] = turn;
}

static void flood(cg_isolator *s, int link, int stuck)
{
    cg_isolation *f = &s->found;
    reach(s->link_turn, s->turn, link, f->links, &f->link_count);
    for (int i = 0, spread_count = 0; i < f->link_count; i++) {
        for (int end = 2 * f->links[i]; end < 2 * f->links[i] + 2; end++)
            if (!is_shut(s, end, stuck))
                reach(s->node_turn, s->turn, s->model->link_ends[end], f->nodes, &f->node_count);
        for (; spread_count < f->node_count; spread_count++)
            for (int e = s->first_end[f->nodes[spread_count]]; e < s->first_end[f->nodes[spread_count] + 1]; e++)
                if (!is_shut(s, s->ends[e], stuck))
                    reach(s->link_turn, s->turn, s->ends[e] / 2, f->links, &f->link_count);
    }
}

static int compare_sites(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

// A valve is on the edge if just one of its link and its node is inside.
const cg_isolation *cg_isolate(cg_isolator *isolator, int link, int stuck)
{
    cg_isolator *s = isolator;
    cg_isolation *f = &s->found;
    s->turn++;
    f->valve_count = f->link_count = f->node_count = 0;
    flood(s, link, stuck);
    for (int i = 0; i < f->link_count; i++)
        for (int end = 2 * f->links[i]; end < 2 * f->links[i] + 2; end++)
            if (s->node_turn[s->model->link_ends[end]] != s->turn)
                f->valves[f->valve_count++] = s->site_at[end] - 1;
    const int inside = s->turn++; // the links that touch it get the next
    f->closed_count = f->link_count;
    for (int i = 0; i < f->node_count; i++) {
        for (int e = s->first_end[f->nodes[i]]; e < s->first_end[f->nodes[i] + 1]; e++) {
            if (s->link_turn[s->ends[e] / 2] == inside)
                continue;
            f->valves[f->valve_count++] = s->site_at[s->ends[e]] - 1;
            reach(s->link_turn, s->turn, s->ends[e] / 2, f->links, &f->closed_count);
        }
    }
    qsort(f->valves, (size_t)f->valve_count, sizeof *f->valves, compare_sites);
    return f;
}
