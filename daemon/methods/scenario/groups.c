// Groups of elements that change together: a list of IDs, a tag, a demand category, or all that can.
#include "methods/scenario/editor.h"

#include <string.h>

cg_status cg_group_read(const cJSON *object, cg_group *out, cg_error *err)
{
    const cg_params params = {.json = object};
    const cJSON *nodes = cg_params_get(&params, "nodes"), *links = cg_params_get(&params, "links");
    *out = (cg_group){.list = nodes ? nodes : links};
    CG_TRY(cg_params_string(&params, "tag", &out->tag, err));
    CG_TRY(cg_params_string(&params, "category", &out->category, err));
    if (nodes && links)
        return cg_fail(err, CG_ERR_INPUT, "a group holds nodes or links, not both");
    if (out->list && out->tag)
        return cg_fail(err, CG_ERR_INPUT, "a group is given by a list or by a tag, not both");
    bool is_all = cJSON_IsString(out->list) && strcmp(out->list->valuestring, "all") == 0;
    if (out->list && !is_all && !cJSON_IsArray(out->list))
        return cg_fail(err, CG_ERR_INPUT, "%s must be a list of IDs, or \"all\"", out->list->string);
    return CG_OK;
}

static bool is_member(const cg_model *model, const cg_group *group, int element)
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

static cg_status find_members(const cg_model *model, cg_group *group, unsigned properties, int every, cg_error *err)
{
    for (int i = 0; i < every; i++)
        if (!(properties & ~cg_element_properties(model, group->space, i)) && is_member(model, group, i))
            group->elements.index[group->elements.count++] = i;
    if (group->elements.count > 0)
        return CG_OK;
    const char *noun = group->space == CG_NODES ? "node" : "link";
    const char *name = cg_property_name((cg_property)__builtin_ctz(properties));
    if (group->category)
        return cg_fail(err, CG_ERR_INPUT, "no demand of these nodes has the category '%.100s'", group->category);
    if (group->tag)
        return cg_fail(err, CG_ERR_INPUT, "no %s that takes %s has the tag '%.100s'", noun, name, group->tag);
    return cg_fail(err, CG_ERR_INPUT, "no %s takes %s together with the group's other fields", noun, name);
}

static cg_status find_listed(cg_editor *editor, cg_group *group, unsigned properties, cg_error *err)
{
    const cg_model *model = editor->model;
    bool matches = false;
    for (const cJSON *id = group->list->child; id; id = id->next) {
        if (!cJSON_IsString(id))
            return cg_fail(err, CG_ERR_INPUT, "%s must hold IDs as strings", group->list->string);
        int *element = &group->elements.index[group->elements.count++];
        CG_TRY(cg_element_find(model, group->space, id->valuestring, element, err));
        unsigned lacking = properties & ~cg_element_properties(model, group->space, *element);
        if (lacking)
            return cg_element_refuse(model, group->space, *element, lacking, err);
        matches = matches || is_member(model, group, *element);
    }
    if (!matches)
        cg_editor_note(editor, CG_EMPTY_GROUP, group->space, CG_NONE, properties);
    return CG_OK;
}

cg_status cg_group_resolve(cg_editor *editor, cg_group *group, unsigned properties, cg_error *err)
{
    const cg_model *model = editor->model;
    const unsigned of_demands = CG_BIT(CG_PROPERTY_DEMAND) | CG_BIT(CG_PROPERTY_PATTERN) | CG_OF_TIME;
    if (!(properties & CG_OF_NODES) == !(properties & CG_OF_LINKS))
        return cg_fail(err, CG_ERR_INPUT, "a group must change something of nodes, or else something of links");
    group->space = properties & CG_OF_NODES ? CG_NODES : CG_LINKS;
    if (group->list && group->list->string[0] != (group->space == CG_NODES ? 'n' : 'l'))
        return cg_fail(err, CG_ERR_INPUT, "%s take no %s", group->list->string,
                       cg_property_name((cg_property)__builtin_ctz(properties)));
    if (group->category && (properties & ~of_demands))
        return cg_fail(err, CG_ERR_INPUT, "a category takes only demand, demand_scale and pattern");

    bool is_listed = cJSON_IsArray(group->list);
    int every = group->space == CG_NODES ? model->node_count : model->link_count;
    int most = is_listed ? cJSON_GetArraySize(group->list) : every;
    if (!group->elements.index || most > every)
        group->elements.index = cg_call_alloc(editor->call, (size_t)most, sizeof(int), err);
    if (!group->elements.index)
        return err->status;
    CG_TRY(cg_editor_work(editor, (unsigned)most, err));
    return is_listed ? find_listed(editor, group, properties, err) : find_members(model, group, properties, every, err);
}
