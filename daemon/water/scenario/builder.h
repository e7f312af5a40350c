// Makes scenarios from changes to properties, in the file's units:
//
//   cg_builder_start, the changes that all scenarios share, cg_builder_expect,
//   for each scenario cg_builder_next and its own changes, and then cg_builder_finish.
//
// A failure says what is wrong, and the caller adds where. Used by one thread at a time.
#pragma once
#include "base/task.h"
#include "water/scenario/no_effect.h"
#include "water/scenario/properties.h"

// What happens to one element, or to the network. Its values have passed cg_property_check.
typedef struct cg_change {
    cg_property_set given, scaled;
    int column;           // CG_NONE, or the cell that multiplies the one value given, of CG_CELL_PROPERTIES
    const char *category; // NULL, or the only demands that it reaches
    double value[CG_PROPERTY_COUNT];
} cg_change;

static inline void cg_change_clear(cg_change *change)
{
    change->given = change->scaled = 0;
    change->column = CG_NONE;
    change->category = NULL;
}

static inline void cg_change_put(cg_change *change, cg_property_form form, double value)
{
    change->given |= CG_BIT(form.property);
    change->scaled |= form.scales ? CG_BIT(form.property) : 0;
    change->value[form.property] = value;
}

// The owner frees every block together, and the scenarios last until then. `allocate` returns NULL when it fails.
typedef struct cg_allocator {
    void *owner;
    void *(*allocate)(void *owner, size_t count, size_t item_bytes, cg_error *err);
} cg_allocator;

typedef struct cg_growing_list {
    void *items;
    int count, capacity;
} cg_growing_list;

// What a scenario inherits from the shared changes.
typedef struct cg_inheritance {
    int spare_count;
    bool pressure_driven, has_trace_node;
    double min_pressure, required_pressure;
} cg_inheritance;

typedef struct cg_builder {
    const cg_model *model;
    cg_allocator memory;
    cg_task *task;
    bool takes_sources; // a table's cells may stay where they lie (cell_source.h)
    bool focuses;       // for the caller to set: the first junction that a scenario changes is its CG_FOCUS_NODE

    int scenario;       // CG_NONE while changes are shared
    int scenario_count; // once the shared changes have ended
    bool has_focus;
    cg_growing_list shared, listed, series, periods;
    cg_scenario_notes *notes;
    int *listed_first;
    cg_inheritance now, base;
    int most_spares;
    bool *takes_orders; // [link_count] once it is needed: a control, a rule or a speed pattern may change the link
    struct cg_leakage *leakage;   // once it is needed
    struct cg_shapes *shapes;     // likewise
    bool has_own_pressures;       // some junction has been given a limit of its own
    int *group_room;              // [node_count + link_count] or NULL: the caller's, for a group that is used at once
    struct cg_steps *steps;       // NULL unless the changes are those of a step (steps.h)
    cg_growing_list leak_changes; // of that step
    unsigned work;                // since the task was last polled
} cg_builder;

// The model and the task are borrowed, and the finished scenarios refer to neither.
cg_status cg_builder_start(const cg_model *model, cg_allocator memory, cg_task *task, cg_builder *out, cg_error *err);
cg_status cg_builder_expect(cg_builder *builder, int scenario_count, cg_error *err);
void cg_builder_next(cg_builder *builder);
cg_scenarios cg_builder_finish(cg_builder *builder); // before cg_builder_expect: the shared changes, as one scenario

cg_status cg_change_element(cg_builder *builder, const cg_change *change, cg_name_space space, int element,
                            cg_error *err);
cg_status cg_change_network(cg_builder *builder, const cg_change *change, cg_error *err);
// Gives a pattern these factors. If *pattern is CG_NONE it becomes a spare one, unless there are no factors.
cg_status cg_builder_factors(cg_builder *builder, const double *factors, size_t count, int *pattern, cg_error *err);

// Gives a curve at least one point. Once the scenario's tanks have been changed too, check that their curves cover
// them.
cg_status cg_change_curve(cg_builder *builder, int curve, const cg_point *points, size_t count, cg_error *err);
cg_status cg_builder_check_tanks(cg_builder *builder, cg_error *err);
cg_status cg_control_find(const cg_model *model, const char *position, int *out, cg_error *err); // such as "0"
cg_status cg_change_control(cg_builder *builder, const cg_change *change, int index, cg_error *err);

// Which of these properties, all given by one table, can be read from its cells. With `has_no_pipe`, one of
// its diameters is 0.
cg_property_set cg_builder_cell_properties(const cg_builder *builder, cg_property_set given, bool has_no_pipe);

cg_status cg_builder_make_room(cg_builder *builder, cg_growing_list *list, size_t extra, size_t item_bytes,
                               cg_error *err);
cg_status cg_builder_add(cg_builder *builder, cg_edit edit, cg_error *err);
cg_status cg_builder_add_period(cg_builder *builder, cg_period period, cg_error *err);
// Notes input of the present scenario that changes nothing. The first of `properties`, if any, names it.
void cg_builder_note(cg_builder *builder, cg_no_effect_kind kind, cg_name_space space, int element,
                     cg_property_set properties);
cg_status cg_builder_work(cg_builder *builder, unsigned steps, cg_error *err); // polls the task now and then

static inline void *cg_builder_alloc(const cg_builder *builder, size_t count, size_t item_bytes, cg_error *err)
{
    return builder->memory.allocate(builder->memory.owner, count, item_bytes, err);
}
