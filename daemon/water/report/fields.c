#include "water/report/fields.h"
#include "water/model/plan.h"
#include "water/model/scalar.h"
#include "water/simulation/cpu/engine.h"
#include "water/simulation/warm_start.h"

uint8_t cg_state_status(int state)
{
    return (uint8_t)cg_reported_status(state);
}

double cg_setting_reported(const cg_model *model, int link, double setting)
{
    const cg_link *l = &model->links[link];
    return cg_reported_setting(l->type, l->roughness, setting) * cg_field_scale(model, CG_FIELD_SETTING, link);
}

bool cg_field_applies(const cg_model *model, cg_field field, int element)
{
    switch (cg_field_kinds[field].elements) {
    case CG_FIELD_OF_JUNCTIONS:
        return element < model->junction_count;
    case CG_FIELD_OF_TANKS:
        return element >= model->junction_count && model->tanks[element - model->junction_count].area_ft2 > 0;
    case CG_FIELD_OF_PUMPS:
        return model->links[element].type == CG_PUMP;
    default:
        return true;
    }
}

double cg_field_scale(const cg_model *model, cg_field field, int element)
{
    const cg_units *units = &model->units;
    switch (cg_field_kinds[field].quantity) {
    case CG_MEASURES_LENGTH:
    case CG_MEASURES_VELOCITY:
        return units->length_per_ft;
    case CG_MEASURES_PRESSURE:
        return units->pressure_per_ft;
    case CG_MEASURES_FLOW:
        return units->flow_per_cfs;
    case CG_MEASURES_HEADLOSS:
        return model->links[element].type <= CG_PIPE ? 1 : units->length_per_ft;
    case CG_MEASURES_SETTING:
        return model->links[element].type <= CG_PIPE ? units->roughness_per_internal
                                                     : cg_model_setting_scale(model, model->links[element].type);
    case CG_MEASURES_PERCENT:
        return 100;
    default:
        return 1;
    }
}

// The fields that every instant has in the model's order already; else NULL.
static const double *gathered_values(const cg_instant *instant, cg_field field)
{
    if (field == CG_FIELD_HEAD)
        return instant->head_ft;
    return field == CG_FIELD_DEMAND ? instant->demand_cfs : field == CG_FIELD_FLOW ? instant->flow_cfs : NULL;
}

// Adding zero turns -0 into 0.
void cg_field_values(const cg_observed_run *run, cg_field field, const cg_elements *elements, double *out)
{
    const cg_field_kind *kind = &cg_field_kinds[field];
    if (kind->needs_quality) {
        cg_quality_values(run->quality, field, elements->index, elements->count, out);
        return;
    }
    const bool scale_varies = kind->quantity == CG_MEASURES_HEADLOSS || kind->quantity == CG_MEASURES_SETTING;
    const double scale = scale_varies ? 1 : cg_field_scale(run->model, field, 0);
    const double *gathered = gathered_values(run->instant, field);
    if (gathered) {
        for (int i = 0; i < elements->count; i++)
            out[i] = gathered[elements->index[i]] * scale + 0.0;
        return;
    }
    const int *place = kind->space == CG_NODES ? run->network->node_at : run->network->link_at;
    cg_engine_for_one()->read_field(cg_run_lane(run->run), field, place, elements->index, elements->count, scale, out);
    for (int i = 0; scale_varies && i < elements->count; i++)
        out[i] *= cg_field_scale(run->model, field, elements->index[i]);
}

void cg_field_codes(const cg_observed_run *run, cg_field field, const cg_elements *elements, uint8_t *out)
{
    const int *states = run->instant->state, *index = elements->index, count = elements->count;
    for (int i = 0; i < count; i++)
        out[i] = (uint8_t)(field == CG_FIELD_STATUS ? cg_reported_status(states[index[i]]) : states[index[i]]);
}
