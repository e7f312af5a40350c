#include "water/report/fields.h"

#include <math.h>

const cg_field_kind cg_fields[CG_FIELD_COUNT] = {
    [CG_FIELD_HEAD] = {"head", CG_NODES, .is_default = true},
    [CG_FIELD_PRESSURE] = {"pressure", CG_NODES, .is_default = true},
    [CG_FIELD_DEMAND] = {"demand", CG_NODES, .is_default = true},
    [CG_FIELD_NODE_QUALITY] = {"quality", CG_NODES, .needs_quality = true, .is_default = true},
    [CG_FIELD_FLOW] = {"flow", CG_LINKS, .is_default = true},
    [CG_FIELD_STATUS] = {"status", CG_LINKS, .is_code = true, .is_default = true},
    [CG_FIELD_VELOCITY] = {"velocity", CG_LINKS},
    [CG_FIELD_HEADLOSS] = {"headloss", CG_LINKS},
    [CG_FIELD_SETTING] = {"setting", CG_LINKS},
    [CG_FIELD_LINK_QUALITY] = {"quality", CG_LINKS, .needs_quality = true},
    [CG_FIELD_REACTION_RATE] = {"reaction_rate", CG_LINKS, .needs_quality = true},
    [CG_FIELD_FRICTION_FACTOR] = {"friction_factor", CG_LINKS},
    [CG_FIELD_STATE] = {"state", CG_LINKS, .is_code = true},
};

const char *const cg_status_names[CG_STATUS_COUNT] = {"closed", "open", "active"};

uint8_t cg_state_status(int state)
{
    if (state <= CG_CLOSED)
        return CG_STATUS_CLOSED;
    return state == CG_ACTIVE ? CG_STATUS_ACTIVE : CG_STATUS_OPEN;
}

double cg_setting_reported(const cg_model *model, int link, double setting)
{
    const cg_link *l = &model->links[link];
    if (l->type <= CG_PIPE)
        return l->roughness * model->units.roughness_per_internal;
    return setting == CG_NO_SETTING ? 0 : setting * cg_model_setting_scale(model, l->type);
}

static double current_setting(const cg_model *model, const cg_instant *instant, int link)
{
    int low = 0;
    int high = instant->switch_count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (instant->switches[middle].link < link)
            low = middle + 1;
        else
            high = middle;
    }
    bool can_change = low < instant->switch_count && instant->switches[low].link == link;
    return can_change ? instant->switches[low].setting : model->links[link].setting;
}

static double diameter_ft(const cg_model *model, const cg_instant *instant, int link)
{
    return instant->diameter_ft ? instant->diameter_ft[link] : model->links[link].diameter_ft;
}

static double velocity(const cg_model *model, const cg_instant *instant, int link)
{
    const cg_link *l = &model->links[link];
    if (l->type == CG_PUMP)
        return 0;
    double d = diameter_ft(model, instant, link);
    double area_ft2 = M_PI / 4 * d * d;
    return fabs(instant->flow_cfs[link]) / area_ft2 * model->units.length_per_ft;
}

// As EPANET reports it: per 1000 lengths for a pipe, a magnitude for a valve, and negative for a pump that lifts.
static double headloss(const cg_model *model, const cg_instant *instant, int link)
{
    const cg_link *l = &model->links[link];
    if (instant->state[link] <= CG_CLOSED)
        return 0;
    double drop_ft = instant->head_ft[l->from] - instant->head_ft[l->to];
    if (l->type <= CG_PIPE)
        return 1000 * fabs(drop_ft) / l->length_ft;
    return (l->type == CG_PUMP ? drop_ft : fabs(drop_ft)) * model->units.length_per_ft;
}

// Darcy's f = 2 g (pi / 4)^2 h d^5 / (L q^2), whatever the head-loss formula.
static double friction_factor(const cg_model *model, const cg_instant *instant, int link)
{
    const cg_link *l = &model->links[link];
    double q = instant->flow_cfs[link];
    if (l->type > CG_PIPE || fabs(q) <= 1e-6)
        return 0;
    double h = fabs(instant->head_ft[l->from] - instant->head_ft[l->to]);
    double d = diameter_ft(model, instant, link);
    return 39.725 * h * (d * d) * (d * d) * d / (l->length_ft * q * q);
}

static double derived_value(const cg_model *model, const cg_instant *instant, const cg_quality *quality, cg_field field,
                            int element)
{
    switch (field) {
    case CG_FIELD_PRESSURE:
        return (instant->head_ft[element] - model->nodes[element].elevation_ft) * model->units.pressure_per_ft;
    case CG_FIELD_NODE_QUALITY:
        return cg_quality_at_node(quality, element);
    case CG_FIELD_VELOCITY:
        return velocity(model, instant, element);
    case CG_FIELD_HEADLOSS:
        return headloss(model, instant, element);
    case CG_FIELD_SETTING:
        if (instant->roughness && model->links[element].type <= CG_PIPE)
            return instant->roughness[element] * model->units.roughness_per_internal;
        return cg_setting_reported(model, element, current_setting(model, instant, element));
    case CG_FIELD_LINK_QUALITY:
        return cg_quality_in_link(quality, element);
    case CG_FIELD_REACTION_RATE:
        return cg_quality_reaction_rate(quality, element);
    default:
        return friction_factor(model, instant, element);
    }
}

static void convert(const double *internal, double scale, const cg_elements *elements, double *out)
{
    // Adding zero turns -0 into 0.
    for (int i = 0; i < elements->count; i++)
        out[i] = internal[elements->index[i]] * scale + 0.0;
}

void cg_field_values(const cg_model *model, const cg_instant *instant, const cg_quality *quality, cg_field field,
                     const cg_elements *elements, double *out)
{
    if (field == CG_FIELD_HEAD)
        convert(instant->head_ft, model->units.length_per_ft, elements, out);
    else if (field == CG_FIELD_DEMAND)
        convert(instant->demand_cfs, model->units.flow_per_cfs, elements, out);
    else if (field == CG_FIELD_FLOW)
        convert(instant->flow_cfs, model->units.flow_per_cfs, elements, out);
    else
        for (int i = 0; i < elements->count; i++)
            out[i] = derived_value(model, instant, quality, field, elements->index[i]);
}

void cg_field_codes(const cg_instant *instant, cg_field field, const cg_elements *elements, uint8_t *out)
{
    for (int i = 0; i < elements->count; i++) {
        int state = instant->state[elements->index[i]];
        out[i] = field == CG_FIELD_STATUS ? cg_state_status(state) : (uint8_t)state;
    }
}
