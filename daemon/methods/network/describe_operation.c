// A network's patterns, curves and controls.
#include "methods/network/describe.h"

#include <string.h>

static void write_patterns(cg_writer *writer, const cg_model *model)
{
    cg_write_object(writer, "patterns");
    for (const cg_pattern *pattern = model->patterns; pattern < model->patterns + model->pattern_count; pattern++)
        cg_write_doubles(writer, pattern->id, model->factors + pattern->first, (size_t)pattern->count);
    cg_write_end(writer);
}

static void note_use(const char **uses, int curve, const char *use)
{
    if (curve != CG_NONE)
        uses[curve] = use;
}

static cg_status write_curves(cg_call *call, const cg_model *model, cg_error *err)
{
    const char **uses = (const char **)cg_call_alloc(call, (size_t)model->curve_count + 1, sizeof(char *), err);
    if (!uses)
        return err->status;
    memset((void *)uses, 0, (size_t)model->curve_count * sizeof(char *));
    for (int t = 0; t < model->tank_count; t++)
        note_use(uses, model->tanks[t].volume_curve, "volume");
    for (int k = 0; k < model->link_count; k++)
        note_use(uses, model->links[k].curve, model->links[k].type == CG_GPV ? "headloss" : "valve");
    for (int p = 0; p < model->pump_count; p++) {
        note_use(uses, model->pumps[p].efficiency_curve, "efficiency");
        note_use(uses, model->pumps[p].curve, "head");
    }
    cg_write_object(call->result, "curves");
    for (int c = 0; c < model->curve_count; c++) {
        const cg_curve *curve = &model->curves[c];
        cg_write_object(call->result, curve->id);
        cg_write_string(call->result, "use", uses[c]);
        cg_write_array(call->result, "points", CG_F64, model->curve_points + curve->first,
                       (cg_shape){2, {(size_t)curve->count, 2}});
        cg_write_end(call->result);
    }
    cg_write_end(call->result);
    return CG_OK;
}

static void write_control(cg_writer *writer, const cg_model *model, const cg_control *control)
{
    static const char *const TRIGGERS[] = {
        [CG_BELOW] = "below", [CG_ABOVE] = "above", [CG_AT_TIME] = "time", [CG_AT_CLOCK] = "clocktime"};
    const cg_link *link = &model->links[control->link];
    cg_write_object(writer, NULL);
    cg_write_int(writer, "position", control->position);
    cg_write_string(writer, "link", link->id);
    cg_write_string(writer, "status",
                    control->state == CG_CLOSED ? "closed" : (control->state == CG_OPEN ? "open" : "active"));
    if (control->setting != CG_NO_SETTING)
        cg_write_double(writer, "setting", control->setting * cg_model_setting_scale(model, link->type));
    cg_write_string(writer, "trigger", TRIGGERS[control->trigger]);
    if (control->node == CG_NONE) {
        cg_write_int(writer, "time", control->time_s);
    } else {
        const cg_node *node = &model->nodes[control->node];
        const bool is_junction = control->node < model->junction_count;
        cg_write_string(writer, "node", node->id);
        cg_write_double(writer, "level",
                        (control->head_ft - node->elevation_ft) *
                            (is_junction ? model->units.pressure_per_ft : model->units.length_per_ft));
    }
    cg_write_bool(writer, "enabled", control->enabled);
    cg_write_int(writer, "line", control->line);
    cg_write_end(writer);
}

void cg_network_write_link_curves(cg_writer *writer, const cg_model *model)
{
    cg_write_list(writer, "curve");
    for (const cg_link *link = model->links; link < model->links + model->link_count; link++) {
        const int curve = link->type == CG_PUMP ? model->pumps[link->pump].curve : link->curve;
        cg_write_string(writer, NULL, curve == CG_NONE ? NULL : model->curves[curve].id);
    }
    cg_write_end(writer);
}

cg_status cg_network_describe_operation(cg_call *call, const cg_model *model, int parts, cg_error *err)
{
    if (parts & CG_INCLUDE_PATTERNS)
        write_patterns(call->result, model);
    if (parts & CG_INCLUDE_CURVES)
        CG_TRY(write_curves(call, model, err));
    if (!(parts & CG_INCLUDE_CONTROLS))
        return CG_OK;
    cg_write_list(call->result, "controls");
    for (int c = 0; c < model->control_count; c++)
        write_control(call->result, model, &model->controls[c]);
    cg_write_end(call->result);
    return CG_OK;
}
