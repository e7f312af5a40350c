// Junctions where nothing flows. EPANET gives such a junction the quality of whatever trickle the solver leaves in its
// links, or else the mean of all its pipes' ends. Its own water is that of the pipes which flowed last.
#include "water/quality/state.h"

typedef struct own_water {
    double least, most; // infinite where no pipe holds any
} own_water;

static void find_still_nodes(cg_quality *quality)
{
    const cg_model *model = quality->model;
    for (int i = 0; i < model->node_count; i++)
        quality->nodes[i].has_still_links = true;
    for (int k = 0; k < model->link_count; k++) {
        if (quality->order.direction[k] == 0)
            continue;
        quality->nodes[model->links[k].from].has_still_links = false;
        quality->nodes[model->links[k].to].has_still_links = false;
    }
}

// A junction that passes a trickle on to a consumer is not idle. Each consumer's largest inflow is followed upstream.
static void wake_suppliers(cg_quality *quality, const cg_instant *instant)
{
    const cg_model *model = quality->model;
    cg_quality_node *nodes = quality->nodes;
    for (int i = 0; i < model->node_count; i++)
        nodes[i].feeder = CG_NONE;
    for (int k = 0; k < model->link_count; k++) {
        int *feeder = &nodes[instant->flow_cfs[k] > 0 ? model->links[k].to : model->links[k].from].feeder;
        if (quality->queues.each[k].flow_cfs > (*feeder == CG_NONE ? 0 : quality->queues.each[*feeder].flow_cfs))
            *feeder = k;
    }
    for (int i = 0; i < model->junction_count; i++) {
        if (!nodes[i].has_still_links || nodes[i].demand_cfs < CG_IDLE_DEMAND_CFS)
            continue;
        for (int node = i; nodes[node].feeder != CG_NONE;) {
            const cg_link *link = &model->links[nodes[node].feeder];
            node = link->from == node ? link->to : link->from;
            if (!nodes[node].is_idle)
                break;
            nodes[node].is_idle = false;
        }
    }
}

void cg_idle_find(cg_quality *quality, const cg_instant *instant, bool has_new_directions)
{
    if (has_new_directions)
        find_still_nodes(quality);
    bool has_trickling_demand = false;
    for (cg_quality_node *node = quality->nodes; node < quality->nodes + quality->model->junction_count; node++) {
        if (!node->is_idle)
            node->own_share = NAN;
        node->is_idle = node->has_still_links && fabs(node->demand_cfs) < CG_IDLE_DEMAND_CFS;
        has_trickling_demand |= node->has_still_links && !node->is_idle;
    }
    if (has_trickling_demand)
        wake_suppliers(quality, instant);
}

static int link_at(cg_stop at, int i)
{
    return i < at.visit.inflow_count ? at.inflows[i] : at.outflows[i - at.visit.inflow_count];
}

double cg_idle_mean_of_ends(const cg_quality *quality, cg_stop at)
{
    double sum = 0;
    int count = 0;
    for (int i = 0; i < at.visit.inflow_count + at.visit.outflow_count; i++) {
        const cg_segments *queue = &quality->queues.each[link_at(at, i)];
        if (queue->count == 0)
            continue;
        sum += (i < at.visit.inflow_count ? cg_segments_outlet(queue) : cg_segments_inlet(queue))->quality +
               quality->clock_h;
        count++;
    }
    return count > 0 ? sum / count : 0;
}

// The water of a pipe next to a node, beyond what a trickle has just put there.
static double quality_beside(const cg_quality *quality, int k, int node, double step_s)
{
    const cg_segments *water = &quality->queues.each[k];
    const bool is_at_outlet = (quality->model->links[k].to == node) == (quality->links[k].outlet > 0);
    double skipped_ft3 = 0;
    for (uint32_t depth = 0;; depth++) {
        const cg_segment *segment = cg_segments_at(water, is_at_outlet ? depth : water->count - 1 - depth);
        skipped_ft3 += segment->volume_ft3;
        if (depth + 1 == water->count || skipped_ft3 > water->flow_cfs * step_s)
            return segment->quality + quality->clock_h;
    }
}

static own_water find_own_water(const cg_quality *quality, cg_stop at, double step_s)
{
    const int link_count = at.visit.inflow_count + at.visit.outflow_count;
    int latest_s = CG_NONE;
    for (int i = 0; i < link_count; i++)
        if (quality->links[link_at(at, i)].flowed_until_s > latest_s)
            latest_s = quality->links[link_at(at, i)].flowed_until_s;
    own_water own = {INFINITY, -INFINITY};
    for (int i = 0; i < link_count; i++) {
        const int k = link_at(at, i);
        if (quality->links[k].flowed_until_s != latest_s || !cg_holds_water(quality->model, k) ||
            quality->queues.each[k].count == 0)
            continue;
        const double beside = quality_beside(quality, k, at.visit.node, step_s);
        own = (own_water){fmin(own.least, beside), fmax(own.most, beside)};
    }
    return own;
}

void cg_idle_settle(cg_quality *quality, cg_stop at, double before, double step_s)
{
    const cg_model *model = quality->model;
    cg_quality_node *node = &quality->nodes[at.visit.node];
    const double aged_h = model->quality.mode == CG_QUALITY_AGE ? step_s / CG_SECONDS_PER_HOUR : 0;
    const double kept = before + aged_h;
    const bool corrected = model->options.corrected;
    if (!corrected && (!cg_quality_differs(quality, node->quality, kept) || cg_quality_is_traced(model, at.visit.node)))
        return;
    own_water own = {kept, kept};
    if (quality->is_reacting)
        own = find_own_water(quality, at, step_s);
    if (own.least > own.most)
        own = (own_water){kept, kept};
    const double right = fmin(fmax(kept, own.least), own.most), span = own.most - own.least;
    if (corrected) {
        // It keeps its place between the waters beside it, and so reacts as they do.
        if (isnan(node->own_share))
            node->own_share = span > 0 ? (right - own.least) / span : 0.5;
        node->quality = own.least + node->own_share * span;
    } else if (fabs(node->quality - right) > quality->least_effect + aged_h) { // neighbours differ by a step's age
        cg_quality_note(quality, CG_QUIRK_IDLE_JUNCTION, at.visit.node);
    }
}

void cg_idle_watch_unvisited(cg_quality *quality)
{
    const cg_model *model = quality->model;
    for (int i = 0; i < quality->queues.count; i++) {
        const bool is_link = i < model->link_count;
        const int node = is_link ? model->links[i].to : model->junction_count + i - model->link_count;
        const cg_segments *water = &quality->queues.each[i];
        if (water->count == 0 || (is_link && node >= model->junction_count))
            continue;
        const double stored = cg_segments_outlet(water)->quality + (is_link ? quality->clock_h : 0);
        if (cg_quality_differs(quality, stored, quality->nodes[node].quality))
            cg_quality_note(quality, CG_QUIRK_NO_FLOW_YET, node);
    }
}
