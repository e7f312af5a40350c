#include "water/scenario/groups.h"

#include <string.h>

cg_status cg_group_choose_space(cg_group *group, cg_property_set properties, cg_error *err)
{
    if (!(properties & CG_NODE_PROPERTIES) == !(properties & CG_LINK_PROPERTIES))
        return cg_fail(err, CG_ERR_INPUT, "a group must change something of nodes, or else something of links");
    group->space = properties & CG_NODE_PROPERTIES ? CG_NODES : CG_LINKS;
    if (group->category && (properties & ~cg_properties_with(CG_BY_CATEGORY)))
        return cg_fail(err, CG_ERR_INPUT, "a category takes only demand, demand_scale and pattern");
    return CG_OK;
}

bool cg_group_matches(const cg_model *model, const cg_group *group, int element)
{
    const char *tag = group->space == CG_NODES ? model->nodes[element].tag : model->links[element].tag;
    if (group->tag && (!tag || strcmp(tag, group->tag) != 0))
        return false;
    if (!group->category)
        return true;
    const cg_node *node = &model->nodes[element];
    for (int d = node->first_demand; d < node->first_demand + node->demand_count; d++)
        if (model->demands[d].category && strcmp(model->demands[d].category, group->category) == 0)
            return true;
    return false;
}

cg_status cg_group_find(const cg_model *model, cg_group *group, cg_property_set properties, cg_error *err)
{
    const int every = group->space == CG_NODES ? model->node_count : model->link_count;
    group->count = 0;
    for (int i = 0; i < every; i++)
        if (!(properties & ~cg_element_properties(model, group->space, i)) && cg_group_matches(model, group, i))
            group->elements[group->count++] = i;
    if (group->count > 0)
        return CG_OK;
    const char *noun = group->space == CG_NODES ? "node" : "link";
    const char *name = cg_properties[cg_property_first(properties)].name;
    if (group->category)
        return cg_fail(err, CG_ERR_INPUT, "no demand of these nodes has the category '%.100s'", group->category);
    if (group->tag)
        return cg_fail(err, CG_ERR_INPUT, "no %s that takes %s has the tag '%.100s'", noun, name, group->tag);
    return cg_fail(err, CG_ERR_INPUT, "no %s takes %s together with the group's other fields", noun, name);
}
