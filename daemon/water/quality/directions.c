// Which way the water of each link moves during a hydraulic step.
#include "water/quality/state.h"

#include <float.h>

// EPANET hands flows to its quality solver in single precision. What a failed solve leaves beyond that moves nothing.
static double single_precision(double flow_cfs)
{
    return fabs(flow_cfs) <= FLT_MAX ? (double)(float)flow_cfs : 0;
}

// Whether a pipe's water, read from the wrong end, would put one quality step's outflow out by the tolerance.
static bool ends_differ(const cg_quality *quality, const cg_segments *water)
{
    if (water->count < 2)
        return false;
    double misplaced_mass = 0, volume_ft3 = 0;
    uint32_t near = 0, far = water->count - 1;
    double near_ft3 = cg_segments_at(water, near)->volume_ft3, far_ft3 = cg_segments_at(water, far)->volume_ft3;
    while (near < far) {
        const double piece_ft3 = fmin(near_ft3, far_ft3);
        const double difference = fabs(cg_segments_at(water, near)->quality - cg_segments_at(water, far)->quality);
        misplaced_mass += difference > quality->least_effect ? difference * piece_ft3 : 0;
        volume_ft3 += piece_ft3;
        near_ft3 -= piece_ft3;
        far_ft3 -= piece_ft3;
        if (near_ft3 > 0)
            far_ft3 = cg_segments_at(water, --far)->volume_ft3;
        else
            near_ft3 = cg_segments_at(water, ++near)->volume_ft3;
    }
    const double step_ft3 = water->flow_cfs * quality->model->times.quality_step_s;
    // A pipe that one step flushes gives up the same water in either order.
    return step_ft3 < cg_segments_contents(water, 0).volume_ft3 &&
           misplaced_mass > quality->least_effect * fmin(step_ft3, volume_ft3);
}

// As in EPANET, a flow that rests before it turns, or starts backwards, finds the queue unturned.
static void turn_as_epanet(cg_quality *quality, int k, int8_t direction)
{
    const cg_model *model = quality->model;
    cg_segments *water = &quality->queues.each[k];
    cg_quality_link *link = &quality->links[k];
    if (direction * quality->order.direction[k] < 0)
        cg_segments_reverse(water);
    else if (direction == -link->outlet && ends_differ(quality, water))
        cg_quality_note(quality, CG_QUIRK_WRONG_END, k);
    if (direction < 0 && link->flowed_until_s == CG_NONE && model->links[k].type == CG_PIPE &&
        cg_quality_is_traced(model, model->links[k].to))
        cg_quality_note(quality, CG_QUIRK_TRACE_START, model->links[k].from);
    if (direction != 0)
        link->outlet = direction;
    quality->order.facing[k] = direction < 0 ? -1 : 1;
}

static bool turn_with_flow(cg_quality *quality, int k, double flow_cfs)
{
    if (flow_cfs * quality->links[k].outlet >= 0)
        return false;
    cg_segments_reverse(&quality->queues.each[k]);
    quality->order.facing[k] = quality->links[k].outlet = flow_cfs < 0 ? -1 : 1;
    return true;
}

// A trickle to or from an idle junction is rounding error, and any other is water on its way to a consumer.
static bool correct_trickles(cg_quality *quality, const cg_instant *instant)
{
    const cg_model *model = quality->model;
    bool turned = false;
    for (int k = 0; k < model->link_count; k++) {
        if (quality->order.direction[k] != 0)
            continue;
        double *flow_cfs = &quality->queues.each[k].flow_cfs;
        if (quality->nodes[model->links[k].from].is_idle || quality->nodes[model->links[k].to].is_idle) {
            quality->total_flow_cfs -= *flow_cfs;
            *flow_cfs = 0;
        }
        turned |= *flow_cfs > 0 && turn_with_flow(quality, k, instant->flow_cfs[k]);
    }
    return turned;
}

void cg_directions_set(cg_quality *quality, const cg_instant *instant)
{
    const cg_model *model = quality->model;
    const bool corrected = model->options.corrected;
    bool turned = corrected && quality->order.visit_count == 0;
    double total_flow_cfs = 0;
    quality->trickle_count = 0;
    for (int k = 0; k < model->link_count; k++) {
        double flow_cfs = single_precision(instant->flow_cfs[k]);
        quality->queues.each[k].flow_cfs = fabs(flow_cfs);
        total_flow_cfs += fabs(flow_cfs);
        int8_t direction = (int8_t)((flow_cfs >= CG_STAGNANT_CFS) - (flow_cfs <= -CG_STAGNANT_CFS));
        if (!corrected && direction == 0 && flow_cfs < 0)
            quality->trickles[quality->trickle_count++] = k;
        if (direction == quality->order.direction[k])
            continue;
        if (corrected)
            turn_with_flow(quality, k, direction);
        else
            turn_as_epanet(quality, k, direction);
        quality->links[k].flowed_until_s = instant->time_s;
        quality->links[k].trickled_ft3 = 0;
        quality->order.direction[k] = direction;
        turned = true;
    }
    quality->total_flow_cfs = total_flow_cfs;
    for (int i = 0; i < model->junction_count; i++)
        quality->nodes[i].demand_cfs = single_precision(instant->demand_cfs[i]);
    cg_idle_find(quality, instant, turned || quality->order.visit_count == 0);
    if (corrected)
        turned |= correct_trickles(quality, instant);
    if (turned)
        cg_order_sort(&quality->order, model->node_count);
}

// A trickle matters once it would have crossed its link. Through a pump or a valve that takes no time, so there it
// counts only if consumers draw it: the solver leaves trickles of its own beside every closed link.
void cg_directions_watch_trickles(cg_quality *quality, int step_s)
{
    for (int i = 0; i < quality->trickle_count; i++) {
        const int k = quality->trickles[i];
        const cg_link *link = &quality->model->links[k];
        const cg_quality_node *from = &quality->nodes[link->from], *to = &quality->nodes[link->to];
        const double trickled_ft3 = quality->links[k].trickled_ft3 += quality->queues.each[k].flow_cfs * step_s;
        const bool has_crossed =
            link->type <= CG_PIPE ? trickled_ft3 > cg_pipe_volume_ft3(link) : from->demand_cfs >= CG_IDLE_DEMAND_CFS;
        if (has_crossed && from->has_still_links && cg_quality_differs(quality, from->quality, to->quality))
            cg_quality_note(quality, CG_QUIRK_BACKWARD_TRICKLE, k);
    }
}
