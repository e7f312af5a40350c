// What each column of a table means, from its name.
#include "methods/scenario/table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_NAME_BYTES = 512 };

#define ELEMENT_PROPERTIES cg_properties_of(CG_OF_ANY_NODE | CG_OF_ANY_LINK)

typedef struct naming {
    cg_table *table;
    const cg_model *model;
    int *target_of[2];  // [node_count] and [link_count]: the target that is this one element, or 0
    const char **paths; // [targets] the name of a group's first column, or NULL
} naming;

cg_status cg_table_fail_column(const cg_table *table, const cg_column *column, cg_error *err)
{
    if (err->status != CG_ERR_INPUT)
        return err->status;
    int position = (int)(column - table->columns);
    snprintf(err->field, sizeof err->field, "table.columns[%d]", position);
    return column->name ? cg_fail_within(err, "column '%.100s'", column->name)
                        : cg_fail_within(err, "column %d", position);
}

static cg_target *new_target(naming *n)
{
    n->paths[n->table->target_count] = NULL;
    cg_target *target = &n->table->targets[n->table->target_count++];
    *target = (cg_target){0};
    cg_change_clear(&target->constants);
    return target;
}

static cg_status join(cg_target *target, cg_column *column, cg_error *err)
{
    if (target->properties & CG_BIT(column->form.property))
        return cg_fail(err, CG_ERR_INPUT, "an earlier column gives the same %s",
                       cg_properties[column->form.property].name);
    target->properties |= CG_BIT(column->form.property);
    column->next = target->columns;
    target->columns = column;
    return CG_OK;
}

static cg_status claim(cg_column **place, cg_column *column, cg_error *err)
{
    if (*place)
        return cg_fail(err, CG_ERR_INPUT, "the column '%s' already says this", (*place)->name);
    *place = column;
    return CG_OK;
}

static cg_status name_element(naming *n, cg_column *column, cg_name_space space, const char *id, cg_error *err)
{
    int element = CG_NONE;
    CG_TRY(cg_element_find(n->model, space, id, &element, err));
    CG_TRY(cg_element_check(n->model, space, element, CG_BIT(column->form.property), err));
    int *place = &n->target_of[space][element];
    if (*place == 0) {
        int *index = cg_builder_alloc(n->table->builder, 1, sizeof *index, err);
        if (!index)
            return err->status;
        *index = element;
        *place = n->table->target_count;
        cg_target *target = new_target(n);
        target->group = (cg_group){.space = space, .count = 1, .elements = index};
        target->is_resolved = true;
    }
    return join(&n->table->targets[*place], column, err);
}

// Columns of one group share a target, unless one is of nodes and the other of links. `key` is its tag or category.
static cg_status name_group(naming *n, cg_column *column, size_t path_size, const char *key, cg_error *err)
{
    cg_table *table = n->table;
    cg_property_set bit = CG_BIT(column->form.property);
    cg_property_set foreign = bit & CG_NODE_PROPERTIES   ? CG_LINK_PROPERTIES
                              : bit & CG_LINK_PROPERTIES ? CG_NODE_PROPERTIES
                                                         : 0;
    CG_TRY(cg_builder_work(table->builder, (unsigned)table->target_count, err));
    // Nor do those of "all", where each reaches whatever has its property.
    for (int t = CG_FIXED_TARGETS; key && t < table->target_count; t++)
        if (n->paths[t] && strncmp(n->paths[t], column->name, path_size) == 0 &&
            !strchr(n->paths[t] + path_size, '.') && !(table->targets[t].properties & foreign))
            return join(&table->targets[t], column, err);
    cg_target *target = new_target(n);
    n->paths[table->target_count - 1] = column->name;
    if (key) {
        char *copy = cg_builder_alloc(table->builder, strlen(key) + 1, 1, err);
        if (!copy)
            return err->status;
        *(column->name[0] == 't' ? &target->group.tag : &target->group.category) = memcpy(copy, key, strlen(key) + 1);
    }
    return join(target, column, err);
}

static cg_status refuse_name(cg_error *err)
{
    return cg_fail(err, CG_ERR_INPUT,
                   "a column is id, node, link, a field such as demand_multiplier, or a path such as "
                   "nodes.ID.add_demand, links.ID.status, tags.TAG.roughness, categories.NAME.demand_scale, "
                   "all.roughness_scale, controls.0.level or patterns.ID");
}

// Such a column stands alone, and joins no target.
static cg_status name_control(const naming *n, cg_column *column, const char *key, const char *field, cg_error *err)
{
    char position[MAX_NAME_BYTES];
    snprintf(position, sizeof position, "%.*s", (int)(field - key - 1), key);
    CG_TRY(cg_control_find(n->model, position, &column->control, err));
    const cg_property_set among = cg_properties_of(CG_OF_CONTROL);
    return cg_property_find(field, among, &column->form) ? CG_OK : cg_property_refuse(field, among, err);
}

// KIND.KEY.FIELD, where the key may have dots of its own.
static cg_status name_path(naming *n, cg_column *column, cg_error *err)
{
    const char *name = column->name, *first = strchr(name, '.') + 1, *last = strrchr(name, '.') + 1;
    if (strncmp(name, "patterns.", 9) == 0) {
        column->role = CG_COLUMN_FACTORS;
        return cg_element_find(n->model, CG_PATTERNS, first, &column->pattern, err);
    }
    if (strncmp(name, "controls.", 9) == 0 && first != last)
        return name_control(n, column, first, last, err);
    bool is_node = strncmp(name, "nodes.", 6) == 0, is_link = strncmp(name, "links.", 6) == 0;
    bool is_group = strncmp(name, "tags.", 5) == 0 || strncmp(name, "categories.", 11) == 0;
    bool is_all = first == last && strncmp(name, "all.", 4) == 0;
    if (!is_all && (first == last || last - first > MAX_NAME_BYTES || !(is_node || is_link || is_group)))
        return refuse_name(err);
    cg_property_set among = ELEMENT_PROPERTIES & ~(is_node ? CG_LINK_PROPERTIES : is_link ? CG_NODE_PROPERTIES : 0);
    if (!cg_property_find(last, among, &column->form))
        return cg_property_refuse(last, among, err);
    if (is_all)
        return name_group(n, column, 0, NULL, err);
    char key[MAX_NAME_BYTES];
    snprintf(key, sizeof key, "%.*s", (int)(last - first - 1), first);
    return is_group ? name_group(n, column, (size_t)(last - name), key, err)
                    : name_element(n, column, is_node ? CG_NODES : CG_LINKS, key, err);
}

static cg_status name_word(naming *n, cg_column *column, cg_error *err)
{
    static const char *const choosers[] = {"node", "link", "node_index", "link_index"};
    cg_table *table = n->table;
    if (strcmp(column->name, "id") == 0) {
        column->role = CG_COLUMN_ID;
        return CG_OK;
    }
    for (int i = 0; i < 4; i++) {
        if (strcmp(column->name, choosers[i]) != 0)
            continue;
        column->role = i < 2 ? CG_COLUMN_ELEMENT : CG_COLUMN_INDEX;
        column->space = i % 2 ? CG_LINKS : CG_NODES;
        return claim(&table->element_columns[column->space], column, err);
    }
    if (!cg_property_find(column->name, ELEMENT_PROPERTIES | CG_NETWORK_PROPERTIES, &column->form)) {
        cg_property_refuse(column->name, ELEMENT_PROPERTIES | CG_NETWORK_PROPERTIES, err);
        return strstr(err->message, "did you mean") ? err->status : refuse_name(err);
    }
    cg_property_set bit = CG_BIT(column->form.property);
    if (bit & CG_TIME_PROPERTIES)
        return claim(&table->times[column->form.property == CG_PROPERTY_END], column, err);
    int target = bit & CG_NODE_PROPERTIES   ? CG_TARGET_NODE
                 : bit & CG_LINK_PROPERTIES ? CG_TARGET_LINK
                                            : CG_TARGET_NETWORK;
    return join(&table->targets[target], column, err);
}

// A column that carries its own group, and perhaps the times and the hold of its change.
static cg_status name_own_group(naming *n, cg_column *column, const cJSON *list, const cg_group *group, cg_error *err)
{
    if (!cg_property_find(column->name, CG_NODE_PROPERTIES | CG_LINK_PROPERTIES, &column->form))
        return cg_property_refuse(column->name, CG_NODE_PROPERTIES | CG_LINK_PROPERTIES, err);
    cg_target *target = new_target(n);
    target->group = *group;
    target->list = list;
    for (cg_property_set left = cg_properties_with(CG_QUALIFIES); left; left &= left - 1) {
        const cg_property property = cg_property_first(left);
        const cJSON *json = cg_params_get(&(cg_params){.json = column->object}, cg_properties[property].name);
        double value = NAN;
        if (!json)
            continue;
        CG_TRY(cg_property_read(n->model, (cg_property_form){property, false}, json, &value, err));
        cg_change_put(&target->constants, (cg_property_form){property, false}, value);
    }
    return join(target, column, err);
}

static cg_status name_column(naming *n, const cJSON *json, cg_column *column, cg_error *err)
{
    *column = (cg_column){.name = cJSON_GetStringValue(json), .width = 1, .has_zero = true};
    if (cJSON_IsObject(json)) {
        const cg_params params = {.json = json};
        cg_group group;
        const cJSON *list = NULL;
        column->object = json;
        CG_TRY(cg_params_require(&params, "name", err));
        CG_TRY(cg_params_string(&params, "name", &column->name, err));
        CG_TRY(cg_group_read(json, &list, &group, err));
        bool has_group = list || group.tag || group.category;
        CG_TRY(cg_params_allow(
            &params, has_group ? "name value values nodes links tag category hold start end" : "name value values",
            err));
        if (has_group)
            return name_own_group(n, column, list, &group, err);
    }
    if (!column->name)
        return cg_fail(err, CG_ERR_INPUT, "it must be a name or an object");
    return strchr(column->name, '.') ? name_path(n, column, err) : name_word(n, column, err);
}

static cg_status check_partners(const cg_table *table, cg_error *err)
{
    for (cg_name_space space = CG_NODES; space <= CG_LINKS; space++) {
        const cg_column *chooser = table->element_columns[space], *user = table->targets[space].columns;
        const char *noun = space == CG_NODES ? "node" : "link";
        if (!chooser == !user)
            continue;
        if (user)
            cg_fail(err, CG_ERR_INPUT, "it needs a column '%s' that says where, or a name such as %ss.ID.%s", noun,
                    noun, user->name);
        else
            cg_fail(err, CG_ERR_INPUT, "it needs a column that says what changes there, such as %s",
                    space == CG_NODES ? "add_demand" : "status");
        return cg_table_fail_column(table, user ? user : chooser, err);
    }
    const cg_column *time = table->times[0] ? table->times[0] : table->times[1];
    if (!time || table->element_columns[CG_NODES] || table->element_columns[CG_LINKS])
        return CG_OK;
    cg_fail(err, CG_ERR_INPUT, "it needs a column 'node' or 'link', or a name such as links.ID.%s", time->name);
    return cg_table_fail_column(table, time, err);
}

static cg_status allocate(naming *n, size_t count, cg_error *err)
{
    cg_table *table = n->table;
    cg_call *call = table->call;
    size_t element_count = (size_t)n->model->node_count + (size_t)n->model->link_count;
    table->columns = cg_call_alloc(call, count, sizeof *table->columns, err);
    table->targets = cg_call_alloc(call, count + CG_FIXED_TARGETS, sizeof *table->targets, err);
    n->paths = (const char **)cg_call_alloc(call, count + CG_FIXED_TARGETS, sizeof(char *), err);
    n->target_of[CG_NODES] = cg_call_alloc(call, element_count, sizeof(int), err);
    if (!table->columns || !table->targets || !n->paths || !n->target_of[CG_NODES])
        return err->status;
    memset(n->target_of[CG_NODES], 0, element_count * sizeof(int));
    n->target_of[CG_LINKS] = n->target_of[CG_NODES] + n->model->node_count;
    for (int t = 0; t < CG_FIXED_TARGETS; t++)
        new_target(n)->is_resolved = true;
    return CG_OK;
}

cg_status cg_table_read_columns(cg_table *table, const cg_params *params, cg_error *err)
{
    const cJSON *list = cg_params_get(params, "columns");
    if (!cJSON_IsArray(list) || !list->child)
        return cg_params_fail(params, "columns", err, "must be a list of at least one column");
    naming n = {.table = table, .model = table->builder->model};
    CG_TRY(allocate(&n, (size_t)cJSON_GetArraySize(list), err));
    for (const cJSON *json = list->child; json; json = json->next) {
        cg_column *column = &table->columns[table->column_count++];
        if (name_column(&n, json, column, err) != CG_OK)
            return cg_table_fail_column(table, column, err);
    }
    for (cg_target *target = table->targets; target < table->targets + table->target_count; target++) {
        cg_property_set properties = target->properties | target->constants.given;
        if (!target->is_resolved &&
            cg_group_resolve(table->builder, target->list, &target->group, properties, err) != CG_OK)
            return cg_table_fail_column(table, target->columns, err);
    }
    return check_partners(table, err);
}
