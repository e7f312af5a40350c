#include "water/study/calibrate/parameters.h"

#include "proto/number.h"
#include "water/scenario/builder.h"
#include "water/scenario/groups.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct choice {
    cg_group group;
    int pattern; // of the only demands that change, or CG_NONE
} choice;

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool follows_pattern(const cg_model *model, int node, int pattern)
{
    if (node >= model->junction_count)
        return model->tanks[node - model->junction_count].head_pattern == pattern;
    const cg_demand *first = model->demands + model->nodes[node].first_demand;
    for (const cg_demand *demand = first; demand < first + model->nodes[node].demand_count; demand++)
        if (demand->pattern == pattern)
            return true;
    return false;
}

static cg_status keep_with_pattern(const cg_model *model, const char *id, choice *c, cg_error *err)
{
    c->pattern = cg_model_find(model, CG_PATTERNS, id);
    if (c->pattern == CG_NONE)
        return cg_fail(err, CG_ERR_INPUT, "the network has no pattern '%.100s'", id);
    if (c->group.space != CG_NODES)
        return cg_fail(err, CG_ERR_INPUT, "a pattern chooses nodes, and this property is of links");
    const int count = c->group.count;
    c->group.count = 0;
    for (int i = 0; i < count; i++)
        if (follows_pattern(model, c->group.elements[i], c->pattern))
            c->group.elements[c->group.count++] = c->group.elements[i];
    return CG_OK;
}

// Above the first diameter and up to the second, so that ranges that meet share no link.
static cg_status keep_with_diameter(const cg_model *model, const char *range, cg_group *group, cg_error *err)
{
    const double slack = 1 + 1e-9; // for the change of units
    const char *dash = strchr(range, '-');
    double low = 0, high = 0;
    if (!dash || !cg_number_parse(range, (size_t)(dash - range), &low) ||
        !cg_number_parse(dash + 1, strlen(dash + 1), &high) || high < low)
        return cg_fail(err, CG_ERR_INPUT, "a range of diameters reads like diameter:100-200, not '%.60s'", range);
    if (group->space != CG_LINKS)
        return cg_fail(err, CG_ERR_INPUT, "a diameter chooses links, and this property is of nodes");
    const int count = group->count;
    group->count = 0;
    for (int i = 0; i < count; i++) {
        const double diameter = model->links[group->elements[i]].diameter_ft * model->units.diameter_per_ft;
        if (diameter > (low == high ? low / slack : low * slack) && diameter <= high * slack)
            group->elements[group->count++] = group->elements[i];
    }
    return CG_OK;
}

static cg_status find_listed(const cg_model *model, const char *list, cg_property_set property, cg_group *group,
                             bool *is_listed, cg_error *err)
{
    for (const char *at = list + strspn(list, " \t"); *at; at += strspn(at, " \t")) {
        char id[256];
        const size_t length = strcspn(at, " \t");
        snprintf(id, sizeof id, "%.*s", (int)length, at);
        at += length;
        const int element = cg_model_find(model, group->space, id);
        const char *meant = element == CG_NONE ? cg_model_suggest(model, group->space, id) : NULL;
        if (element == CG_NONE)
            return cg_fail(err, CG_ERR_INPUT, "the network has no %s '%.100s'%s%.100s%s",
                           group->space == CG_NODES ? "node" : "link", id, meant ? "; did you mean '" : "",
                           meant ? meant : "", meant ? "'?" : "");
        CG_TRY(cg_element_check(model, group->space, element, property, err));
        if (!is_listed[element])
            group->elements[group->count++] = element;
        is_listed[element] = true;
    }
    return CG_OK;
}

static cg_status choose_elements(cg_study *study, const char *text, cg_property_set property, choice *c, cg_error *err)
{
    const cg_model *model = study->model;
    const size_t most = (size_t)(model->node_count > model->link_count ? model->node_count : model->link_count);
    const char *pattern = after(text, "pattern:"), *range = after(text, "diameter:");
    c->group = (cg_group){.tag = after(text, "tag:"), .elements = cg_study_alloc(study, most, sizeof(int), err)};
    bool *is_listed = cg_study_alloc(study, most, sizeof *is_listed, err);
    if (!c->group.elements || !is_listed)
        return err->status;
    CG_TRY(cg_group_choose_space(&c->group, property, err));
    if (pattern || range || c->group.tag || strcmp(text, "all") == 0)
        CG_TRY(cg_group_find(model, &c->group, property, err));
    else
        CG_TRY(find_listed(model, text, property, &c->group, is_listed, err));
    if (pattern)
        CG_TRY(keep_with_pattern(model, pattern, c, err));
    if (range)
        CG_TRY(keep_with_diameter(model, range, &c->group, err));
    return c->group.count > 0 ? CG_OK : cg_fail(err, CG_ERR_INPUT, "'%.100s' matches no element", text);
}

static void *allocate(void *study, size_t count, size_t item_bytes, cg_error *err)
{
    return cg_study_alloc(study, count, item_bytes, err);
}

static cg_status edits_for(cg_study *study, const cg_group *group, cg_property_form form, double value,
                           cg_scenarios *out, cg_error *err)
{
    cg_builder builder;
    cg_change change;
    cg_change_clear(&change);
    cg_change_put(&change, form, value);
    CG_TRY(cg_property_check(form, value, err));
    CG_TRY(cg_builder_start(study->model, (cg_allocator){study, allocate}, study->request.task, &builder, err));
    if (!group->elements)
        CG_TRY(cg_change_network(&builder, &change, err));
    for (int i = 0; i < group->count; i++)
        CG_TRY(cg_change_element(&builder, &change, group->space, group->elements[i], err));
    *out = cg_builder_finish(&builder);
    return CG_OK;
}

// Operands are linear in a property's value, so the edits at two values give those that read it from a cell.
static cg_status make_edits(cg_study *study, const choice *c, int column, cg_parameter *p, cg_error *err)
{
    const double inner = p->low + (p->high - p->low) / 2; // a value of 0 may need no edit
    cg_scenarios at_low, at_inner, at_high;
    CG_TRY(edits_for(study, &c->group, p->form, p->low, &at_low, err));
    CG_TRY(edits_for(study, &c->group, p->form, inner, &at_inner, err));
    CG_TRY(edits_for(study, &c->group, p->form, p->high, &at_high, err));
    cg_edit *edits = cg_study_alloc(study, (size_t)at_high.shared_count, sizeof *edits, err);
    if (!edits)
        return err->status;
    bool varies = false;
    for (int e = 0; e < at_high.shared_count && at_inner.shared_count == at_high.shared_count; e++) {
        cg_edit edit = at_high.shared[e];
        if (c->pattern != CG_NONE && edit.kind == CG_EDIT_BASE_DEMAND &&
            study->model->demands[edit.index].pattern != c->pattern)
            continue;
        if (CG_EDITS_SHAPE(edit.kind)) // those take no cell
            return cg_fail(err, CG_ERR_INPUT, "%s cannot be calibrated", cg_property_form_name(p->form));
        if (edit.offset != at_inner.shared[e].offset) {
            edit.column = column;
            edit.factor = (edit.offset - at_inner.shared[e].offset) / (p->high - inner);
            edit.offset -= edit.factor * p->high;
            varies = true;
        }
        edits[p->edit_count++] = edit;
    }
    p->edits = edits;
    return varies ? CG_OK
                  : cg_fail(err, CG_ERR_INPUT, "%s changes nothing of these elements", cg_property_form_name(p->form));
}

static cg_property_set numeric_properties(void)
{
    cg_property_set set = 0;
    for (cg_property property = 0; property < CG_PROPERTY_COUNT; property++)
        set |= cg_properties[property].choices || cg_properties[property].least == cg_properties[property].most
                   ? 0
                   : CG_BIT(property);
    return set;
}

cg_status cg_parameters_add_group(cg_parameters *parameters, const cg_parameter_group *group, cg_study *study,
                                  cg_error *err)
{
    cg_parameter p = {.name = group->name, .pipe = CG_NONE, .low = group->low, .high = group->high};
    for (int i = 0; i < parameters->count; i++)
        if (strcmp(parameters->each[i].name, group->name) == 0)
            return cg_fail(err, CG_ERR_INPUT, "another group has this name");
    if (!cg_property_find(group->property, numeric_properties(), &p.form))
        return cg_fail(err, CG_ERR_INPUT,
                       "'%.60s' is no scenario field that holds a number, such as roughness_scale or demand_scale",
                       group->property);
    if (!(p.high - p.low > 1e-9 * fmax(fabs(p.high), 1e-9)))
        return cg_fail(err, CG_ERR_INPUT, "low (%g) must be below high (%g)", p.low, p.high);
    choice c = {.pattern = CG_NONE};
    if (!(CG_BIT(p.form.property) & CG_NETWORK_PROPERTIES))
        CG_TRY(choose_elements(study, group->elements, CG_BIT(p.form.property), &c, err));
    else if (strcmp(group->elements, "all") != 0)
        return cg_fail(err, CG_ERR_INPUT, "%s is of the whole network, so its elements are 'all'", group->property);
    if (c.pattern != CG_NONE && p.form.property == CG_PROPERTY_DEMAND && !p.form.scales)
        return cg_fail(err, CG_ERR_INPUT, "the demands of a pattern take demand_scale, not demand");
    CG_TRY(make_edits(study, &c, parameters->count, &p, err));
    const bool is_factor = p.form.scales || p.form.property == CG_PROPERTY_MULTIPLIER;
    p.element_count = c.group.count;
    p.value = p.prior = is_factor ? fmin(fmax(1, p.low), p.high) : (p.low + p.high) / 2;
    p.error = p.spread = (p.high - p.low) / sqrt(12);
    parameters->each[parameters->count++] = p;
    parameters->group_count++;
    return CG_OK;
}

cg_status cg_parameters_add_pipes(cg_parameters *parameters, double spread, cg_study *study, cg_error *err)
{
    const cg_model *model = study->model;
    cg_edit *edit = cg_study_alloc(study, (size_t)model->link_count, sizeof *edit, err);
    if (!edit)
        return err->status;
    for (int k = 0; k < model->link_count; k++) {
        if (model->links[k].type > CG_PIPE)
            continue;
        *edit = cg_edit_of(CG_EDIT_ROUGHNESS, k, CG_SCALE, 0);
        edit->column = parameters->count;
        edit->factor = 1;
        parameters->each[parameters->count++] = (cg_parameter){model->links[k].id,
                                                               {CG_PROPERTY_ROUGHNESS, true},
                                                               1,
                                                               k,
                                                               .low = fmax(1 - 4 * spread, 0.1),
                                                               .high = 1 + 4 * spread,
                                                               .prior = 1,
                                                               .spread = spread,
                                                               .value = 1,
                                                               .error = spread,
                                                               .edit_count = 1,
                                                               .edits = edit++};
    }
    return CG_OK;
}

static cg_status join_edits(const cg_parameters *parameters, int count, bool has_cells, cg_study *study,
                            cg_scenarios *out, cg_error *err)
{
    *out = study->base;
    size_t total = (size_t)out->shared_count;
    for (int i = 0; i < count; i++)
        total += (size_t)parameters->each[i].edit_count;
    cg_edit *edits = cg_study_alloc(study, total, sizeof *edits, err);
    if (!edits)
        return err->status;
    for (int e = 0; e < out->shared_count; e++)
        edits[e] = out->shared[e];
    for (const cg_parameter *p = parameters->each; p < parameters->each + count; p++) {
        for (const cg_edit *e = p->edits; e < p->edits + p->edit_count; e++)
            edits[out->shared_count++] =
                has_cells ? *e : cg_edit_of(e->kind, e->index, e->operation, e->factor * p->value + e->offset);
    }
    out->shared = edits;
    out->column_count = has_cells ? count : 0;
    return CG_OK;
}

cg_status cg_parameters_in_cells(const cg_parameters *parameters, int count, cg_study *study, cg_scenarios *out,
                                 cg_error *err)
{
    return join_edits(parameters, count, true, study, out, err);
}

cg_status cg_parameters_at_values(const cg_parameters *parameters, cg_study *study, cg_scenarios *out, cg_error *err)
{
    return join_edits(parameters, parameters->count, false, study, out, err);
}
