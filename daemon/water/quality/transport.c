// Moves water along the links and mixes it at the nodes, by the Lagrangian time-driven method (Rossman and Boulos,
// 1996).
#include "water/quality/state.h"

#include <float.h>

// EPANET hands flows to its quality solver in single precision. What a failed solve leaves beyond that moves nothing.
static double single_precision(double flow_cfs)
{
    return fabs(flow_cfs) <= FLT_MAX ? (double)(float)flow_cfs : 0;
}

void cg_transport_set_flows(cg_quality *quality, const cg_instant *instant)
{
    const cg_model *model = quality->model;
    bool turned = false;
    double total_flow_cfs = 0;
    for (int k = 0; k < model->link_count; k++) {
        cg_queue *queue = &quality->queues.each[k];
        double flow_cfs = single_precision(instant->flow_cfs[k]);
        queue->flow_cfs = fabs(flow_cfs);
        total_flow_cfs += queue->flow_cfs;
        int8_t direction = (int8_t)((flow_cfs >= CG_STAGNANT_CFS) - (flow_cfs <= -CG_STAGNANT_CFS));
        if (direction == quality->order.direction[k])
            continue;
        // As in EPANET, a flow that rests before it turns, or starts backwards, finds the queue unturned.
        if (direction * quality->order.direction[k] < 0)
            cg_queue_reverse(queue);
        quality->order.direction[k] = direction;
        turned = true;
    }
    quality->total_flow_cfs = total_flow_cfs;
    if (turned)
        cg_order_sort(&quality->order, model->node_count);
    for (int i = 0; i < model->junction_count; i++)
        quality->nodes[i].demand_cfs = single_precision(instant->demand_cfs[i]);
}

// One visit, with its place in the order's lists of links.
typedef struct stop {
    cg_visit visit;
    const int *inflows, *outflows;
} stop;

// A junction that no water reaches takes the mean of the segments that touch it, so that it goes on reacting.
static double stagnant_quality(const cg_quality *quality, stop at)
{
    double sum = 0;
    int count = 0;
    for (int i = 0; i < at.visit.inflow_count + at.visit.outflow_count; i++) {
        bool is_inflow = i < at.visit.inflow_count;
        const cg_queue *queue =
            &quality->queues.each[is_inflow ? at.inflows[i] : at.outflows[i - at.visit.inflow_count]];
        if (queue->count == 0)
            continue;
        sum += (is_inflow ? cg_queue_outlet(queue) : cg_queue_inlet(queue))->quality + quality->clock_h;
        count++;
    }
    return count > 0 ? sum / count : 0;
}

// Visits a tank, a reservoir or a junction with a source, and returns the quality that it releases.
static double release_from(cg_quality *quality, stop at, cg_parcel inflow, double step_s)
{
    const cg_model *model = quality->model;
    int index = at.visit.node;
    cg_quality_node *node = &quality->nodes[index];
    double outflow_cfs = 0;
    for (int i = 0; i < at.visit.outflow_count; i++)
        outflow_cfs += quality->queues.each[at.outflows[i]].flow_cfs;
    double outflow_ft3 = (outflow_cfs + fmax(0, node->demand_cfs)) * step_s;

    if (cg_quality_is_reservoir(model, index))
        quality->mass.outflow += inflow.mass;
    else if (index >= model->junction_count)
        node->quality = cg_mixer_exchange(&quality->mixers[index - model->junction_count], inflow, outflow_ft3,
                                          &quality->mass.outflow);
    return cg_source_apply(quality, index, outflow_ft3, step_s);
}

void cg_transport_step(cg_quality *quality, double step_s)
{
    const cg_order *order = &quality->order;
    if (order->visit_count == 0)
        return;
    cg_queue *queues = quality->queues.each;
    const int junction_count = quality->model->junction_count;
    const double clock_h = quality->clock_h, tolerance = quality->model->quality.tolerance;
    double drawn_ft3 = 0, consumed_per_s = 0;

    stop at = {.inflows = order->inflows, .outflows = order->outflows};
    for (int v = 0; v < order->visit_count; v++) {
        at.visit = order->visits[v];
        cg_quality_node *node = &quality->nodes[at.visit.node];
        cg_parcel inflow = {0};
        for (int i = 0; i < at.visit.inflow_count; i++) {
            cg_queue *queue = &queues[at.inflows[i]];
            cg_queue_draw(queue, queue->flow_cfs * step_s, clock_h, &inflow);
        }
        drawn_ft3 += inflow.volume_ft3;

        double taken_cfs = node->demand_cfs > 0 ? node->demand_cfs : 0;
        if (at.visit.node < junction_count) {
            // Water from a negative demand has quality 0.
            double volume_ft3 = inflow.volume_ft3 + (taken_cfs - node->demand_cfs) * step_s;
            if (volume_ft3 > 0)
                node->quality = inflow.mass / volume_ft3;
            else if (quality->is_reacting)
                node->quality = stagnant_quality(quality, at);
        }
        double released = node->is_plain ? node->quality : release_from(quality, at, inflow, step_s);
        consumed_per_s += taken_cfs * released;

        for (int i = 0; i < at.visit.outflow_count; i++) {
            cg_queue *queue = &queues[at.outflows[i]];
            cg_segment water = {queue->flow_cfs * step_s, released - clock_h};
            if (water.volume_ft3 > 0)
                cg_queue_pour(&quality->queues, queue, water, tolerance);
        }
        at.inflows += at.visit.inflow_count;
        at.outflows += at.visit.outflow_count;
    }
    quality->mass.outflow += consumed_per_s * step_s;
    quality->in_links_ft3 += quality->total_flow_cfs * step_s - drawn_ft3;
}
