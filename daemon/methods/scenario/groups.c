// Groups as a request writes them: a list of IDs, "all", a tag or a demand category.
#include "methods/scenario/reader.h"

#include <string.h>

cg_status cg_group_read(const cJSON *object, const cJSON **list, cg_group *out, cg_error *err)
{
    const cg_params params = {.json = object};
    const cJSON *nodes = cg_params_get(&params, "nodes"), *links = cg_params_get(&params, "links");
    *list = nodes ? nodes : links;
    *out = (cg_group){0};
    CG_TRY(cg_params_string(&params, "tag", &out->tag, err));
    CG_TRY(cg_params_string(&params, "category", &out->category, err));
    if (nodes && links)
        return cg_fail(err, CG_ERR_INPUT, "a group holds nodes or links, not both");
    if (*list && out->tag)
        return cg_fail(err, CG_ERR_INPUT, "a group is given by a list or by a tag, not both");
    bool is_all = cJSON_IsString(*list) && strcmp((*list)->valuestring, "all") == 0;
    if (*list && !is_all && !cJSON_IsArray(*list))
        return cg_fail(err, CG_ERR_INPUT, "%s must be a list of IDs, or \"all\"", (*list)->string);
    return CG_OK;
}

static cg_status find_listed(cg_builder *builder, const cJSON *list, cg_group *group, cg_property_set properties,
                             cg_error *err)
{
    const cg_model *model = builder->model;
    bool matches = false;
    for (const cJSON *id = list->child; id; id = id->next) {
        if (!cJSON_IsString(id))
            return cg_fail(err, CG_ERR_INPUT, "%s must hold IDs as strings", list->string);
        int *element = &group->elements[group->count++];
        CG_TRY(cg_element_find(model, group->space, id->valuestring, element, err));
        CG_TRY(cg_element_check(model, group->space, *element, properties, err));
        matches = matches || cg_group_matches(model, group, *element);
    }
    if (!matches)
        cg_builder_note(builder, CG_EMPTY_GROUP, group->space, CG_NONE, properties);
    return CG_OK;
}

cg_status cg_group_resolve(cg_builder *builder, const cJSON *list, cg_group *group, cg_property_set properties,
                           cg_error *err)
{
    const cg_model *model = builder->model;
    CG_TRY(cg_group_choose_space(group, properties, err));
    if (list && list->string[0] != (group->space == CG_NODES ? 'n' : 'l'))
        return cg_fail(err, CG_ERR_INPUT, "%s take no %s", list->string,
                       cg_properties[cg_property_first(properties)].name);

    bool is_listed = cJSON_IsArray(list);
    int every = group->space == CG_NODES ? model->node_count : model->link_count;
    int most = is_listed ? cJSON_GetArraySize(list) : every;
    if (!group->elements || most > every)
        group->elements = cg_builder_alloc(builder, (size_t)most, sizeof(int), err);
    if (!group->elements)
        return err->status;
    CG_TRY(cg_builder_work(builder, (unsigned)most, err));
    return is_listed ? find_listed(builder, list, group, properties, err)
                     : cg_group_find(model, group, properties, err);
}
