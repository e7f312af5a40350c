// What follows from the list of fields (shaders/water/fields/list.h) for the daemon and for cgctl: each field's name,
// the elements that have it, and its unit.
#pragma once
#include "shaders/water/fields/list.h"
#include "water/model/model.h"

typedef enum cg_field_elements {
    CG_FIELD_OF_NODES,
    CG_FIELD_OF_JUNCTIONS,
    CG_FIELD_OF_TANKS,
    CG_FIELD_OF_LINKS,
    CG_FIELD_OF_PUMPS
} cg_field_elements;

typedef enum cg_field_quantity {
    CG_MEASURES_LENGTH,
    CG_MEASURES_PRESSURE,
    CG_MEASURES_FLOW,
    CG_MEASURES_VELOCITY,
    CG_MEASURES_HEADLOSS, // a length, but for a pipe
    CG_MEASURES_SETTING,  // by the link's type
    CG_MEASURES_POWER,    // kW
    CG_MEASURES_PERCENT,
    CG_MEASURES_NUMBER,
    CG_MEASURES_CODE, // a byte, where the others are doubles
    CG_MEASURES_QUALITY,
    CG_MEASURES_QUALITY_RATE
} cg_field_quantity;

typedef enum cg_field_given { CG_GIVEN_BY_DEFAULT, CG_GIVEN_IN_ALL, CG_GIVEN_BY_NAME } cg_field_given;

typedef struct cg_field_kind {
    const char *name; // unique within its name space
    cg_field_elements elements;
    cg_field_quantity quantity;
    cg_field_given given;
    cg_name_space space; // CG_NODES or CG_LINKS
    bool is_code, needs_quality;
} cg_field_kind;

extern const cg_field_kind cg_field_kinds[CG_FIELD_COUNT];

int cg_field_find(cg_name_space space, const char *name); // or CG_NONE

// "junctions", "tanks" and so on.
const char *cg_field_elements_name(cg_field field);

// A field's unit is named by a member of a result's `units`, or is the same in every file. Both are NULL if it has
// none, or none that holds for every element.
const char *cg_field_unit_member(cg_field field);
const char *cg_field_fixed_unit(cg_field field);
