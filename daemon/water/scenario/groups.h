// Groups of elements that change together: those with a tag or a demand category, or all that can.
#pragma once
#include "water/scenario/properties.h"

typedef struct cg_group {
    const char *tag, *category; // or NULL
    cg_name_space space;
    int count;
    int *elements; // [count]
} cg_group;

// Sets the group's space from the properties that it is to be given. Fails if they do not suit one group.
cg_status cg_group_choose_space(cg_group *group, cg_property_set properties, cg_error *err);

bool cg_group_matches(const cg_model *model, const cg_group *group, int element);

// Lists the elements that match and have all the properties, and fails if there is none. `elements` must have room
// for every element of the space.
cg_status cg_group_find(const cg_model *model, cg_group *group, cg_property_set properties, cg_error *err);
