// Junctions where nothing flows. EPANET gives such a junction the quality of whatever trickle the solver leaves in its
// links, or else the mean of all its pipes' ends. Its own water is that of the pipes which flowed last.
#include "water/quality/state.h"

typedef struct own_water {
    double least, most, sum;
    int count;
} own_water;

static int link_at(cg_stop at, int i)
{
    return i < at.visit.inflow_count ? at.inflows[i] : at.outflows[i - at.visit.inflow_count];
}

double cg_idle_mean_of_ends(const cg_quality *quality, cg_stop at)
{
    double sum = 0;
    int count = 0;
    for (int i = 0; i < at.visit.inflow_count + at.visit.outflow_count; i++) {
        const cg_queue *queue = &quality->queues.each[link_at(at, i)];
        if (queue->count == 0)
            continue;
        sum += (i < at.visit.inflow_count ? cg_queue_outlet(queue) : cg_queue_inlet(queue))->quality + quality->clock_h;
        count++;
    }
    return count > 0 ? sum / count : 0;
}

// The water of a pipe next to a node, beyond what a trickle has just put there.
static double quality_beside(const cg_quality *quality, int k, int node, double step_s)
{
    const cg_queue *water = &quality->queues.each[k];
    const bool is_at_outlet = (quality->model->links[k].to == node) == (quality->links[k].outlet > 0);
    double skipped_ft3 = 0;
    for (uint32_t depth = 0;; depth++) {
        const cg_segment *segment = cg_queue_at(water, is_at_outlet ? depth : water->count - 1 - depth);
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
    own_water own = {INFINITY, -INFINITY, 0, 0};
    for (int i = 0; i < link_count; i++) {
        const int k = link_at(at, i);
        if (quality->links[k].flowed_until_s != latest_s || !cg_holds_water(quality->model, k) ||
            quality->queues.each[k].count == 0)
            continue;
        const double beside = quality_beside(quality, k, at.visit.node, step_s);
        own = (own_water){fmin(own.least, beside), fmax(own.most, beside), own.sum + beside, own.count + 1};
    }
    return own;
}

void cg_idle_settle(cg_quality *quality, cg_stop at, double before, double step_s)
{
    const cg_model *model = quality->model;
    double *value = &quality->nodes[at.visit.node].quality;
    const double kept = before + (model->quality.mode == CG_QUALITY_AGE ? step_s / CG_SECONDS_PER_HOUR : 0);
    if (model->options.corrected ? !quality->is_reacting && *value == kept : !cg_quality_differs(quality, *value, kept))
        return;
    const own_water own = find_own_water(quality, at, step_s);
    if (model->options.corrected)
        *value = own.count > 0 ? own.sum / own.count : kept;
    else if (!cg_quality_is_traced(model, at.visit.node) &&
             (own.count == 0 || cg_quality_differs(quality, *value, fmin(fmax(*value, own.least), own.most))))
        cg_quality_note(quality, CG_QUIRK_IDLE_JUNCTION, at.visit.node);
}

void cg_idle_watch_unvisited(cg_quality *quality)
{
    const cg_model *model = quality->model;
    for (int i = 0; i < quality->queues.count; i++) {
        const bool is_link = i < model->link_count;
        const int node = is_link ? model->links[i].to : model->junction_count + i - model->link_count;
        const cg_queue *water = &quality->queues.each[i];
        if (water->count == 0 || (is_link && node >= model->junction_count))
            continue;
        const double stored = cg_queue_outlet(water)->quality + (is_link ? quality->clock_h : 0);
        if (cg_quality_differs(quality, stored, quality->nodes[node].quality))
            cg_quality_note(quality, CG_QUIRK_NO_FLOW_YET, node);
    }
}
