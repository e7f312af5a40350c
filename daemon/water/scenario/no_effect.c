#include "water/scenario/no_effect.h"
#include "water/scenario/edit_kinds.h"
#include "water/simulation/saved_state.h"

#include <string.h>

void cg_no_effect_note(cg_scenario_notes *notes, cg_no_effect_kind kind, cg_no_effect found)
{
    cg_no_effect_tally *tally = &notes->tallies[kind];
    if (tally->scenario_count == 0)
        tally->first = found;
    else if (found.scenario == CG_NONE && tally->first.scenario != CG_NONE)
        *tally = (cg_no_effect_tally){.first = found};
    if (tally->scenario_count == 0 || (tally->first.scenario != CG_NONE && found.scenario != tally->last_scenario)) {
        if (tally->scenario_count < CG_NO_EFFECT_NAMED)
            tally->scenarios[tally->scenario_count] = found.scenario;
        tally->scenario_count++;
        tally->properties |= found.properties;
        tally->has_both_spaces |= found.space != tally->first.space;
        tally->last_scenario = found.scenario;
    }
    if (tally->element_count == CG_NO_EFFECT_LISTED || found.element == CG_NONE || found.space != tally->first.space)
        return;
    for (int i = 0; i < tally->element_count; i++)
        if (tally->elements[i] == found.element)
            return;
    tally->elements[tally->element_count++] = found.element;
}

// Whole minutes are taken as meant, since "0:02" arrives as 120, unless they are the file's duration in hours.
bool cg_time_looks_like_hours(const cg_model *model, int time_s)
{
    const int week_h = 168, year_h = 8760;
    if (time_s <= 0 || time_s >= model->times.hydraulic_step_s || time_s > year_h)
        return false;
    if (time_s % 60 == 0)
        return time_s * 3600 == model->times.duration_s;
    return time_s <= week_h || time_s % 24 == 0;
}

// ---- Changes outside the run

static bool is_followed_by(const cg_scenario_notes *notes, const cg_period *period, int time_s)
{
    const cg_period *next = period + 1;
    return next < notes->periods + notes->period_count && next->scenario == period->scenario &&
           next->space == period->space && next->element == period->element && next->start_s <= time_s;
}

// A resumed run takes its statuses from the state, and does not make those that were due earlier.
static bool is_missing_from_state(const cg_model *model, const cg_period *period, const cg_run_span *span)
{
    const int row = span->start_state_count > 1 && period->scenario != CG_NONE ? period->scenario : 0;
    const double *state = span->start_states + (size_t)row * cg_state_length(model);
    return cg_state_has_closed(state, period->element) != period->closes;
}

// A client that steps sends the whole scenario with each call, so what lies outside one step may belong to another.
static cg_no_effect_kind judge_period(const cg_model *model, const cg_scenario_notes *notes, const cg_period *period,
                                      const cg_run_span *span)
{
    const bool is_resumed = span->start_state_count > 0, is_midway = is_resumed && span->goes_on;
    if (cg_time_looks_like_hours(model, period->end_s != CG_NONE ? period->end_s : period->start_s))
        return CG_SECONDS_FOR_HOURS;
    if (period->start_s > span->end_s && !span->goes_on)
        return CG_STARTS_TOO_LATE;
    if (period->end_s != CG_NONE && period->end_s <= span->start_s)
        return is_midway ? CG_NO_EFFECT_KINDS : CG_OVER_TOO_EARLY;
    if (!is_resumed || period->start_s == CG_NONE || period->start_s >= span->start_s ||
        is_followed_by(notes, period, span->start_s))
        return CG_NO_EFFECT_KINDS;
    if (period->closes != CG_NONE)
        return !period->yields && is_missing_from_state(model, period, span) ? CG_STATUS_NOT_IN_STATE
                                                                             : CG_NO_EFFECT_KINDS;
    // A start of 0 is the way to say "only once".
    return period->only_sets_state && period->start_s > 0 && !is_midway ? CG_OVER_TOO_EARLY : CG_NO_EFFECT_KINDS;
}

static void check_periods(const cg_model *model, const cg_run_span *span, cg_scenario_notes *notes)
{
    for (int i = 0; i < notes->period_count; i++) {
        const cg_period *p = &notes->periods[i];
        const cg_no_effect_kind kind = judge_period(model, notes, p, span);
        if (kind != CG_NO_EFFECT_KINDS)
            cg_no_effect_note(notes, kind, (cg_no_effect){p->scenario, p->space, p->element, 0, p->start_s, p->end_s});
    }
}

// ---- Values that nothing uses

typedef struct edit_list {
    const cg_edit *edits;
    int first, end;
} edit_list;

// What one scenario's edits do, or the shared ones.
typedef struct survey {
    bool is_pressure_driven, sets_limits, sets_exponent, sets_factors;
    bool changes_demand, has_demand; // scales a demand or gives it a pattern; one of those demands is not zero
    bool scales_emitter, has_emitter;
    bool sets_demand, sets_emitter;
    bool is_chemical, sets_chemistry;      // a source or a reaction coefficient
    bool changes_substance, has_substance; // a source, or a scale of an initial quality; something is there, or is set
    bool doses, can_dose; // gives a source a strength; some source need not be CONCEN without an inflow
} survey;

static edit_list edits_of(const cg_scenarios *scenarios, int scenario)
{
    if (scenario == CG_NONE)
        return (edit_list){scenarios->shared, 0, scenarios->shared_count};
    return (edit_list){scenarios->listed, scenarios->listed_first[scenario], scenarios->listed_first[scenario + 1]};
}

static bool is_nonzero(const cg_edit *edit)
{
    return edit->operation != CG_SCALE && (edit->offset != 0 || edit->column != CG_NONE);
}

// A source of a concentration acts only on water that enters the network at its node.
static bool takes_any_source(const cg_model *model, int index)
{
    const cg_node *node = &model->nodes[index];
    bool takes = index >= model->junction_count || node->source_type > CG_SOURCE_CONCENTRATION;
    for (int d = node->first_demand; !takes && d < node->first_demand + node->demand_count; d++)
        takes = model->demands[d].base_cfs < 0;
    return takes;
}

static void survey_substance(const cg_model *model, const cg_edit *edit, survey *s)
{
    const bool is_set = edit->operation != CG_SCALE;
    if (edit->kind == CG_EDIT_INITIAL_QUALITY) {
        s->changes_substance = true;
        s->has_substance |= is_set || model->nodes[edit->index].initial_quality != 0;
    } else if (edit->kind == CG_EDIT_SOURCE_STRENGTH) {
        s->changes_substance = true;
        s->has_substance |= is_set || model->nodes[edit->index].source_strength != 0;
        s->doses |= is_nonzero(edit);
        s->can_dose |= takes_any_source(model, edit->index);
    } else if (edit->kind == CG_EDIT_SOURCE_TYPE || edit->kind == CG_EDIT_SOURCE_PATTERN) {
        s->changes_substance = true;
        s->has_substance |= model->nodes[edit->index].source_strength != 0;
        s->can_dose |= edit->kind == CG_EDIT_SOURCE_TYPE && edit->offset > CG_SOURCE_CONCENTRATION;
    } else if (edit->kind == CG_EDIT_BASE_DEMAND || edit->kind == CG_EDIT_EXTRA_DEMAND) {
        s->can_dose |= is_set && (edit->offset < 0 || edit->column != CG_NONE);
    }
}

static void survey_edit(const cg_model *model, const cg_edit *edit, survey *s)
{
    survey_substance(model, edit, s);
    if (edit->kind == CG_EDIT_PARAMETER && edit->index == CG_PRESSURE_DRIVEN) {
        s->is_pressure_driven = edit->offset != 0;
    } else if (edit->kind == CG_EDIT_PARAMETER) {
        s->sets_limits |= edit->index == CG_MIN_PRESSURE_FT || edit->index == CG_REQUIRED_PRESSURE_FT;
        s->sets_exponent |= edit->index == CG_PRESSURE_EXPONENT;
    } else if (edit->kind == CG_EDIT_REQUIRED_PRESSURE || edit->kind == CG_EDIT_MIN_PRESSURE) {
        s->sets_limits = true;
    } else if (edit->kind == CG_EDIT_QUALITY_TYPE) {
        s->is_chemical = edit->offset == CG_QUALITY_CHEMICAL;
    } else if (CG_EDITS_QUALITY(edit->kind)) {
        s->sets_chemistry |= edit->kind != CG_EDIT_TRACE_NODE && edit->kind != CG_EDIT_INITIAL_QUALITY;
    } else if (edit->kind == CG_EDIT_PATTERN) {
        s->sets_factors |= edit->index < model->pattern_count;
    } else if (edit->kind == CG_EDIT_DEMAND_PATTERN ||
               (edit->kind == CG_EDIT_BASE_DEMAND && edit->operation == CG_SCALE)) {
        s->changes_demand = true;
        s->has_demand |= model->demands[edit->index].base_cfs != 0;
    } else if (edit->kind == CG_EDIT_BASE_DEMAND) {
        s->sets_demand |= is_nonzero(edit);
    } else if (edit->kind == CG_EDIT_EMITTER) {
        s->scales_emitter |= edit->operation == CG_SCALE;
        s->has_emitter |= edit->operation == CG_SCALE && model->nodes[edit->index].emitter_coefficient != 0;
        s->sets_emitter |= is_nonzero(edit);
    }
}

static survey survey_list(const cg_model *model, edit_list list, const survey *inherited)
{
    survey s = {.is_pressure_driven = inherited->is_pressure_driven,
                .is_chemical = inherited->is_chemical,
                .has_substance = inherited->has_substance,
                .can_dose = inherited->can_dose,
                .sets_demand = inherited->sets_demand,
                .sets_emitter = inherited->sets_emitter};
    for (int e = list.first; e < list.end; e++)
        survey_edit(model, &list.edits[e], &s);
    return s;
}

static void mark_used(const cg_model *model, int pattern, bool *is_used)
{
    if (pattern != CG_NONE && pattern < model->pattern_count)
        is_used[pattern] = true;
}

static void mark_patterns_of_edits(const cg_model *model, edit_list list, bool *is_used)
{
    for (int e = list.first; e < list.end; e++) {
        const cg_edit *edit = &list.edits[e];
        if (cg_edit_kinds[edit->kind].gives_pattern)
            mark_used(model, (int)edit->offset, is_used);
    }
}

// A table gives a pattern's factors to all its rows, so one scenario that uses the pattern is enough.
static void check_patterns(const cg_model *model, const cg_scenarios *scenarios, int listed_count, bool *is_used,
                           cg_scenario_notes *notes)
{
    memset(is_used, 0, (size_t)model->pattern_count * sizeof *is_used);
    for (int d = 0; d < model->demand_count; d++)
        mark_used(model, model->demands[d].pattern, is_used);
    for (int i = 0; i < model->node_count; i++)
        if (model->nodes[i].source_type != CG_SOURCE_NONE)
            mark_used(model, model->nodes[i].source_pattern, is_used);
    for (int t = 0; t < model->tank_count; t++)
        mark_used(model, model->tanks[t].head_pattern, is_used);
    for (int p = 0; p < model->pump_count; p++) {
        mark_used(model, model->pumps[p].speed_pattern, is_used);
        mark_used(model, model->pumps[p].price_pattern, is_used);
    }
    for (int scenario = CG_NONE; scenario < listed_count; scenario++)
        mark_patterns_of_edits(model, edits_of(scenarios, scenario), is_used);
    for (int scenario = CG_NONE; scenario < listed_count; scenario++) {
        const edit_list list = edits_of(scenarios, scenario);
        for (int e = list.first; e < list.end; e++) {
            const int pattern = list.edits[e].index;
            if (list.edits[e].kind == CG_EDIT_PATTERN && pattern < model->pattern_count && !is_used[pattern])
                cg_no_effect_note(notes, CG_UNUSED_PATTERN,
                                  (cg_no_effect){.scenario = scenario, .space = CG_PATTERNS, .element = pattern});
        }
    }
}

// A group reaches elements with nothing to scale as a matter of course, so a scenario counts only if all are such.
static void judge_survey(const survey *s, int scenario, cg_scenario_notes *notes)
{
    const cg_no_effect found = {.scenario = scenario, .element = CG_NONE};
    if ((s->sets_limits || s->sets_exponent) && !s->is_pressure_driven)
        cg_no_effect_note(notes, CG_UNUSED_PRESSURE_LIMITS, found);
    if (s->changes_demand && !s->has_demand && !s->sets_demand)
        cg_no_effect_note(notes, CG_NO_DEMAND_TO_CHANGE, found);
    if (s->scales_emitter && !s->has_emitter && !s->sets_emitter)
        cg_no_effect_note(notes, CG_SCALES_NO_EMITTER, found);
    if (s->sets_chemistry && !s->is_chemical)
        cg_no_effect_note(notes, CG_UNUSED_CHEMISTRY, found);
    else if (s->changes_substance && !s->has_substance)
        cg_no_effect_note(notes, CG_NO_SUBSTANCE_TO_CHANGE, found);
    else if (s->doses && !s->can_dose && s->is_chemical)
        cg_no_effect_note(notes, CG_SOURCE_WITHOUT_INFLOW, found);
}

static void check_values(const cg_model *model, const cg_scenarios *scenarios, const cg_run_span *span, bool *is_used,
                         cg_scenario_notes *notes)
{
    const int listed_count = scenarios->listed_first ? scenarios->count : 0;
    const survey of_file = {.is_pressure_driven = model->options.pressure_driven,
                            .is_chemical = model->quality.mode == CG_QUALITY_CHEMICAL};
    const survey shared = survey_list(model, edits_of(scenarios, CG_NONE), &of_file);
    survey any = shared; // shared input has an effect if one scenario uses it
    for (int scenario = 0; scenario < listed_count; scenario++) {
        const survey own = survey_list(model, edits_of(scenarios, scenario), &shared);
        judge_survey(&own, scenario, notes);
        any.is_pressure_driven |= own.is_pressure_driven;
        any.is_chemical |= own.is_chemical;
        any.has_substance |= own.has_substance;
        any.can_dose |= own.can_dose;
        any.sets_factors |= own.sets_factors;
        any.sets_demand |= own.sets_demand;
    }
    any.sets_exponent &= !span->uses_exponent;
    any.sets_chemistry &= !span->uses_exponent; // a study's scenario may serve one that brings its own chemical
    judge_survey(&any, CG_NONE, notes);
    if (any.sets_factors)
        check_patterns(model, scenarios, listed_count, is_used, notes);
}

cg_scenario_notes cg_no_effect_find(const cg_model *model, const cg_scenarios *scenarios, const cg_run_span *span,
                                    bool *is_used)
{
    cg_scenario_notes notes = scenarios->notes ? *scenarios->notes : (cg_scenario_notes){0};
    check_periods(model, span, &notes);
    check_values(model, scenarios, span, is_used, &notes);
    return notes;
}
