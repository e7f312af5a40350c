#include "water/model/model.h"

#include "water/model/names.h"
#include "water/quality/wall.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int cg_model_find(const cg_model *model, cg_name_space space, const char *id)
{
    return cg_names_find(model->names, space, (cg_span){id, strlen(id)});
}

const char *cg_model_suggest(const cg_model *model, cg_name_space space, const char *id)
{
    return cg_names_suggest(model->names, space, (cg_span){id, strlen(id)});
}

double cg_model_setting_scale(const cg_model *model, int link_type)
{
    if (link_type == CG_PRV || link_type == CG_PSV || link_type == CG_PBV)
        return model->units.pressure_per_ft;
    return link_type == CG_FCV ? model->units.flow_per_cfs : 1;
}

double cg_model_premise_scale(const cg_model *model, const cg_premise *premise)
{
    switch (premise->variable) {
    case CG_NODE_DEMAND:
    case CG_LINK_FLOW:
    case CG_SYSTEM_DEMAND:
        return model->units.flow_per_cfs;
    case CG_NODE_HEAD:
    case CG_NODE_LEVEL:
        return model->units.length_per_ft;
    case CG_NODE_PRESSURE:
        return model->units.pressure_per_ft;
    case CG_LINK_SETTING:
        return cg_model_setting_scale(model, model->links[premise->element].type);
    default:
        return 1.0;
    }
}

double cg_model_wall_per_day(const cg_model *model, const cg_link *pipe)
{
    if (!pipe->wall_is_correlated)
        return pipe->wall_per_day;
    const cg_units *units = &model->units;
    return cg_correlated_wall(model->options.headloss, model->quality.roughness_correlation, pipe->roughness,
                              pipe->roughness * units->roughness_per_internal /
                                  (pipe->diameter_ft * units->diameter_per_ft));
}

void cg_model_destroy(cg_model *model)
{
    if (!model)
        return;
    void *const arrays[] = {model->nodes,     model->tanks,        model->links,    model->pumps,   model->demands,
                            model->vertices,  model->patterns,     model->factors,  model->curves,  model->curve_points,
                            model->controls,  model->rules,        model->premises, model->actions, model->notices,
                            model->link_ends, model->elevation_ft, model->source};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        free(arrays[i]);
    cg_names_destroy(model->names);
    free(model);
}
