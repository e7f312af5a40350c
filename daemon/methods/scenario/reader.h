// What the files that read scenarios from JSON share. A failure here says what is wrong, and the caller adds where.
#pragma once
#include "methods/scenario/scenario.h"
#include "water/scenario/builder.h"
#include "water/scenario/groups.h"

// ---- Names and values (values.c)

cg_status cg_property_refuse(const char *name, cg_property_set among, cg_error *err); // suggests what was meant
// A number or a word, checked; NaN for null. A list of factors is for the caller to handle.
cg_status cg_property_read(const cg_model *model, cg_property_form form, const cJSON *json, double *out, cg_error *err);
cg_status cg_element_find(const cg_model *model, cg_name_space space, const char *id, int *out, cg_error *err);

// Puts the formatted place before the message.
cg_status cg_fail_within(cg_error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Likewise with the scenario's ID or number, and sets the field to LIST[number].
cg_status cg_fail_in_scenario(cg_error *err, const char *list, int number, const cJSON *id);

// ---- Objects (scenario.c, shapes.c)

// Adds one member of an object to a change.
cg_status cg_change_read(cg_builder *builder, const cJSON *item, cg_property_set among, cg_change *change,
                         cg_error *err);
cg_status cg_entry_doubles(const cg_params *map, const cJSON *entry, cg_doubles *out, cg_error *err); // one of a map's
// A scenario's `curves` and `controls`, which may be NULL.
cg_status cg_curves_read(cg_builder *builder, const cJSON *map, cg_error *err);
cg_status cg_controls_read(cg_builder *builder, const cJSON *map, cg_error *err);

// ---- Groups (groups.c)

// From tag and category. `list` is the object's nodes or links, or NULL.
cg_status cg_group_read(const cJSON *object, const cJSON **list, cg_group *out, cg_error *err);
// Finds the elements: those in the list, which must have all the properties, or else those that match and have them.
// Where group->elements is set, it has room for every node or link.
cg_status cg_group_resolve(cg_builder *builder, const cJSON *list, cg_group *group, cg_property_set properties,
                           cg_error *err);

// ---- Tables (table.c)

cg_status cg_scenario_table_read(cg_builder *builder, const cg_params *table, cg_scenario_set *out, cg_error *err);
