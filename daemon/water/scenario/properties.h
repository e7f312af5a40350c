// The table of what a scenario can change (property_list.h), and sets of its rows.
#pragma once
#include "base/error.h"
#include "water/scenario/property_list.h"
#include "water/scenario/scenario.h"

#include <stdint.h>

// What a property can belong to, as bits.
enum {
    CG_OF_NETWORK = 1 << 0,
    CG_OF_JUNCTION = 1 << 1,
    CG_OF_TANK = 1 << 2,
    CG_OF_RESERVOIR = 1 << 3,
    CG_OF_PIPE = 1 << 4, // with or without a check valve
    CG_OF_PUMP = 1 << 5,
    CG_OF_VALVE = 1 << 6, // one with a setting
    CG_OF_GPV = 1 << 7,
    CG_OF_PCV = 1 << 8, // which is a CG_OF_VALVE too
    CG_OF_CONTROL = 1 << 9,
    CG_OF_ANY_NODE = CG_OF_JUNCTION | CG_OF_TANK | CG_OF_RESERVOIR,
    CG_OF_ANY_VALVE = CG_OF_VALVE | CG_OF_GPV | CG_OF_PCV,
    CG_OF_ANY_LINK = CG_OF_PIPE | CG_OF_PUMP | CG_OF_ANY_VALVE,
};

// A property's traits, as bits.
enum {
    // One number of one element, which a single edit changes. At the change's end a sum is taken away again, and
    // anything else returns to the file's value.
    CG_PLAIN = 1 << 0,
    CG_SCALES = 1 << 1,         // it has a second form, NAME_scale, that multiplies
    CG_IN_CELLS = 1 << 2,       // like a plain one, its edits are linear in the value, so they can read it from a table
    CG_IS_SERIES = 1 << 3,      // its value is a pattern
    CG_IS_TIME = 1 << 4,        // of the change that it is part of
    CG_QUALIFIES = 1 << 5,      // it says when or how firmly the rest of the change applies
    CG_BY_CATEGORY = 1 << 6,    // it can be given to one category of demands
    CG_IN_SAVED_STATE = 1 << 7, // a saved state holds its value
    CG_IDLE_AT_ZERO = 1 << 8,   // a table of numbers may have a 0 for "not given"
    CG_IS_YES_OR_NO = 1 << 9,
    CG_IS_UNTIMED = 1 << 10, // it holds for the whole run
    CG_IS_CURVE = 1 << 11,   // its value is a curve
    CG_IS_MOMENT = 1 << 12,  // its value is a time, though not that of its change
    CG_NOT_IN_FILES = 1 << 13,
    CG_OF_QUALITY = 1 << 20, // it changes water quality alone (quality_changes.c)
    CG_IS_NODE = 1 << 21,    // its value is a node
};

// What a value measures, in the file's unit.
typedef enum cg_property_quantity {
    CG_QUANTITY_NUMBER,
    CG_QUANTITY_FLOW,
    CG_QUANTITY_LENGTH,
    CG_QUANTITY_AREA,
    CG_QUANTITY_PRESSURE,
    CG_QUANTITY_DIAMETER,
    CG_QUANTITY_ROUGHNESS,
    CG_QUANTITY_EMITTER,
    CG_QUANTITY_LEAKAGE,
    CG_QUANTITY_SETTING, // depends on the link's type
    CG_QUANTITY_TIME,
    CG_QUANTITY_QUALITY,
    CG_QUANTITY_SOURCE, // a concentration, or for a source of mass a mass a minute
    CG_QUANTITY_BULK_RATE,
    CG_QUANTITY_WALL_RATE,
    CG_QUANTITY_COUNT
} cg_property_quantity;

extern const char *const cg_quantity_names[CG_QUANTITY_COUNT]; // as in a result's `units`, where that has them

// The file's units per internal unit; 1 for a setting.
double cg_quantity_scale(const cg_units *units, cg_property_quantity quantity);

#define CG_PROPERTY_ID(id, ...) CG_PROPERTY_##id,
typedef enum cg_property { CG_PROPERTY_LIST(CG_PROPERTY_ID) CG_PROPERTY_COUNT } cg_property;

enum { CG_MAX_PROPERTY_WORDS = 6 };

typedef struct cg_property_row {
    const char *name, *scale_name; // the second is NULL without CG_SCALES
    unsigned elements, traits;
    cg_property_quantity quantity;
    double least, most; // of both forms
    const char *description;
    const char *choices;                      // of one that takes no fractions: what to say of any other value
    const char *words[CG_MAX_PROPERTY_WORDS]; // for the values 0, 1 and so on; the rest are NULL
    int edit;                                 // of a plain one, or one of quality: the kind of its edit
    int parameter;                            // of the network's: the index of its CG_EDIT_PARAMETER
    int operation;                            // of either, when it is not scaled: CG_SET unless the row says otherwise
} cg_property_row;

extern const cg_property_row cg_properties[CG_PROPERTY_COUNT];

// ---- Sets of properties

typedef uint64_t cg_property_set;
_Static_assert(CG_PROPERTY_COUNT <= 64, "a cg_property_set has a bit for each property");

#define CG_BIT(property) ((cg_property_set)1 << (unsigned)(property))

static inline cg_property cg_property_first(cg_property_set set) // which is not empty
{
    return (cg_property)__builtin_ctzll(set);
}

#define CG_BIT_IF_OF(id, name, of, ...) | ((elements & (of)) ? CG_BIT(CG_PROPERTY_##id) : 0)
#define CG_BIT_IF_WITH(id, name, of, with, ...) | ((traits & (with)) ? CG_BIT(CG_PROPERTY_##id) : 0)

// Those of any of these elements, and those with any of these traits. Both fold to constants.
__attribute__((always_inline)) static inline cg_property_set cg_properties_of(unsigned elements)
{
    return 0 CG_PROPERTY_LIST(CG_BIT_IF_OF);
}

__attribute__((always_inline)) static inline cg_property_set cg_properties_with(unsigned traits)
{
    return 0 CG_PROPERTY_LIST(CG_BIT_IF_WITH);
}

#define CG_TIME_PROPERTIES cg_properties_with(CG_IS_TIME)
#define CG_SERIES_PROPERTIES cg_properties_with(CG_IS_SERIES)
#define CG_CELL_PROPERTIES cg_properties_with(CG_PLAIN | CG_IN_CELLS)
#define CG_NETWORK_PROPERTIES cg_properties_of(CG_OF_NETWORK)
#define CG_NODE_PROPERTIES (cg_properties_of(CG_OF_ANY_NODE) & ~CG_TIME_PROPERTIES)
#define CG_LINK_PROPERTIES (cg_properties_of(CG_OF_ANY_LINK) & ~CG_TIME_PROPERTIES)

// ---- Names and values

// A property as it was named: "roughness", or "roughness_scale".
typedef struct cg_property_form {
    cg_property property;
    bool scales;
} cg_property_form;

bool cg_property_find(const char *name, cg_property_set among, cg_property_form *out);
const char *cg_property_form_name(cg_property_form form);
cg_status cg_property_check(cg_property_form form, double value, cg_error *err); // against its range

typedef struct cg_property_names {
    char text[CG_PROPERTY_COUNT * 32];
} cg_property_names;

// "a, b, c", with `last_separator` in place of the last ", ".
cg_property_names cg_properties_listed(cg_property_set set, const char *last_separator);

// ---- The properties of a node or a link

cg_property_set cg_element_properties(const cg_model *model, cg_name_space space, int element);
// Fails with CG_ERR_INPUT unless it has all of these.
cg_status cg_element_check(const cg_model *model, cg_name_space space, int element, cg_property_set properties,
                           cg_error *err);
