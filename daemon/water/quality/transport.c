// Moves water along the links and mixes it at the nodes, by the Lagrangian time-driven method (Rossman and Boulos,
// 1996).
#include "water/quality/state.h"

// Visits a tank, a reservoir or a junction with a source, and returns the quality that it releases.
static double release_from(cg_quality *quality, cg_stop at, cg_parcel inflow, double step_s)
{
    const cg_model *model = quality->model;
    int index = at.visit.node;
    cg_quality_node *node = &quality->nodes[index];
    double outflow_cfs = 0;
    for (int i = 0; i < at.visit.outflow_count; i++)
        outflow_cfs += quality->queues.each[at.outflows[i]].flow_cfs;
    double outflow_ft3 = (outflow_cfs + fmax(0, node->demand_cfs)) * step_s;

    if (cg_quality_is_reservoir(model, index)) {
        quality->mass.outflow += inflow.mass;
    } else if (index >= model->junction_count) {
        cg_mixer *mixer = &quality->mixers[index - model->junction_count];
        node->quality = cg_mixer_exchange(mixer, inflow, outflow_ft3, &quality->mass.outflow);
        if (cg_mixer_ignores(mixer, inflow, outflow_ft3) && outflow_cfs >= CG_STAGNANT_CFS &&
            cg_quality_differs(quality, inflow.mass / inflow.volume_ft3, node->quality))
            cg_quality_note(quality, CG_QUIRK_LEVEL_TANK, index);
    }
    return cg_source_apply(quality, index, outflow_ft3, step_s);
}

void cg_transport_step(cg_quality *quality, double step_s)
{
    const cg_order *order = &quality->order;
    if (order->visit_count == 0)
        return;
    cg_segments *queues = quality->queues.each;
    const int junction_count = quality->model->junction_count;
    const double clock_h = quality->clock_h, tolerance = quality->model->quality.tolerance;
    double drawn_ft3 = 0, consumed_per_s = 0;

    cg_stop at = {.inflows = order->inflows, .outflows = order->outflows};
    for (int v = 0; v < order->visit_count; v++) {
        at.visit = order->visits[v];
        cg_quality_node *node = &quality->nodes[at.visit.node];
        cg_parcel inflow = {0};
        for (int i = 0; i < at.visit.inflow_count; i++) {
            cg_segments *queue = &queues[at.inflows[i]];
            cg_segments_draw(queue, queue->flow_cfs * step_s, clock_h, &inflow);
        }
        drawn_ft3 += inflow.volume_ft3;

        double taken_cfs = node->demand_cfs > 0 ? node->demand_cfs : 0;
        if (at.visit.node < junction_count) {
            // Water from a negative demand has quality 0.
            double volume_ft3 = inflow.volume_ft3 + (taken_cfs - node->demand_cfs) * step_s;
            const double before = node->quality;
            if (volume_ft3 > 0)
                node->quality = inflow.mass / volume_ft3;
            else if (quality->is_reacting)
                node->quality = cg_idle_mean_of_ends(quality, at);
            if (node->is_idle)
                cg_idle_settle(quality, at, before, step_s);
        }
        double released = node->is_plain ? node->quality : release_from(quality, at, inflow, step_s);
        consumed_per_s += taken_cfs * released;

        for (int i = 0; i < at.visit.outflow_count; i++) {
            cg_segments *queue = &queues[at.outflows[i]];
            cg_segment water = {queue->flow_cfs * step_s, released - clock_h};
            if (water.volume_ft3 > 0)
                cg_segments_pour(&quality->queues, queue, water, tolerance);
        }
        at.inflows += at.visit.inflow_count;
        at.outflows += at.visit.outflow_count;
    }
    quality->mass.outflow += consumed_per_s * step_s;
    quality->in_links_ft3 += quality->total_flow_cfs * step_s - drawn_ft3;
}
