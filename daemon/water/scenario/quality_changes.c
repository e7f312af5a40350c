// Changes to water quality, as edits.
#include "water/scenario/change_step.h"

#define SOURCE_PROPERTIES \
    (CG_BIT(CG_PROPERTY_SOURCE_TYPE) | CG_BIT(CG_PROPERTY_SOURCE_STRENGTH) | CG_BIT(CG_PROPERTY_SOURCE_PATTERN))

static cg_status change_source(const cg_change_step *s)
{
    const cg_node *node = &s->model->nodes[s->element];
    const double *value = s->change->value;
    if (cg_step_has(s, CG_PROPERTY_SOURCE_TYPE))
        CG_TRY(cg_step_edit(s, CG_EDIT_SOURCE_TYPE, s->element, CG_SET,
                            CG_SOURCE_CONCENTRATION + value[CG_PROPERTY_SOURCE_TYPE], node->source_type));
    if (cg_step_has(s, CG_PROPERTY_SOURCE_STRENGTH))
        CG_TRY(cg_step_edit(s, CG_EDIT_SOURCE_STRENGTH, s->element,
                            cg_step_scales(s, CG_PROPERTY_SOURCE_STRENGTH) ? CG_SCALE : CG_SET,
                            value[CG_PROPERTY_SOURCE_STRENGTH], node->source_strength));
    if (cg_step_has(s, CG_PROPERTY_SOURCE_PATTERN))
        CG_TRY(cg_step_edit(s, CG_EDIT_SOURCE_PATTERN, s->element, CG_SET, value[CG_PROPERTY_SOURCE_PATTERN],
                            node->source_type == CG_SOURCE_NONE ? CG_NONE : node->source_pattern));
    return CG_OK;
}

cg_status cg_step_quality(const cg_change_step *s)
{
    const cg_property_set untimed = s->change->given & cg_properties_with(CG_OF_QUALITY) & ~SOURCE_PROPERTIES;
    if (untimed && s->start_s != CG_NONE)
        return cg_fail(s->err, CG_ERR_INPUT, "%s holds for the whole run, so it takes no start or end",
                       cg_properties[cg_property_first(untimed)].name);
    for (cg_property_set left = untimed; left; left &= left - 1) {
        const cg_property property = cg_property_first(left);
        CG_TRY(cg_step_edit(s, cg_properties[property].edit, s->element,
                            cg_step_scales(s, property) ? CG_SCALE : CG_SET, s->change->value[property], 0));
    }
    return s->change->given & SOURCE_PROPERTIES ? change_source(s) : CG_OK;
}

cg_status cg_change_network_quality(cg_builder *builder, const cg_change *change, cg_error *err)
{
    const bool has_type = change->given & CG_BIT(CG_PROPERTY_QUALITY_TYPE);
    const bool has_node = change->given & CG_BIT(CG_PROPERTY_TRACE_NODE);
    builder->now.has_trace_node |= has_node;
    if (has_type && change->value[CG_PROPERTY_QUALITY_TYPE] == CG_QUALITY_TRACE && !builder->now.has_trace_node)
        return cg_fail(err, CG_ERR_INPUT, "a trace needs a trace_node");
    if (has_node && !has_type)
        CG_TRY(cg_builder_add(builder, cg_edit_of(CG_EDIT_QUALITY_TYPE, 0, CG_SET, CG_QUALITY_TRACE), err));
    for (cg_property_set left = change->given & cg_properties_with(CG_OF_QUALITY); left; left &= left - 1) {
        const cg_property property = cg_property_first(left);
        CG_TRY(
            cg_builder_add(builder, cg_edit_of(cg_properties[property].edit, 0, CG_SET, change->value[property]), err));
    }
    return CG_OK;
}
