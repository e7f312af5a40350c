// The operations behind the summary of an event: the extremes among consumers, and the mass that they draw.
#include "water/ensemble/sketch.h"
#include "water/quality/prelude.h"

enum { GROUP = 32 }; // terms in one operation, which a GPU takes one after another

static const cg_node_flow *latest_flows(const cg_sketch *sketch)
{
    return sketch->plan->flows + sketch->plan->flow_count - sketch->model->node_count;
}

int cg_extreme_row_count(const cg_model *model)
{
    return (model->junction_count + GROUP - 1) / GROUP * 2 * CG_EXTREME_ROWS;
}

// Each group of junctions keeps its own extremes, and stands for its first so that its operations stay in order. A
// term's weight is its node's number, from 1.
void cg_sketch_add_extremes(cg_sketch *sketch)
{
    const int count = sketch->model->junction_count;
    for (int first = 0; first < count && sketch->failure.status == CG_OK; first += GROUP) {
        for (int j = first; j < first + GROUP && j < count; j++)
            if (latest_flows(sketch)[j].demand_cfs > 0)
                cg_sketch_add(sketch, sketch->nodes[j].made_by, j + 1);
        cg_sketch_close_result(sketch, 1, CG_ROLE_EXTREMES, first,
                               sketch->plan->first_extreme + first / GROUP * 2 * CG_EXTREME_ROWS);
    }
}

// A tree of sums: each partial sum joins the queue of terms, until one operation holds all that is left.
void cg_sketch_add_mass(cg_sketch *sketch, double step_s)
{
    cg_ensemble_plan *plan = sketch->plan;
    int first = plan->operation_count;
    for (int j = 0; j < sketch->model->junction_count; j++) {
        const double demand_cfs = latest_flows(sketch)[j].demand_cfs;
        cg_sketch_add(sketch, sketch->nodes[j].made_by, demand_cfs > 0 ? demand_cfs * step_s * CG_LITRES_PER_FT3 : 0);
        if (plan->term_count - sketch->open_term == GROUP)
            cg_sketch_close(sketch, 1, CG_ROLE_MIX, CG_NONE);
    }
    for (; first < plan->operation_count && sketch->failure.status == CG_OK; first++) {
        cg_sketch_add(sketch, first, 1);
        if (plan->term_count - sketch->open_term == GROUP)
            cg_sketch_close(sketch, 1, CG_ROLE_MIX, CG_NONE);
    }
    cg_sketch_close_result(sketch, 1, CG_ROLE_PICK, CG_NONE, plan->first_mass + plan->reading_count);
    plan->result_count = plan->first_mass + plan->reading_count + 1;
}
