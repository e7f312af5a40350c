#include "water/study/design/front.h"

#include <string.h>

int cg_resilience_picks(const cg_model *model, cg_pick *picks)
{
    int count = 0;
    for (int i = 0; i < model->node_count; i++) {
        picks[count++] = (cg_pick){CG_FIELD_HEAD, i, 1};
        picks[count++] = (cg_pick){CG_FIELD_DEMAND, i, 1};
    }
    for (int p = 0; p < model->pump_count; p++)
        picks[count++] = (cg_pick){CG_FIELD_FLOW, model->pumps[p].link, 1};
    return count;
}

// Power is counted as flow times head.
static double resilience_at(const cg_design_problem *problem, const double *values)
{
    const cg_model *model = problem->model;
    double supplied = 0, delivered = 0, needed = 0;
    for (size_t i = 0; i < (size_t)model->node_count; i++) {
        const double head_ft = values[2 * i], demand_cfs = values[2 * i + 1];
        if (!(fabs(head_ft * demand_cfs) > 0))
            continue;
        if (i >= (size_t)model->junction_count || demand_cfs < 0) {
            supplied -= demand_cfs * head_ft;
            continue;
        }
        const double least_ft = problem->options->limits.least_ft[i];
        delivered += demand_cfs * head_ft;
        needed += demand_cfs * (model->nodes[i].elevation_ft + (isfinite(least_ft) ? least_ft : 0));
    }
    for (int p = 0; p < model->pump_count; p++) {
        const cg_link *pump = &model->links[model->pumps[p].link];
        const double flow_cfs = values[2 * model->node_count + p];
        if (flow_cfs > 0)
            supplied += flow_cfs * (values[2 * (size_t)pump->to] - values[2 * (size_t)pump->from]);
    }
    return supplied > needed ? fmax((delivered - needed) / (supplied - needed), -1) : -1;
}

double cg_resilience(const cg_design_problem *problem, const double *values, size_t stride)
{
    double least = 1;
    for (int t = 0; t < problem->time_count; t++)
        least = fmin(least, resilience_at(problem, values + (size_t)t * stride));
    return least;
}

cg_status cg_front_init(const cg_design_problem *problem, cg_front *front, cg_error *err)
{
    *front = (cg_front){.designs = cg_design_alloc(problem, CG_FRONT_DESIGNS + 1, sizeof *front->designs, err)};
    cg_rank *ranks = cg_design_alloc(problem, CG_FRONT_DESIGNS + 1, (size_t)problem->pipe_count, err);
    if (!front->designs || !ranks)
        return err->status;
    for (size_t i = 0; i <= CG_FRONT_DESIGNS; i++)
        front->designs[i].ranks = ranks + i * (size_t)problem->pipe_count;
    return CG_OK;
}

// Its memory goes to the end, to be used again.
static void drop(cg_front *front, int at)
{
    const cg_solved_design dropped = front->designs[at];
    memmove(&front->designs[at], &front->designs[at + 1], (size_t)(--front->count - at) * sizeof dropped);
    front->designs[front->count] = dropped;
}

static double own_area(const cg_solved_design *design)
{
    return (design[1].cost - design->cost) * (design->resilience - design[-1].resilience);
}

void cg_front_offer(const cg_design_problem *problem, cg_front *front, const cg_solved_design *design)
{
    cg_solved_design *designs = front->designs;
    for (int i = 0; i < front->count; i++)
        if (designs[i].cost <= design->cost && designs[i].resilience >= design->resilience)
            return;
    for (int i = front->count - 1; i >= 0; i--)
        if (designs[i].cost >= design->cost && designs[i].resilience <= design->resilience)
            drop(front, i);
    int at = front->count++;
    cg_rank *ranks = memcpy(designs[at].ranks, design->ranks, (size_t)problem->pipe_count);
    for (; at > 0 && designs[at - 1].cost > design->cost; at--)
        designs[at] = designs[at - 1];
    designs[at] = (cg_solved_design){.ranks = ranks, .cost = design->cost, .resilience = design->resilience};
    if (front->count <= CG_FRONT_DESIGNS)
        return;
    int least = 1;
    for (int i = 2; i < front->count - 1; i++)
        least = own_area(&designs[i]) < own_area(&designs[least]) ? i : least;
    drop(front, least);
}
