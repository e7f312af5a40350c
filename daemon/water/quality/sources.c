// Where a substance enters the network: sources, the traced node and reservoirs.
#include "water/quality/state.h"

bool cg_source_is_present(const cg_model *model, int node)
{
    return model->quality.mode == CG_QUALITY_CHEMICAL && model->nodes[node].source_type != CG_SOURCE_NONE &&
           model->nodes[node].source_strength != 0;
}

static double pattern_factor(const cg_model *model, int index, int time_s)
{
    if (index == CG_NONE || model->patterns[index].count == 0)
        return 1;
    const cg_pattern *pattern = &model->patterns[index];
    int period = (time_s + model->times.pattern_start_s) / model->times.pattern_step_s;
    return model->factors[pattern->first + period % pattern->count];
}

bool cg_sources_can_be_negative(const cg_model *model)
{
    bool has_pattern = false;
    for (int i = 0; i < model->node_count; i++) {
        if (!cg_source_is_present(model, i))
            continue;
        if (model->nodes[i].source_strength < 0)
            return true;
        has_pattern |= model->nodes[i].source_pattern != CG_NONE;
    }
    for (int i = 0; has_pattern && i < model->factor_count; i++)
        if (model->factors[i] < 0)
            return true;
    return false;
}

void cg_sources_set_time(cg_quality *quality, int time_s)
{
    const cg_model *model = quality->model;
    for (int i = 0; i < model->node_count; i++) {
        const cg_node *node = &model->nodes[i];
        if (!quality->nodes[i].is_plain && cg_source_is_present(model, i))
            quality->nodes[i].strength = node->source_strength * pattern_factor(model, node->source_pattern, time_s);
    }
}

// What a source adds to the quality of its node's outflow.
static double source_increment(const cg_quality *quality, int index, double outflow_cfs)
{
    const cg_model *model = quality->model;
    const cg_quality_node *node = &quality->nodes[index];
    if (!cg_source_is_present(model, index) || outflow_cfs <= CG_STAGNANT_CFS)
        return 0;
    switch (model->nodes[index].source_type) {
    case CG_SOURCE_CONCENTRATION: // at a junction, of the water that a negative demand brings
        return node->strength * (index < model->junction_count ? fmax(0, -node->demand_cfs) / outflow_cfs : 1);
    case CG_SOURCE_MASS: // per minute
        return node->strength / 60 / (outflow_cfs * CG_LITRES_PER_FT3);
    case CG_SOURCE_SETPOINT:
        return fmax(0, node->strength - node->quality);
    default:
        return node->strength;
    }
}

// What leaves a reservoir with a source: a CONCEN source gives its quality, and the other types dose its own water.
static double dosed_reservoir(const cg_quality *quality, int index, double increment)
{
    const cg_node *reservoir = &quality->model->nodes[index];
    if (reservoir->source_type == CG_SOURCE_SETPOINT)
        return fmax(quality->nodes[index].strength, reservoir->initial_quality);
    return increment + (reservoir->source_type == CG_SOURCE_CONCENTRATION ? 0 : reservoir->initial_quality);
}

static void count_dose(cg_quality *quality, double mass)
{
    quality->mass.inflow += mass;
    if (quality->is_reporting)
        quality->mass.source += mass;
}

static double release_from_reservoir(cg_quality *quality, int index, double outflow_ft3, double step_s)
{
    const cg_model *model = quality->model;
    const cg_source_type type = model->nodes[index].source_type;
    cg_quality_node *node = &quality->nodes[index];
    const bool is_dosed = cg_source_is_present(model, index) && outflow_ft3 / step_s > CG_STAGNANT_CFS;
    const double increment = source_increment(quality, index, outflow_ft3 / step_s);
    const double right = is_dosed ? dosed_reservoir(quality, index, increment) : node->quality;
    if (is_dosed && model->options.corrected) {
        const double own = type == CG_SOURCE_CONCENTRATION ? 0 : model->nodes[index].initial_quality;
        quality->mass.inflow += own * outflow_ft3;
        count_dose(quality, (right - own) * outflow_ft3);
        return node->quality = right;
    }
    // As in EPANET, an increment replaces a reservoir's quality, which then outlasts the source.
    count_dose(quality, increment * outflow_ft3);
    if (increment != 0)
        node->quality = increment;
    else
        quality->mass.inflow += node->quality * outflow_ft3;
    if (cg_quality_differs(quality, node->quality, right)) {
        const bool falls_short = type == CG_SOURCE_SETPOINT && node->quality < right;
        cg_quality_note(quality, falls_short ? CG_QUIRK_RESERVOIR_SETPOINT : CG_QUIRK_RESERVOIR_SOURCE, index);
    }
    return node->quality;
}

double cg_source_apply(cg_quality *quality, int index, double outflow_ft3, double step_s)
{
    const cg_model *model = quality->model;
    cg_quality_node *node = &quality->nodes[index];
    if (cg_quality_is_reservoir(model, index))
        return release_from_reservoir(quality, index, outflow_ft3, step_s);
    double increment = source_increment(quality, index, outflow_ft3 / step_s);
    count_dose(quality, increment * outflow_ft3);
    if (cg_quality_is_traced(model, index)) {
        quality->mass.inflow += (CG_TRACE_PERCENT - node->quality) * outflow_ft3;
        node->quality = CG_TRACE_PERCENT;
    } else if (index < model->junction_count) {
        node->quality += increment;
    } else {
        return node->quality + increment; // a tank's source doses its outflow, not its contents
    }
    return node->quality;
}
