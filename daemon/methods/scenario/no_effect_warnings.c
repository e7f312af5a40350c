#include "methods/scenario/no_effect_warnings.h"
#include "methods/network/describe.h"
#include "proto/clock_time.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char *const kind_names[CG_NO_EFFECT_KINDS] = {
    [CG_VALUE_WITHOUT_ELEMENT] = "value_without_element",
    [CG_ELEMENT_WITHOUT_VALUE] = "element_without_value",
    [CG_EMPTY_GROUP] = "empty_group",
    [CG_SCALES_NO_LEAK] = "scales_no_leak",
    [CG_SECONDS_FOR_HOURS] = "seconds_for_hours",
    [CG_STARTS_TOO_LATE] = "starts_too_late",
    [CG_OVER_TOO_EARLY] = "over_too_early",
    [CG_STATUS_NOT_IN_STATE] = "status_not_in_state",
    [CG_UNUSED_PATTERN] = "unused_pattern",
    [CG_UNUSED_PRESSURE_LIMITS] = "unused_pressure_limits",
    [CG_NO_DEMAND_TO_CHANGE] = "no_demand_to_change",
    [CG_SCALES_NO_EMITTER] = "scales_no_emitter",
    [CG_UNUSED_CHEMISTRY] = "unused_chemistry",
    [CG_NO_SUBSTANCE_TO_CHANGE] = "no_substance_to_change",
    [CG_SOURCE_WITHOUT_INFLOW] = "source_without_inflow",
};

typedef struct sentence {
    char text[900];
} sentence;

typedef struct occasion {
    cg_call *call;
    const cg_model *model;
    const cg_scenarios *scenarios;
    const cJSON **ids; // as in cg_scenario_set
    cg_run_span span;
    bool is_study, is_file;
    cg_writer *tally_writer; // inside a list, or NULL
} occasion;

__attribute__((format(printf, 2, 3))) static void say(sentence *s, const char *format, ...)
{
    const size_t size = strlen(s->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(s->text + size, sizeof s->text - size, format, arguments);
    va_end(arguments);
}

static const char *id_of(const cg_model *model, cg_name_space space, int element)
{
    return space == CG_PATTERNS ? model->patterns[element].id : cg_element_id(model, space, element);
}

static void say_scenario(sentence *s, const occasion *o, int scenario)
{
    const cJSON *id = o->ids && scenario != CG_NONE ? o->ids[scenario] : NULL;
    if (scenario == CG_NONE)
        say(s, "%s scenario", o->scenarios->listed_first || o->scenarios->count > 1 ? "every" : "the");
    else if (cJSON_IsString(id))
        say(s, "scenario '%.60s'", id->valuestring);
    else if (cJSON_IsNumber(id))
        say(s, "scenario '%.15g'", id->valuedouble);
    else
        say(s, "scenario %d", scenario);
}

static void say_others(sentence *s, const occasion *o, const cg_no_effect_tally *tally)
{
    for (int i = 1; i < tally->scenario_count && i < CG_NO_EFFECT_NAMED; i++) {
        say(s, "%s", i == 1 ? "; likewise " : ", ");
        say_scenario(s, o, tally->scenarios[i]);
    }
    if (tally->scenario_count > CG_NO_EFFECT_NAMED)
        say(s, " and %d more", tally->scenario_count - CG_NO_EFFECT_NAMED);
}

static void say_hours(sentence *s, int time_s)
{
    say(s, "; a bare number is seconds, so write \"%d:00\" for hours", time_s);
}

static void say_period(sentence *s, const occasion *o, cg_no_effect_kind kind, const cg_no_effect *f)
{
    const char *what = o->is_study ? "study" : o->is_file ? "file's run" : "run";
    const cg_clock_string start = cg_clock_time(o->span.start_s);
    say(s, "changes '%.100s' ", id_of(o->model, f->space, f->element));
    if (f->end_s == CG_NONE)
        say(s, "at %s", cg_clock_time(f->start_s).text);
    else
        say(s, "from %s to %s", cg_clock_time(f->start_s).text, cg_clock_time(f->end_s).text);

    if (kind == CG_SECONDS_FOR_HOURS)
        say_hours(s, f->end_s == CG_NONE ? f->start_s : f->end_s);
    else if (kind == CG_STATUS_NOT_IN_STATE)
        say(s, ", but start_state, of %s, has another status, and one that was due earlier is not set again",
            start.text);
    else if (kind == CG_OVER_TOO_EARLY && o->is_study)
        say(s, ", which is over by the study's time, %s, and shows only in what it left behind, such as tank levels",
            start.text);
    else if (kind == CG_OVER_TOO_EARLY)
        say(s, ", before start_state's time, %s, so it counts only if the run that saved the state made it",
            start.text);
    else if (o->span.end_s == o->span.start_s)
        say(s, ", which never takes effect: the %s is of %s alone", what, start.text);
    else
        say(s, ", which never takes effect: the %s ends at %s", what, cg_clock_time(o->span.end_s).text);
}

// Where a finding names fields, it names those of all the scenarios that it stands for.
static void say_finding(sentence *s, const occasion *o, cg_no_effect_kind kind, const cg_no_effect_tally *tally)
{
    const cg_no_effect *f = &tally->first;
    const cg_property_names fields = cg_properties_listed(tally->properties, " or ");
    const char *noun = f->space == CG_NODES ? "node" : "link";
    const char *nouns = tally->has_both_spaces ? "node or link" : noun;
    switch (kind) {
    case CG_VALUE_WITHOUT_ELEMENT:
        say(s, "gives %s but no %s, so that changes nothing", fields.text, nouns);
        break;
    case CG_ELEMENT_WITHOUT_VALUE:
        say(s, "names %s '%.100s' but no value for it, so that changes nothing", noun,
            id_of(o->model, f->space, f->element));
        break;
    case CG_EMPTY_GROUP:
        say(s, "gives %s to a group that matches no %s", fields.text, nouns);
        break;
    case CG_SCALES_NO_LEAK:
        say(s, "scales the leakage of pipes that have none; give leak_area");
        break;
    case CG_UNUSED_PATTERN:
        say(s, "changes pattern '%.100s', which nothing uses", id_of(o->model, f->space, f->element));
        break;
    case CG_UNUSED_PRESSURE_LIMITS:
        say(s, "gives minimum_pressure, required_pressure or pressure_exponent, which count only with "
               "demand_model pda");
        break;
    case CG_NO_DEMAND_TO_CHANGE:
        say(s, "gives demand_scale or a pattern to junctions whose base demand is 0; give demand or add_demand");
        break;
    case CG_UNUSED_CHEMISTRY:
        say(s, "gives a source or a reaction coefficient, which count only with quality_type chemical");
        break;
    case CG_NO_SUBSTANCE_TO_CHANGE:
        say(s, "changes a source whose strength is 0, or scales an initial quality of 0; give source_strength or "
               "initial_quality");
        break;
    case CG_SOURCE_WITHOUT_INFLOW:
        say(s, "gives a source of type concen, the default, to a junction where no water enters the network; give "
               "source_type mass, setpoint or flowpaced");
        break;
    case CG_SCALES_NO_EMITTER:
        say(s, "gives emitter_scale to junctions that have no emitter; give emitter");
        break;
    default:
        say_period(s, o, kind, f);
        break;
    }
}

// For a client that cuts a batch into several requests, and has names of its own for the scenarios.
static void write_tally(cg_writer *writer, cg_no_effect_kind kind, const cg_no_effect_tally *tally, const char *finding)
{
    cg_write_object(writer, NULL);
    cg_write_string(writer, "kind", kind_names[kind]);
    cg_write_string(writer, "finding", finding);
    cg_write_int(writer, "count", tally->scenario_count);
    cg_write_list(writer, "scenarios");
    for (int i = 0; i < tally->scenario_count && i < CG_NO_EFFECT_NAMED; i++)
        cg_write_int(writer, NULL, tally->scenarios[i]);
    cg_write_end(writer);
    cg_write_end(writer);
}

static void warn_of_tally(const occasion *o, cg_no_effect_kind kind, const cg_no_effect_tally *tally)
{
    sentence finding = {""}, s = {""};
    say_finding(&finding, o, kind, tally);
    if (o->tally_writer && tally->first.scenario != CG_NONE)
        write_tally(o->tally_writer, kind, tally, finding.text);
    say_scenario(&s, o, tally->first.scenario);
    say(&s, " %s", finding.text);
    say_others(&s, o, tally);
    const char *ids[CG_NO_EFFECT_LISTED];
    for (int i = 0; i < tally->element_count; i++)
        ids[i] = id_of(o->model, tally->first.space, tally->elements[i]);
    cg_call_warn(o->call,
                 &(cg_call_warning){
                     .code = "no_effect", .message = s.text, .ids = ids, .id_count = (size_t)tally->element_count});
}

void cg_warn_of_bare_time(const cg_params *params, const char *name, const cg_model *model)
{
    const cJSON *json = cg_params_get(params, name);
    int time_s = 0;
    if (!cJSON_IsNumber(json) || !cg_time_from_json(json, &time_s) || !cg_time_looks_like_hours(model, time_s))
        return;
    sentence s = {""};
    say(&s, "'%s' is %d s", name, time_s);
    say_hours(&s, time_s);
    say(&s, ", or %d", time_s * 3600);
    cg_call_warn(params->call, &(cg_call_warning){.code = "no_effect", .message = s.text});
}

void cg_warn_of_bare_times(cg_call *call, const cg_model *model)
{
    static const char *const names[] = {"at",         "duration",    "step",         "hold_out",
                                        "inject_for", "start_every", "start_within", "quality_step"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        cg_warn_of_bare_time(&call->params, names[i], model);
}

// A file keeps these values for whoever later uses the pattern, or changes its demand model or quality type.
static bool is_worth_saving(cg_no_effect_kind kind)
{
    return kind == CG_UNUSED_PATTERN || kind == CG_UNUSED_PRESSURE_LIMITS || kind == CG_UNUSED_CHEMISTRY;
}

static cg_status warn_of_scenarios(const occasion *o, cg_error *err)
{
    bool *workspace = cg_call_alloc(o->call, (size_t)o->model->pattern_count + 1, sizeof *workspace, err);
    if (!workspace)
        return err->status;
    const cg_scenario_notes notes = cg_no_effect_find(o->model, o->scenarios, &o->span, workspace);
    for (cg_no_effect_kind kind = 0; kind < CG_NO_EFFECT_KINDS; kind++)
        if (notes.tallies[kind].scenario_count > 0 && !(o->is_file && is_worth_saving(kind)))
            warn_of_tally(o, kind, &notes.tallies[kind]);
    return CG_OK;
}

static cg_status warn(const occasion *o, cg_error *err)
{
    if (o->span.start_state_count == 0) // a client that steps knows its seconds
        cg_warn_of_bare_times(o->call, o->model);
    return warn_of_scenarios(o, err);
}

cg_status cg_warn_no_effect_in_run(cg_call *call, const cg_model *model, const cg_scenarios *scenario,
                                   const cg_run_options *run, cg_error *err)
{
    const cg_run_span span = {.start_s = cg_run_start_s(run),
                              .end_s = cg_run_end_s(run),
                              .start_states = run->start_state,
                              .start_state_count = run->start_state != NULL,
                              .goes_on = run->wants_end_state};
    return warn(&(occasion){.call = call, .model = model, .scenarios = scenario, .span = span}, err);
}

cg_status cg_warn_no_effect_in_plan(cg_call *call, const cg_model *model, const cg_scenarios *scenario, int duration_s,
                                    cg_error *err)
{
    const occasion plan = {.call = call, .model = model, .scenarios = scenario, .span.end_s = duration_s};
    return warn_of_scenarios(&plan, err);
}

cg_status cg_warn_no_effect_in_file(cg_call *call, const cg_model *model, const cg_scenarios *scenario, cg_error *err)
{
    const occasion file = {
        .call = call, .model = model, .scenarios = scenario, .span.end_s = model->times.duration_s, .is_file = true};
    return warn_of_scenarios(&file, err);
}

cg_status cg_warn_no_effect_in_batch(cg_call *call, const cg_model *model, const cg_scenario_set *set,
                                     const cg_batch_options *options, cg_error *err)
{
    const int start_s = options->start_state_count > 0 ? cg_state_time_s(options->start_states) : 0;
    const cg_run_span span = {.start_s = start_s,
                              .end_s = start_s + options->duration_s,
                              .start_states = options->start_states,
                              .start_state_count = options->start_state_count,
                              .goes_on = options->wants_end_states};
    cg_write_list(call->result, "no_effect");
    CG_TRY(warn(&(occasion){.call = call,
                            .model = model,
                            .scenarios = &set->scenarios,
                            .ids = set->ids,
                            .span = span,
                            .tally_writer = call->result},
                err));
    cg_write_end(call->result);
    return CG_OK;
}

cg_status cg_warn_no_effect_in_study(cg_call *call, const cg_study *study, cg_error *err)
{
    const cg_run_span span = {.start_s = study->time_s,
                              .end_s = study->time_s + study->request.duration_s,
                              .uses_exponent = cg_study_parameter(study, CG_PRESSURE_DRIVEN) != 0};
    return warn(
        &(occasion){
            .call = call, .model = study->model, .scenarios = &study->request.scenario, .span = span, .is_study = true},
        err);
}

cg_status cg_overrides_start(cg_call *call, const cg_model *model, const cg_scenarios *scenario, cg_overrides *out,
                             cg_error *err)
{
    *out = (cg_overrides){.notes = scenario->notes};
    if (scenario->notes->period_count == 0)
        return CG_OK;
    out->latest = (const cg_period **)cg_call_alloc(call, (size_t)model->link_count + 1, sizeof(cg_period *), err);
    if (!out->latest)
        return err->status;
    for (int k = 0; k < model->link_count; k++)
        out->latest[k] = NULL;
    return CG_OK;
}

void cg_warn_of_overrides(cg_call *call, const cg_model *model, const cg_overrides *overrides)
{
    if (overrides->link_count == 0)
        return;
    const cg_override *first = &overrides->first;
    const char *ids[CG_NO_EFFECT_LISTED];
    for (int i = 0; i < overrides->link_count; i++)
        ids[i] = model->links[overrides->links[i]].id;
    const int line = first->cause == CG_BY_CONTROL ? model->controls[first->cause_index].line : 0;
    const bool is_pump = model->links[first->period->element].type == CG_PUMP;
    const char *field = first->period->sets_setting ? is_pump ? "speed" : "setting" : "status";
    sentence s = {""};
    if (first->cause == CG_BY_CONTROL)
        say(&s, "the control on line %d", line);
    else if (first->cause == CG_BY_RULE)
        say(&s, "rule '%.100s'", model->rules[first->cause_index].id);
    else
        say(&s, "a speed pattern");
    say(&s, " overrides the scenario's %s for '%.100s' at %s; add \"hold\": true to keep it",
        first->period->sets_schedule ? "schedule" : field, ids[0], cg_clock_time(first->time_s).text);
    for (int i = 1; i < overrides->link_count && i < CG_NO_EFFECT_NAMED; i++)
        say(&s, "%s'%.100s'", i == 1 ? "; likewise for " : ", ", ids[i]);
    say(&s, "%s", overrides->link_count > CG_NO_EFFECT_NAMED ? " and more" : "");
    cg_call_warn(call, &(cg_call_warning){.code = "no_effect",
                                          .message = s.text,
                                          .timed = true,
                                          .time_s = first->time_s,
                                          .ids = ids,
                                          .id_count = (size_t)overrides->link_count,
                                          .line = line});
}
