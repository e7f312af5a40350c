// What the files that read scenarios share. A failure here says what is wrong, and the caller adds where.
#pragma once
#include "methods/scenario/scenario.h"
#include "water/report/fields.h"
#include "water/scenario/no_effect.h"

typedef enum cg_property {
    CG_PROPERTY_DEMAND,
    CG_PROPERTY_ADD_DEMAND,
    CG_PROPERTY_EMITTER,
    CG_PROPERTY_PATTERN,
    CG_PROPERTY_LEVEL,
    CG_PROPERTY_HEAD,
    CG_PROPERTY_ROUGHNESS,
    CG_PROPERTY_DIAMETER,
    CG_PROPERTY_STATUS,
    CG_PROPERTY_SETTING,
    CG_PROPERTY_SPEED,
    CG_PROPERTY_SCHEDULE,
    CG_PROPERTY_LEAK_AREA,
    CG_PROPERTY_LEAK_EXPANSION,
    CG_PROPERTY_HOLD,
    CG_PROPERTY_START,
    CG_PROPERTY_END,
    CG_PROPERTY_MULTIPLIER, // from here on in the order of the engine's parameters
    CG_PROPERTY_DEMAND_MODEL,
    CG_PROPERTY_MIN_PRESSURE,
    CG_PROPERTY_REQUIRED_PRESSURE,
    CG_PROPERTY_PRESSURE_EXPONENT,
    CG_PROPERTY_COUNT
} cg_property;

#define CG_BIT(property) (1U << (unsigned)(property))

// Sets of properties.
enum {
    CG_OF_NODES = CG_BIT(CG_PROPERTY_ROUGHNESS) - 1,
    CG_OF_LINKS = CG_BIT(CG_PROPERTY_START) - 1 - CG_OF_NODES,
    CG_OF_TIME = CG_BIT(CG_PROPERTY_START) | CG_BIT(CG_PROPERTY_END),
    CG_OF_NETWORK = CG_BIT(CG_PROPERTY_COUNT) - CG_BIT(CG_PROPERTY_MULTIPLIER),
    CG_OF_SERIES = CG_BIT(CG_PROPERTY_PATTERN) | CG_BIT(CG_PROPERTY_SCHEDULE),
    // Their edits are proportional to the value, so the engine can read it from a table.
    CG_OF_CELLS = CG_BIT(CG_PROPERTY_DEMAND) | CG_BIT(CG_PROPERTY_ADD_DEMAND) | CG_BIT(CG_PROPERTY_EMITTER) |
                  CG_BIT(CG_PROPERTY_ROUGHNESS) | CG_BIT(CG_PROPERTY_DIAMETER),
};

// A property as it was named: "roughness", or "roughness_scale".
typedef struct cg_aspect {
    cg_property property;
    bool scales;
} cg_aspect;

// What happens to one element, or to the network. Words and IDs have become numbers, in the file's units.
typedef struct cg_change {
    unsigned given, scaled; // bits of properties
    int column;             // CG_NONE, or the cell that multiplies the one value given
    const char *category;   // NULL, or the only demands that it reaches
    double value[CG_PROPERTY_COUNT];
} cg_change;

static inline void cg_change_clear(cg_change *change)
{
    change->given = change->scaled = 0;
    change->column = CG_NONE;
    change->category = NULL;
}

static inline void cg_change_put(cg_change *change, cg_aspect aspect, double value)
{
    change->given |= CG_BIT(aspect.property);
    change->scaled |= aspect.scales ? CG_BIT(aspect.property) : 0;
    change->value[aspect.property] = value;
}

typedef struct cg_growing {
    void *items;
    int count, capacity;
} cg_growing;

// A pipe's leak area or expansion as the edits so far leave it: the engine knows only their sums at junctions.
typedef struct cg_leak_value {
    double shared, own;
    int scenario; // whose `own` it is
} cg_leak_value;

// What a scenario inherits from the shared edits.
typedef struct cg_inheritance {
    int spare_count;
    bool pressure_driven;
    double min_pressure, required_pressure;
} cg_inheritance;

typedef struct cg_editor {
    cg_call *call;
    const cg_model *model;
    int scenario;       // CG_NONE while edits are shared
    int scenario_count; // once the shared edits have ended
    bool focuses, has_focus;
    cg_growing shared, listed, series, periods;
    cg_scenario_notes *notes;
    int *listed_first;
    cg_inheritance now, base;
    int most_spares;
    bool has_leaks;       // in the file or in any scenario so far, once `leaks` is set
    cg_leak_value *leaks; // [2 * link_count] once one is changed
    int *members;         // [node_count + link_count] once needed: for a group that is used at once
    unsigned work;        // since the task was last polled
} cg_editor;

// ---- Names and values (scenario_values.c)

const char *cg_property_name(cg_property property);
bool cg_aspect_find(const char *name, unsigned among, cg_aspect *out);
cg_status cg_aspect_refuse(const char *name, unsigned among, cg_error *err); // suggests what was meant

void cg_aspect_range(cg_aspect aspect, double *least, double *most);
cg_status cg_aspect_check(cg_aspect aspect, double value, cg_error *err);
// A number or a word, checked; NaN for null. A list of factors is for the caller to handle.
cg_status cg_aspect_read(const cg_model *model, cg_aspect aspect, const cJSON *json, double *out, cg_error *err);

cg_status cg_element_find(const cg_model *model, cg_name_space space, const char *id, int *out, cg_error *err);
unsigned cg_element_properties(const cg_model *model, cg_name_space space, int element);
cg_status cg_element_refuse(const cg_model *model, cg_name_space space, int element, unsigned lacking, cg_error *err);

// The elements in `list`, which must have all the properties; or without one, those that have them and match the
// tag and the demand category, if these are not NULL.
typedef struct cg_group {
    const cJSON *list;
    const char *tag, *category;
    cg_name_space space; // set by cg_group_resolve, as are the elements, which go to elements.index if that is set
    cg_elements elements;
} cg_group;
cg_status cg_group_read(const cJSON *object, cg_group *out, cg_error *err); // from nodes, links, tag and category
cg_status cg_group_resolve(cg_editor *editor, cg_group *group, unsigned properties, cg_error *err);

// Puts the formatted place before the message.
cg_status cg_fail_within(cg_error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Likewise with the scenario's ID or number, and sets the field to LIST[number].
cg_status cg_fail_in_scenario(cg_error *err, const char *list, int number, const cJSON *id);

// ---- The lists of edits (scenario_editor.c)

cg_status cg_editor_start(cg_call *call, const cg_model *model, cg_editor *out, cg_error *err);
cg_status cg_editor_expect(cg_editor *editor, int scenario_count, cg_error *err); // ends the shared edits
void cg_editor_next(cg_editor *editor);                                           // begins each scenario's own
cg_scenarios cg_editor_finish(cg_editor *editor);

cg_status cg_editor_add(cg_editor *editor, cg_edit edit, cg_error *err);
cg_status cg_editor_add_period(cg_editor *editor, cg_period period, cg_error *err);
// Notes input of the present scenario that changes nothing. The first of `properties`, if any, names it.
void cg_editor_note(cg_editor *editor, cg_no_effect_kind kind, cg_name_space space, int element, unsigned properties);
cg_status cg_editor_work(cg_editor *editor, unsigned steps, cg_error *err); // polls the task now and then

// Gives a pattern these factors. If *pattern is CG_NONE it becomes a spare one, unless there are no factors.
cg_status cg_editor_factors(cg_editor *editor, const double *factors, size_t count, int *pattern, cg_error *err);

// ---- Changes as edits (scenario_changes.c)

cg_status cg_change_element(cg_editor *editor, const cg_change *change, cg_name_space space, int element,
                            cg_error *err);
cg_status cg_change_network(cg_editor *editor, const cg_change *change, cg_error *err);

// ---- Tables (scenario_table.c)

cg_status cg_scenario_table_read(cg_editor *editor, const cg_params *table, cg_scenario_set *out, cg_error *err);
