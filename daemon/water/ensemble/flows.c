// What one hydraulic step means for the water: which way it moves, in what order, and how fast it reacts.
#include "water/ensemble/sketch.h"
#include "water/quality/prelude.h"

#include <float.h>
#include <math.h>

// EPANET hands flows to its quality solver in single precision.
static double as_handed_over(double flow_cfs)
{
    return fabs(flow_cfs) <= FLT_MAX ? (double)(float)flow_cfs : 0;
}

// In a corrected run a queue always faces its flow.
static bool face(cg_sketch *sketch, int link, double flow_cfs)
{
    if (flow_cfs * sketch->order.facing[link] >= 0)
        return false;
    cg_vessel_reverse(&sketch->vessels[link]);
    sketch->order.facing[link] = flow_cfs < 0 ? -1 : 1;
    return true;
}

static bool set_directions(cg_sketch *sketch, const cg_instant *instant)
{
    cg_order *order = &sketch->order;
    bool has_turned = false;
    for (int k = 0; k < sketch->model->link_count; k++) {
        const double flow_cfs = as_handed_over(instant->flow_cfs[k]);
        const int8_t direction = (int8_t)((flow_cfs >= CG_STAGNANT_CFS) - (flow_cfs <= -CG_STAGNANT_CFS));
        sketch->vessels[k].flow_cfs = fabs(flow_cfs);
        if (direction == order->direction[k])
            continue;
        if (sketch->model->options.corrected) {
            face(sketch, k, direction);
        } else {
            if (direction * order->direction[k] < 0) // as in EPANET, not if the flow rested in between
                cg_vessel_reverse(&sketch->vessels[k]);
            order->facing[k] = direction < 0 ? -1 : 1;
        }
        sketch->vessels[k].flowed_until_s = instant->time_s;
        order->direction[k] = direction;
        has_turned = true;
    }
    return has_turned;
}

// A junction that passes a trickle on to a consumer is not idle, so each one's largest inflow is followed upstream.
static void find_idle(cg_sketch *sketch, const cg_instant *instant, const cg_node_flow *flows)
{
    const cg_model *model = sketch->model;
    cg_sketch_node *nodes = sketch->nodes;
    for (int i = 0; i < model->node_count; i++) {
        nodes[i].is_idle = i < model->junction_count && fabs(flows[i].demand_cfs) < CG_IDLE_DEMAND_CFS;
        nodes[i].feeder = CG_NONE;
    }
    for (int k = 0; k < model->link_count; k++) {
        cg_sketch_node *from = &nodes[model->links[k].from], *to = &nodes[model->links[k].to];
        cg_sketch_node *fed = instant->flow_cfs[k] > 0 ? to : from;
        if (sketch->order.direction[k] != 0)
            from->is_idle = to->is_idle = false;
        if (sketch->vessels[k].flow_cfs > (fed->feeder == CG_NONE ? 0 : sketch->vessels[fed->feeder].flow_cfs))
            fed->feeder = k;
    }
    for (int i = 0; i < model->junction_count; i++) {
        for (int node = i; flows[i].demand_cfs >= CG_IDLE_DEMAND_CFS && nodes[node].feeder != CG_NONE;) {
            node = model->links[nodes[node].feeder].from + model->links[nodes[node].feeder].to - node;
            if (!nodes[node].is_idle)
                break;
            nodes[node].is_idle = false;
        }
    }
}

// A trickle to or from an idle junction is rounding error, and any other is water on its way to a consumer.
static bool settle_trickles(cg_sketch *sketch, const cg_instant *instant)
{
    bool has_turned = false;
    for (int k = 0; k < sketch->model->link_count; k++) {
        const cg_link *link = &sketch->model->links[k];
        if (sketch->nodes[link->from].is_idle || sketch->nodes[link->to].is_idle)
            sketch->vessels[k].flow_cfs = 0;
        else if (sketch->vessels[k].flow_cfs > 0)
            has_turned |= face(sketch, k, instant->flow_cfs[k]);
    }
    return has_turned;
}

static double pipe_rate_per_s(const cg_sketch *sketch, int k)
{
    const cg_link *pipe = &sketch->model->links[k];
    if (sketch->is_age)
        return 1 / CG_SECONDS_PER_HOUR;
    const double bulk_per_s = pipe->bulk_per_day / CG_SECONDS_PER_DAY;
    if (pipe->wall_per_day == 0)
        return bulk_per_s;
    const cg_wall wall = cg_wall_of(sketch->wall_model, pipe->length_ft, pipe->diameter_ft, pipe->wall_per_day);
    return bulk_per_s + cg_wall_per_s(sketch->wall_model, wall, sketch->vessels[k].flow_cfs);
}

void cg_sketch_take_flows(cg_sketch *sketch, const cg_instant *instant)
{
    const cg_model *model = sketch->model;
    cg_ensemble_plan *plan = sketch->plan;
    if (!cg_sketch_grow(sketch, (void *)&plan->flows, &sketch->flow_room,
                        (size_t)plan->flow_count + (size_t)model->node_count, sizeof(cg_node_flow)))
        return;
    cg_node_flow *flows = plan->flows + plan->flow_count;
    plan->flow_count += model->node_count;
    for (int i = 0; i < model->node_count; i++) {
        const double demand_cfs = i < model->junction_count ? as_handed_over(instant->demand_cfs[i]) : 0;
        flows[i] = (cg_node_flow){demand_cfs, fmax(0, demand_cfs)};
    }
    bool has_turned = set_directions(sketch, instant);
    if (model->options.corrected) {
        find_idle(sketch, instant, flows);
        has_turned |= settle_trickles(sketch, instant) || sketch->order.visit_count == 0;
    }
    if (has_turned)
        cg_order_sort(&sketch->order);
    for (int k = 0; k < model->link_count; k++) {
        const cg_link *link = &model->links[k];
        flows[sketch->order.facing[k] > 0 ? link->from : link->to].outflow_cfs += sketch->vessels[k].flow_cfs;
        if (sketch->is_reacting && cg_sketch_holds_water(model, k))
            sketch->vessels[k].rate_per_s = pipe_rate_per_s(sketch, k);
    }
    for (int t = 0; t < model->tank_count; t++)
        sketch->nodes[model->junction_count + t].is_full = instant->volume_ft3[t] >= model->tanks[t].max_volume_ft3;
}
