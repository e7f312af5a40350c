// The operations that fill the network, and those of one quality step: a visit to each node, upstream first.
#include "water/ensemble/sketch.h"
#include "water/quality/prelude.h"

#include <math.h>

typedef struct stop {
    cg_visit visit;
    cg_node_flow flow;
} stop;

static int make_constant(cg_sketch *sketch, double quality, int role, int node)
{
    cg_sketch_add(sketch, CG_MADE_ONE, quality);
    return cg_sketch_close(sketch, 1, role, node);
}

// As in EPANET, a pipe starts at the quality of its end node whichever way it flows, and a tank at its own, also in a
// trace.
void cg_sketch_fill(cg_sketch *sketch)
{
    const cg_model *model = sketch->model;
    const bool is_trace = model->quality.mode == CG_QUALITY_TRACE, starts_clean = is_trace && model->options.corrected;
    cg_sketch_close(sketch, 1, CG_ROLE_ONE, CG_NONE);
    const int clean = make_constant(sketch, 0, CG_ROLE_MIX, CG_NONE);
    for (int i = 0; i < model->link_count + model->tank_count; i++)
        sketch->vessels[i] = (cg_vessel){.history = sketch->is_age ? 0 : 1, .flowed_until_s = CG_NONE};
    for (int i = 0; i < model->node_count; i++) {
        int made_by = make_constant(sketch, model->nodes[i].initial_quality, CG_ROLE_INITIAL, i);
        if (i >= model->junction_count && model->tanks[i - model->junction_count].area_ft2 != 0)
            cg_sketch_fill_tank(sketch, i - model->junction_count, starts_clean ? clean : made_by);
        if (is_trace)
            made_by =
                cg_sketch_is_traced(model, i) ? make_constant(sketch, CG_TRACE_PERCENT, CG_ROLE_MIX, CG_NONE) : clean;
        sketch->nodes[i] = (cg_sketch_node){.made_by = made_by, .initial = made_by};
    }
    for (int k = 0; k < model->link_count; k++) {
        const cg_link *pipe = &model->links[k];
        if (cg_sketch_holds_water(model, k))
            cg_vessel_pour(sketch, &sketch->vessels[k], starts_clean ? clean : sketch->nodes[pipe->to].made_by,
                           0.785398 * pipe->length_ft * (pipe->diameter_ft * pipe->diameter_ft));
    }
}

static int link_of(const stop *at, int i)
{
    return i < at->visit.inflow_count ? at->visit.inflows[i] : at->visit.outflows[i - at->visit.inflow_count];
}

// A junction that no water reaches goes on reacting as the mean of the ends of its links. A corrected run takes only
// the pipes that flowed last.
static double add_ends(cg_sketch *sketch, const stop *at)
{
    const bool is_idle = sketch->nodes[at->visit.node].is_idle;
    const int link_count = at->visit.inflow_count + at->visit.outflow_count;
    int latest_s = CG_NONE, count = 0;
    for (int i = 0; is_idle && i < link_count; i++)
        if (sketch->vessels[link_of(at, i)].flowed_until_s > latest_s)
            latest_s = sketch->vessels[link_of(at, i)].flowed_until_s;
    for (int i = 0; i < link_count; i++) {
        const int k = link_of(at, i);
        const cg_vessel *link = &sketch->vessels[k];
        if (link->count == 0 ||
            (is_idle && (link->flowed_until_s != latest_s || !cg_sketch_holds_water(sketch->model, k))))
            continue;
        cg_sketch_add_water(sketch, link, cg_vessel_at(link, i < at->visit.inflow_count ? 0 : link->count - 1), 1);
        count++;
    }
    return count;
}

// Leaves the terms of a junction's quality, and returns their total. Water from a negative demand has quality 0.
static double mix_junction(cg_sketch *sketch, const stop *at, double inflow_ft3, double step_s)
{
    const cg_sketch_node *node = &sketch->nodes[at->visit.node];
    const double volume_ft3 = inflow_ft3 + (at->flow.demand_cfs < 0 ? -at->flow.demand_cfs * step_s : 0);
    if (volume_ft3 > 0 && !node->is_idle)
        return volume_ft3;
    const double end_count = sketch->is_reacting ? add_ends(sketch, at) : 0;
    if (end_count > 0 || (sketch->is_reacting && !node->is_idle))
        return fmax(end_count, 1);
    cg_sketch_add(sketch, node->made_by, 1);
    cg_sketch_add(sketch, CG_MADE_ONE, sketch->is_age ? step_s / CG_SECONDS_PER_HOUR : 0);
    return 1;
}

// Returns the operation that makes the quality which the node releases.
static int visit(cg_sketch *sketch, const stop *at, double step_s)
{
    const cg_model *model = sketch->model;
    const int index = at->visit.node, tank = index - model->junction_count;
    cg_sketch_node *node = &sketch->nodes[index];
    double total = 0;
    for (int i = 0; i < at->visit.inflow_count; i++) {
        cg_vessel *link = &sketch->vessels[at->visit.inflows[i]];
        total += cg_vessel_draw(sketch, link, link->flow_cfs * step_s);
    }
    int role = tank < 0 ? CG_ROLE_JUNCTION : CG_ROLE_TANK;
    if (tank < 0) {
        total = mix_junction(sketch, at, total, step_s);
    } else if (model->tanks[tank].area_ft2 != 0) {
        total = cg_sketch_mix_tank(sketch, tank, total, at->flow.outflow_cfs * step_s);
    } else {
        const bool is_renewed = model->options.corrected && at->flow.outflow_cfs > CG_STAGNANT_CFS;
        role = model->options.corrected ? CG_ROLE_SOUND_RESERVOIR : CG_ROLE_RESERVOIR;
        sketch->plan->term_count = sketch->open_term; // what flows into a reservoir is lost
        cg_sketch_add(sketch, is_renewed ? node->initial : node->made_by, total = 1);
    }
    if (cg_sketch_is_traced(model, index)) {
        sketch->plan->term_count = sketch->open_term;
        cg_sketch_add(sketch, node->initial, total = 1);
    }
    node->made_by = cg_sketch_close(sketch, total, role, index);
    if (role != CG_ROLE_TANK || at->flow.outflow_cfs == 0)
        return node->made_by;
    cg_sketch_add(sketch, node->made_by, 1); // a tank's source doses its outflow, not its contents
    return cg_sketch_close(sketch, 1, CG_ROLE_TANK_OUTLET, index);
}

// Every link's water lies somewhere else in memory, so that of visits to come is asked for early.
static void fetch_ahead(const cg_sketch *sketch, int position)
{
    enum { AHEAD = 8 };
    if (position + AHEAD >= sketch->order.visit_count)
        return;
    const cg_visit later = cg_order_visit(&sketch->order, position + AHEAD);
    for (int i = 0; i < later.inflow_count; i++) {
        const cg_vessel *link = &sketch->vessels[later.inflows[i]];
        __builtin_prefetch(link->room > 0 ? cg_vessel_at(link, 0) : NULL);
    }
    for (int i = 0; i < later.outflow_count; i++) {
        const cg_vessel *link = &sketch->vessels[later.outflows[i]];
        __builtin_prefetch(link->room > 0 ? cg_vessel_at(link, link->count) : NULL);
    }
}

void cg_sketch_visit_nodes(cg_sketch *sketch, double step_s)
{
    const cg_order *order = &sketch->order;
    const cg_node_flow *flows = sketch->plan->flows + sketch->plan->flow_count - sketch->model->node_count;
    for (int v = 0; v < order->visit_count && sketch->failure.status == CG_OK; v++) {
        stop at = {.visit = cg_order_visit(order, v)};
        at.flow = flows[at.visit.node];
        fetch_ahead(sketch, v);
        const int released = visit(sketch, &at, step_s);
        for (int i = 0; i < at.visit.outflow_count; i++) {
            cg_vessel *link = &sketch->vessels[at.visit.outflows[i]];
            if (link->flow_cfs > 0)
                cg_vessel_pour(sketch, link, released, link->flow_cfs * step_s);
        }
    }
}
