// Changes to a pipe's leakage, which is in proportion to its length. The engine knows only the sum of the leaks at each
// junction, so a change becomes the difference that it makes to those sums.
#include "water/scenario/change_step.h"
#include "water/scenario/steps.h"

enum { AREA, EXPANSION, LEAK_TERMS };

typedef struct pipe_leak {
    double term[LEAK_TERMS];
    double stretch;                 // its length over the file's
    bool is_absent;                 // its diameter is 0, so it leaks nothing
    bool terms_vary, length_varies; // with time or from a cell, so that the values above do not hold throughout
} pipe_leak;

// A pipe as the changes so far leave it.
typedef struct tracked_pipe {
    pipe_leak shared, own;
    int scenario; // whose `own` it is
} tracked_pipe;

struct cg_leakage {
    bool has_leaks;       // in the file or in any scenario so far
    tracked_pipe pipes[]; // [link_count]
};

static cg_status start_tracking(cg_builder *builder, cg_error *err)
{
    const cg_model *model = builder->model;
    struct cg_leakage *leakage =
        cg_builder_alloc(builder, 1, sizeof *leakage + (size_t)model->link_count * sizeof(tracked_pipe), err);
    if (!leakage)
        return err->status;
    const struct cg_leakage *base = builder->steps ? builder->steps->base_builder.leakage : NULL;
    leakage->has_leaks = base && base->has_leaks;
    for (int k = 0; k < model->link_count; k++) {
        const cg_link *link = &model->links[k];
        const pipe_leak leak =
            base ? base->pipes[k].shared : (pipe_leak){.term = {link->leak_area, link->leak_expansion}, .stretch = 1};
        leakage->pipes[k] = (tracked_pipe){leak, leak, CG_NONE};
        leakage->has_leaks |= link->leak_area != 0 || link->leak_expansion != 0;
    }
    builder->leakage = leakage;
    return CG_OK;
}

// The pipe in the present scenario, or in all while changes are shared.
static pipe_leak *present_leak(const cg_change_step *s)
{
    tracked_pipe *pipe = &s->builder->leakage->pipes[s->element];
    if (s->builder->scenario == CG_NONE)
        return &pipe->shared;
    if (pipe->scenario == s->builder->scenario)
        return &pipe->own;
    pipe->scenario = s->builder->scenario;
    pipe->own = pipe->shared;
    const cg_leak_factors *earlier = s->builder->steps ? cg_steps_earlier_leak(s->builder, s->element) : NULL;
    if (earlier) {
        pipe->own.term[AREA] = earlier->area;
        pipe->own.term[EXPANSION] = earlier->expansion;
        pipe->own.stretch = earlier->stretch;
    }
    return &pipe->own;
}

// The values that a scale applies to: in a step, those of the base scenario.
static const pipe_leak *scaled_leak(const cg_change_step *s)
{
    return s->builder->steps ? &s->builder->leakage->pipes[s->element].shared : present_leak(s);
}

// From this time on, the pipe's ends leak what this much more of a term gives at the file's length.
static cg_status add_to_ends(const cg_change_step *s, int time_s, int term, double more)
{
    double shares[LEAK_TERMS];
    if (present_leak(s)->is_absent)
        return CG_OK;
    cg_leak_shares(s->model, s->element, &shares[AREA], &shares[EXPANSION]);
    const int kind = term == AREA ? CG_EDIT_FIXED_LEAK : CG_EDIT_GROWING_LEAK;
    const int ends[] = {s->model->links[s->element].from, s->model->links[s->element].to};
    for (int i = 0; i < 2 && more != 0; i++) {
        cg_edit edit = cg_edit_of(kind, ends[i], CG_ADD, more * shares[term]);
        edit.time_s = time_s;
        if (ends[i] < s->model->junction_count)
            CG_TRY(cg_builder_add(s->builder, edit, s->err));
    }
    return CG_OK;
}

static cg_status refuse_both(const cg_change_step *s)
{
    return cg_fail(s->err, CG_ERR_INPUT,
                   "pipe '%.100s' leaks in proportion to its length, so a timed length must be the last change to "
                   "either, and no length can follow a timed leak",
                   s->model->links[s->element].id);
}

static cg_status change_term(const cg_change_step *s, cg_property property, int term)
{
    if (!cg_step_has(s, property))
        return CG_OK;
    if (!s->builder->leakage)
        CG_TRY(start_tracking(s->builder, s->err));
    pipe_leak *leak = present_leak(s);
    const double before = leak->term[term];
    const double after = s->change->value[property] * (cg_step_scales(s, property) ? scaled_leak(s)->term[term] : 1);
    s->builder->leakage->has_leaks |= after != 0;
    if (cg_step_scales(s, property) && !s->builder->leakage->has_leaks)
        cg_builder_note(s->builder, CG_SCALES_NO_LEAK, CG_LINKS, s->element, 0);
    if (after == before)
        return CG_OK;
    if (s->builder->steps && leak->terms_vary)
        return cg_fail(s->err, CG_ERR_INPUT,
                       "the leak of pipe '%.100s' is timed by the simulation's scenario, so no step can change it",
                       s->model->links[s->element].id);
    if (leak->length_varies)
        return refuse_both(s);
    leak->terms_vary |= s->start_s != CG_NONE;
    CG_TRY(cg_step_edit(s, cg_properties[property].edit, s->element, CG_SET, after, before));
    const double more = (after - before) * leak->stretch;
    CG_TRY(add_to_ends(s, s->start_s, term, more));
    if (s->end_s != CG_NONE)
        return add_to_ends(s, s->end_s, term, -more);
    leak->term[term] = after;
    return CG_OK;
}

static cg_status change_length(const cg_change_step *s)
{
    if (!cg_step_has(s, CG_PROPERTY_LENGTH))
        return CG_OK;
    if (!s->builder->leakage)
        CG_TRY(start_tracking(s->builder, s->err));
    pipe_leak *leak = present_leak(s);
    const bool leaks = leak->term[AREA] != 0 || leak->term[EXPANSION] != 0, is_cell = s->change->column != CG_NONE;
    if (leak->terms_vary || (leaks && leak->length_varies))
        return refuse_both(s);
    if (leaks && is_cell)
        return cg_fail(s->err, CG_ERR_INPUT, "pipe '%.100s' leaks, so its length cannot be read from a cell",
                       s->model->links[s->element].id);
    const double value = s->change->value[CG_PROPERTY_LENGTH];
    const double file_length = s->model->links[s->element].length_ft * s->model->units.length_per_ft;
    const double stretch =
        cg_step_scales(s, CG_PROPERTY_LENGTH) ? scaled_leak(s)->stretch * value : value / file_length;
    for (int term = 0; term < LEAK_TERMS; term++) {
        CG_TRY(add_to_ends(s, s->start_s, term, (stretch - leak->stretch) * leak->term[term]));
        if (s->end_s != CG_NONE)
            CG_TRY(add_to_ends(s, s->end_s, term, (1 - stretch) * leak->term[term]));
    }
    leak->stretch = stretch;
    leak->length_varies |= is_cell || s->start_s != CG_NONE;
    return CG_OK;
}

static cg_status change_presence(const cg_change_step *s)
{
    if (!cg_step_has(s, CG_PROPERTY_DIAMETER) || s->change->column != CG_NONE ||
        s->model->links[s->element].type > CG_PIPE)
        return CG_OK;
    const bool is_zero = s->change->value[CG_PROPERTY_DIAMETER] == 0;
    if (is_zero && !s->builder->leakage)
        CG_TRY(start_tracking(s->builder, s->err));
    pipe_leak *leak = s->builder->leakage ? present_leak(s) : NULL;
    if (!leak || leak->is_absent == is_zero || (!is_zero && cg_step_scales(s, CG_PROPERTY_DIAMETER)))
        return CG_OK;
    const bool leaks = leak->term[AREA] != 0 || leak->term[EXPANSION] != 0;
    if (leak->terms_vary || (leaks && (leak->length_varies || s->builder->steps || s->start_s != CG_NONE)))
        return cg_fail(s->err, CG_ERR_INPUT,
                       "pipe '%.100s' leaks, so it can have a diameter of 0 only if neither that nor its leak changes "
                       "during the run",
                       s->model->links[s->element].id);
    leak->is_absent = false;
    for (int term = 0; term < LEAK_TERMS; term++)
        CG_TRY(add_to_ends(s, CG_NONE, term, (is_zero ? -1 : 1) * leak->stretch * leak->term[term]));
    leak->is_absent = is_zero;
    return CG_OK;
}

cg_status cg_step_leakage(const cg_change_step *s)
{
    CG_TRY(change_presence(s));
    CG_TRY(change_term(s, CG_PROPERTY_LEAK_AREA, AREA));
    CG_TRY(change_term(s, CG_PROPERTY_LEAK_EXPANSION, EXPANSION));
    CG_TRY(change_length(s));
    const cg_property_set factors =
        CG_BIT(CG_PROPERTY_LEAK_AREA) | CG_BIT(CG_PROPERTY_LEAK_EXPANSION) | CG_BIT(CG_PROPERTY_LENGTH);
    if (!s->builder->steps || !(s->change->given & factors))
        return CG_OK;
    const pipe_leak *leak = present_leak(s);
    return cg_steps_note_leak(s->builder, s->element,
                              (cg_leak_factors){leak->term[AREA], leak->term[EXPANSION], leak->stretch}, s->err);
}

// What a pipe leaks is a product of its length and its terms, which no edit can form from cells.
cg_property_set cg_builder_cell_properties(const cg_builder *builder, cg_property_set given, bool has_no_pipe)
{
    const cg_property_set of_leaks = CG_BIT(CG_PROPERTY_LENGTH) | (has_no_pipe ? CG_BIT(CG_PROPERTY_DIAMETER) : 0);
    // A later step may give any pipe a leak. Speeds are what most steps change.
    if (builder->steps)
        return given & (CG_CELL_PROPERTIES | CG_BIT(CG_PROPERTY_SPEED)) & ~of_leaks;
    bool leaks = (given & (CG_BIT(CG_PROPERTY_LEAK_AREA) | CG_BIT(CG_PROPERTY_LEAK_EXPANSION))) ||
                 (builder->leakage && builder->leakage->has_leaks);
    for (int k = 0; (given & of_leaks) && k < builder->model->link_count; k++)
        leaks |= builder->model->links[k].leak_area != 0 || builder->model->links[k].leak_expansion != 0;
    return given & CG_CELL_PROPERTIES & ~(leaks ? of_leaks : 0);
}
