// Each edit here means what it means to the engine, in shaders/water/round/edits.h.
#include "water/scenario/edited_model.h"
#include "water/scenario/edit_kinds.h"
#include "water/scenario/edited_shapes.h"
#include "water/scenario/quality_edits.h"

#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// An edit whose operand and time have been read from the scenario's cells.
typedef struct entry {
    cg_edit edit;
    const double *factors; // of a pattern, or a curve's points
    int rank;              // the scenario's own edits at the start follow the shared ones
    int place;
} entry;

typedef struct editing {
    cg_edited_model *edited;
    const cg_scenarios *scenarios;
    const double *cells; // the scenario's row, or NULL
    int time_s;
    cg_task *task;
    entry *entries;
    int entry_count, due_count;
} editing;

static cg_status allocate(const editing *e, size_t count, size_t item_bytes, void **out, cg_error *err)
{
    *out = NULL;
    CG_TRY(cg_task_reserve(e->task, (count + 1) * item_bytes, err));
    *out = calloc(count + 1, item_bytes);
    return *out ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for the network as its scenario changes it");
}

static double cell(const editing *e, int column)
{
    return e->cells ? e->cells[column] : NAN;
}

static void list_edit(editing *e, cg_edit edit, bool is_own)
{
    const double time_s = edit.time_column == CG_NONE ? edit.time_s : cell(e, edit.time_column);
    const double value = edit.column == CG_NONE ? 0 : cell(e, edit.column);
    if (isnan(time_s) || isnan(value) || time_s > CG_MAX_TIME_S)
        return;
    const double *factors = NULL;
    if (edit.kind == CG_EDIT_PATTERN || edit.kind == CG_EDIT_CURVE)
        factors = edit.column == CG_NONE ? e->scenarios->series + (int)edit.factor : e->cells + edit.column;
    else
        edit.offset += edit.factor * value;
    if (edit.time_column != CG_NONE)
        edit.time_s = (int)fmax(time_s, 0);
    edit.column = edit.time_column = CG_NONE;
    const bool is_due = edit.time_s <= e->time_s;
    e->entries[e->entry_count] = (entry){edit, factors, is_due ? is_own : 2, e->entry_count};
    e->entry_count++;
    e->due_count += is_due;
}

static int compare_entries(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank - b->rank;
    return a->edit.time_s != b->edit.time_s ? a->edit.time_s - b->edit.time_s : a->place - b->place;
}

static cg_status list_edits(editing *e, int scenario, cg_error *err)
{
    const cg_scenarios *all = e->scenarios;
    const int first = all->listed_first ? all->listed_first[scenario] : 0;
    const int own_count = all->listed_first ? all->listed_first[scenario + 1] - first : 0;
    void *memory = NULL;
    CG_TRY(allocate(e, (size_t)all->shared_count + (size_t)own_count, sizeof(entry), &memory, err));
    e->entries = memory;
    for (int i = 0; i < all->shared_count; i++)
        list_edit(e, all->shared[i], false);
    for (int i = 0; i < own_count; i++)
        list_edit(e, all->listed[first + i], true);
    qsort(e->entries, (size_t)e->entry_count, sizeof(entry), compare_entries);

    CG_TRY(allocate(e, (size_t)(e->entry_count - e->due_count), sizeof(cg_edit), &memory, err));
    e->edited->later = memory;
    for (int i = e->due_count; i < e->entry_count; i++)
        e->edited->later[e->edited->later_count++] = e->entries[i].edit;
    return CG_OK;
}

// The copy of an array that is to be edited, with room for more; otherwise, or after a failure, the array itself.
static void *copy_if(const editing *e, bool is_edited, void *array, size_t count, size_t more, size_t item_bytes,
                     cg_error *failure)
{
    void *copy = NULL;
    if (!is_edited || failure->status != CG_OK)
        return array;
    failure->status = allocate(e, count + more, item_bytes, &copy, failure);
    if (copy && count > 0)
        memcpy(copy, array, count * item_bytes);
    return copy ? copy : array;
}

// A tank, a pump or a control may follow from an edit to something else. There are few, so any such edit copies all.
static void copy_shapes(const editing *e, cg_error *failure)
{
    bool is_shaped = false, is_raised = false;
    size_t new_points = 0;
    for (const entry *it = e->entries; it < e->entries + e->due_count; it++) {
        const int kind = it->edit.kind;
        is_raised |= kind == CG_EDIT_ELEVATION;
        is_shaped |=
            is_raised || CG_EDITS_SHAPE(kind) || (kind == CG_EDIT_PARAMETER && it->edit.index == CG_ENERGY_PRICE);
        new_points += kind == CG_EDIT_CURVE ? (size_t)it->edit.offset : 0;
    }
    cg_model *m = &e->edited->model;
    const cg_model *original = e->edited->original;
    m->tanks = copy_if(e, is_shaped && m->tanks == original->tanks, m->tanks, (size_t)m->tank_count, 0, sizeof(cg_tank),
                       failure);
    m->pumps = copy_if(e, is_shaped && m->pumps == original->pumps, m->pumps, (size_t)m->pump_count, 0, sizeof(cg_pump),
                       failure);
    m->controls = copy_if(e, is_shaped, m->controls, (size_t)m->control_count, 0, sizeof(cg_control), failure);
    m->curves = copy_if(e, new_points > 0, m->curves, (size_t)m->curve_count, 0, sizeof(cg_curve), failure);
    m->curve_points = copy_if(e, new_points > 0, m->curve_points, (size_t)m->curve_point_count, new_points,
                              sizeof(cg_point), failure);
    m->elevation_ft = copy_if(e, is_raised, m->elevation_ft, (size_t)m->junction_count, 0, sizeof(double), failure);
}

static cg_status copy_edited_arrays(const editing *e, cg_error *err)
{
    bool has[CG_MAX_EDIT_KINDS] = {0}, has_node_number = false, has_link_number = false;
    size_t new_factors = 0;
    const size_t spares = (size_t)e->scenarios->spare_pattern_count;
    for (const entry *it = e->entries; it < e->entries + e->due_count; it++) {
        const cg_edit_kind *kind = &cg_edit_kinds[it->edit.kind];
        has[it->edit.kind] = true;
        const bool is_of_quality = CG_EDITS_QUALITY(it->edit.kind);
        has_node_number |= (kind->is_number || is_of_quality) && kind->target == CG_EDITS_NODES;
        has_link_number |= cg_edit_is_link_value(&it->edit) || (is_of_quality && kind->target != CG_EDITS_NODES);
        new_factors += it->edit.kind == CG_EDIT_PATTERN ? (size_t)it->edit.offset : 0;
    }
    has_link_number |=
        has[CG_EDIT_HOLD] || has[CG_EDIT_LINK_CURVE] || has[CG_EDIT_LEAK_AREA] || has[CG_EDIT_LEAK_EXPANSION];
    cg_model *m = &e->edited->model;
    if (new_factors + (size_t)m->factor_count >= INT32_MAX)
        return cg_fail(err, CG_ERR_LIMIT, "the scenario's patterns have too many factors");
    cg_error failure = {0};
    const bool patterns = has[CG_EDIT_PATTERN] || spares > 0;
    m->patterns = copy_if(e, patterns, m->patterns, (size_t)m->pattern_count, spares, sizeof(cg_pattern), &failure);
    m->factors = copy_if(e, patterns, m->factors, (size_t)m->factor_count, new_factors + 1, sizeof(double), &failure);
    m->demands = copy_if(e, has[CG_EDIT_BASE_DEMAND] || has[CG_EDIT_DEMAND_PATTERN], m->demands,
                         (size_t)m->demand_count, 0, sizeof(cg_demand), &failure);
    m->nodes =
        copy_if(e, has_node_number || has[CG_EDIT_HEAD], m->nodes, (size_t)m->node_count, 0, sizeof(cg_node), &failure);
    m->tanks = copy_if(e, has[CG_EDIT_HEAD] || has[CG_EDIT_HEAD_PATTERN] || has[CG_EDIT_GLOBAL_BULK], m->tanks,
                       (size_t)m->tank_count, 0, sizeof(cg_tank), &failure);
    m->links = copy_if(e, has_link_number || has[CG_EDIT_STATUS] || has[CG_EDIT_SETTING], m->links,
                       (size_t)m->link_count, 0, sizeof(cg_link), &failure);
    m->pumps = copy_if(e, has[CG_EDIT_SPEED_PATTERN], m->pumps, (size_t)m->pump_count, 0, sizeof(cg_pump), &failure);
    copy_shapes(e, &failure);
    if (failure.status != CG_OK)
        *err = failure;
    return failure.status;
}

static void add_spare_patterns(cg_model *model, int count)
{
    if (count == 0)
        return;
    for (int i = 0; i < count; i++)
        model->patterns[model->pattern_count++] = (cg_pattern){"scenario", model->factor_count, 1};
    model->factors[model->factor_count++] = 1;
}

static void edit_pattern(cg_model *model, const entry *it)
{
    cg_pattern *pattern = &model->patterns[it->edit.index];
    pattern->first = model->factor_count;
    pattern->count = (int)it->edit.offset;
    memcpy(model->factors + pattern->first, it->factors, (size_t)pattern->count * sizeof(double));
    model->factor_count += pattern->count;
}

static void change(double *value, const cg_edit *edit)
{
    *value = cg_edit_applied(edit, *value);
}

static void edit_options(cg_options *options, const cg_edit *edit)
{
    if (edit->index == CG_DEMAND_MULTIPLIER)
        change(&options->demand_multiplier, edit);
    else if (edit->index == CG_PRESSURE_DRIVEN)
        options->pressure_driven = cg_edit_applied(edit, options->pressure_driven) != 0;
    else if (edit->index == CG_MIN_PRESSURE_FT)
        change(&options->min_pressure_ft, edit);
    else if (edit->index == CG_REQUIRED_PRESSURE_FT)
        change(&options->required_pressure_ft, edit);
    else if (edit->index == CG_PRESSURE_EXPONENT)
        change(&options->pressure_exponent, edit);
    else if (edit->index == CG_ACCURACY)
        change(&options->accuracy, edit);
    else if (edit->index == CG_EMITTER_BACKFLOW)
        options->emitter_backflow = edit->offset != 0;
    else if (edit->index == CG_CORRECTED)
        options->corrected = edit->offset != 0;
}

static void edit_head(cg_model *model, const cg_edit *edit)
{
    const int index = edit->index - model->junction_count;
    cg_tank *tank = &model->tanks[index];
    cg_node *node = &model->nodes[edit->index];
    if (tank->area_ft2 == 0) {
        const double head_ft = cg_edit_applied(edit, tank->initial_head_ft);
        if (node->elevation_ft == tank->initial_head_ft)
            node->elevation_ft = head_ft;
        tank->initial_head_ft = tank->min_head_ft = tank->max_head_ft = head_ft;
        return;
    }
    const bool sets_level = edit->operation == CG_SET_LEVEL;
    const double datum_ft = sets_level || edit->operation == CG_SCALE ? node->elevation_ft : 0;
    const double head_ft =
        datum_ft + (sets_level ? edit->offset : cg_edit_applied(edit, tank->initial_head_ft - datum_ft));
    tank->initial_head_ft = fmin(fmax(head_ft, tank->min_head_ft), tank->max_head_ft);
    tank->initial_volume_ft3 = cg_model_tank_volume_ft3(model, index, tank->initial_head_ft);
}

void cg_link_operate(cg_link *link, const cg_edit *edit)
{
    const bool is_pump = link->type == CG_PUMP;
    if (link->is_absent)
        return;
    if (edit->kind == CG_EDIT_HOLD) {
        link->is_held = edit->offset != 0;
    } else if (edit->kind == CG_EDIT_STATUS) {
        link->state = edit->offset > 0 ? CG_OPEN : CG_CLOSED;
        link->setting = is_pump ? (double)(link->state == CG_OPEN) : CG_NO_SETTING;
    } else if (edit->kind == CG_EDIT_SETTING && (edit->operation == CG_SET || link->setting != CG_NO_SETTING)) {
        change(&link->setting, edit);
        link->state = !is_pump ? CG_ACTIVE : link->setting > 0 ? CG_OPEN : CG_CLOSED;
    }
}

static void apply(cg_model *model, const entry *it)
{
    const cg_edit *edit = &it->edit;
    const int i = edit->index;
    switch (edit->kind) {
    case CG_EDIT_PARAMETER:
        edit_options(&model->options, edit);
        break;
    case CG_EDIT_PATTERN:
        edit_pattern(model, it);
        break;
    case CG_EDIT_BASE_DEMAND:
        change(&model->demands[i].base_cfs, edit);
        break;
    case CG_EDIT_DEMAND_PATTERN:
        model->demands[i].pattern = (int)edit->offset;
        break;
    case CG_EDIT_EMITTER:
        model->nodes[i].emitter_coefficient = fmax(cg_edit_applied(edit, model->nodes[i].emitter_coefficient), 0);
        break;
    case CG_EDIT_HEAD:
        edit_head(model, edit);
        break;
    case CG_EDIT_HEAD_PATTERN:
        model->tanks[i - model->junction_count].head_pattern = (int)edit->offset;
        break;
    case CG_EDIT_STATUS:
    case CG_EDIT_SETTING:
    case CG_EDIT_HOLD:
        cg_link_operate(&model->links[i], edit);
        break;
    case CG_EDIT_LEAK_AREA:
        change(&model->links[i].leak_area, edit);
        break;
    case CG_EDIT_LEAK_EXPANSION:
        change(&model->links[i].leak_expansion, edit);
        break;
    case CG_EDIT_SPEED_PATTERN:
        model->pumps[model->links[i].pump].speed_pattern = (int)edit->offset;
        break;
    default:
        if (cg_edit_kinds[edit->kind].is_number)
            change(cg_edit_number(model, edit->kind, i), edit);
        if (cg_edit_is_link_value(edit))
            model->links[i].wall_per_day = cg_model_wall_per_day(model, &model->links[i]);
        break;
    }
}

static cg_status edit_model(editing *e, int scenario, cg_error *err)
{
    CG_TRY(list_edits(e, scenario, err));
    CG_TRY(copy_edited_arrays(e, err));
    add_spare_patterns(&e->edited->model, e->scenarios->spare_pattern_count);
    for (const entry *it = e->entries; it < e->entries + e->due_count; it++) {
        if (CG_EDITS_QUALITY(it->edit.kind))
            cg_quality_edit_model(&e->edited->model, e->edited->original, &it->edit);
        else if (!cg_shape_edit_model(&e->edited->model, e->edited->original, &it->edit, it->factors))
            apply(&e->edited->model, it);
    }
    cg_shape_finish_model(&e->edited->model, e->edited->original);
    return CG_OK;
}

cg_status cg_edited_model_init(cg_edited_model *edited, const cg_model *original, const cg_scenarios *scenarios,
                               int scenario, int time_s, cg_task *task, cg_error *err)
{
    *edited = (cg_edited_model){.model = *original, .original = original};
    if (!scenarios)
        return CG_OK;
    editing e = {.edited = edited, .scenarios = scenarios, .time_s = time_s, .task = task};
    assert(scenarios->source_count == 0);
    if (scenarios->cells && !scenarios->draws)
        e.cells = scenarios->cells + (size_t)scenario * (size_t)scenarios->column_count;
    const cg_status status = edit_model(&e, scenario, err);
    free(e.entries);
    return status;
}

static void free_copy(void *array, const void *original)
{
    if (array != original)
        free(array);
}

void cg_edited_model_release(cg_edited_model *edited)
{
    const cg_model *original = edited->original;
    if (!original)
        return;
    free_copy(edited->model.patterns, original->patterns);
    free_copy(edited->model.factors, original->factors);
    free_copy(edited->model.demands, original->demands);
    free_copy(edited->model.nodes, original->nodes);
    free_copy(edited->model.tanks, original->tanks);
    free_copy(edited->model.links, original->links);
    free_copy(edited->model.pumps, original->pumps);
    free_copy(edited->model.controls, original->controls);
    free_copy(edited->model.curves, original->curves);
    free_copy(edited->model.curve_points, original->curve_points);
    free_copy(edited->model.elevation_ft, original->elevation_ft);
    free(edited->later);
    *edited = (cg_edited_model){0};
}
