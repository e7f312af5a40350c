#include "water/report/warnings.h"
#include "proto/clock_time.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum kind {
    UNBALANCED,
    DISCONNECTED,
    NEGATIVE_PRESSURE,
    TANK_EMPTY,
    PUMP_OUT_OF_RANGE,
    VALVE_CANNOT_DELIVER,
    UNSTABLE,
    ENERGY_CUT,
    FIRST_DEPARTURE, // one kind for each CG_DEPARTED_* bit, from the lowest
    KIND_COUNT = FIRST_DEPARTURE + CG_DEPARTURE_COUNT
} kind;

static const struct {
    const char *code;
    cg_name_space space;
    int epanet_code, epanet_rank; // where several hold at one instant, EPANET keeps the highest rank
    const char *noun, *text;      // of a warning that counts elements, or the text alone
} kinds[KIND_COUNT] = {
    [UNBALANCED] = {"unbalanced", CG_LINKS, 1, 5, NULL, NULL},
    [DISCONNECTED] = {"disconnected", CG_NODES, 6, 2, "junction", "cut off from every source, and without water"},
    [NEGATIVE_PRESSURE] = {"negative_pressure", CG_NODES, 6, 2, "junction", "with demand at negative pressure"},
    [TANK_EMPTY] = {"tank_empty", CG_NODES, 0, 0, "tank", "empty"},
    [PUMP_OUT_OF_RANGE] = {"pump_out_of_range", CG_LINKS, 4, 4, "pump", "unable to deliver the head or the flow"},
    [VALVE_CANNOT_DELIVER] = {"valve_cannot_deliver", CG_LINKS, 5, 3, "valve", "open, unable to meet the setting"},
    [UNSTABLE] = {"unstable", CG_LINKS, 2, 1, NULL, "the flows settled only in the extra trials, with statuses held"},
    [ENERGY_CUT] = {"departure", .text = "energy is counted up to the duration; EPANET counts the whole last step"},
    {"departure",
     .text = "a PSV or FCV gave up its setting to feed a fixed demand; EPANET holds it, with absurd heads"},
    {"departure", .text = "a tank stopped at its limit; EPANET lets it run past"},
    {"departure", .text = "a pump or pipe stayed shut at a full or empty tank; EPANET reopens it and may not converge"},
    {"departure", .text = "a disabled pressure control did not act; EPANET ignores DISABLED on it"},
    {"departure",
     .text = "a PBV at a full or empty tank passed nothing; EPANET shows it closed but lets water through"},
    {"departure", .text = "a pattern changed on time; with this PATTERN START, EPANET delays the change"},
    {"departure", .text = "results are those of the report time; with this REPORT START, EPANET shows a later time's"},
    {"tank_overrun", .text = "a tank reached its limit within a second and the step went on, as in EPANET: that water "
                             "is not accounted for"},
    {"departure", .text = "the flows or statuses had not settled within TRIALS, where EPANET gives up, and were given "
                          "further, damped trials"},
    {"departure", .text =
                      "a pump ran at less flow than its curve's first point, on that segment extended; EPANET stops "
                      "and restarts it, and does not converge"},
    {"departure", .text = "the trials closed off a part with demand more than once before they settled; EPANET "
                          "may not converge there, and then stops"},
};

const char *cg_departure_code(int bit)
{
    return kinds[FIRST_DEPARTURE + bit].code;
}

const char *cg_departure_text(int bit)
{
    return kinds[FIRST_DEPARTURE + bit].text;
}

typedef struct tally {
    int first_time_s, last_time_s, instant_count, element_count;
} tally;

struct cg_warnings {
    const cg_model *model;
    int duration_s, instant_count;
    uint8_t *node_kinds, *link_kinds; // [node_count], [link_count] a bit for each kind that has named it
    tally tallies[KIND_COUNT];
    int elements[ENERGY_CUT][CG_WARNING_MAX_IDS];
    int first_trials;   // of the first instant that did not converge
    double first_error; // likewise
    int stop_time_s;    // CG_NONE unless the run ended early
    int epanet_code;
    cg_quirk_log *quirks;
    char message[768];
};

cg_warnings *cg_warnings_create(const cg_model *model, int duration_s)
{
    cg_warnings *w = calloc(1, sizeof *w);
    if (!w)
        return NULL;
    w->model = model;
    w->duration_s = duration_s;
    w->stop_time_s = CG_NONE;
    w->node_kinds = calloc((size_t)model->node_count + 1, 1);
    w->link_kinds = calloc((size_t)model->link_count + 1, 1);
    w->quirks = cg_quirk_log_create(model);
    if (!w->node_kinds || !w->link_kinds || !w->quirks) {
        cg_warnings_destroy(w);
        return NULL;
    }
    return w;
}

void cg_warnings_destroy(cg_warnings *warnings)
{
    if (!warnings)
        return;
    free(warnings->node_kinds);
    free(warnings->link_kinds);
    cg_quirk_log_destroy(warnings->quirks);
    free(warnings);
}

cg_quirk_log *cg_warnings_quirks(cg_warnings *warnings)
{
    return warnings->quirks;
}

static bool holds_at(const cg_warnings *w, kind k, int time_s)
{
    return w->tallies[k].instant_count > 0 && w->tallies[k].last_time_s == time_s;
}

static void note(cg_warnings *w, kind k, int time_s)
{
    tally *t = &w->tallies[k];
    if (holds_at(w, k, time_s))
        return;
    if (t->instant_count++ == 0)
        t->first_time_s = time_s;
    t->last_time_s = time_s;
}

static void note_element(cg_warnings *w, kind k, int time_s, int element)
{
    note(w, k, time_s);
    uint8_t *named = (kinds[k].space == CG_NODES ? w->node_kinds : w->link_kinds) + element;
    uint8_t bit = (uint8_t)(1U << k);
    if (*named & bit)
        return;
    *named |= bit;
    int position = w->tallies[k].element_count++;
    if (position < CG_WARNING_MAX_IDS)
        w->elements[k][position] = element;
}

static bool emitter_draws_in(const cg_model *model, const cg_instant *instant, int junction)
{
    return instant->emitter_cfs && instant->emitter_cfs[junction] < -model->options.flow_tolerance_cfs;
}

static void observe_junctions(cg_warnings *w, const cg_instant *instant)
{
    const int count = w->model->junction_count;
    const bool demand_driven = !w->model->options.pressure_driven;
    const double *head_ft = instant->head_ft;
    const double *elevation_ft = w->model->elevation_ft;
    for (int i = 0; i < count; i++) {
        if (head_ft[i] >= elevation_ft[i])
            continue;
        if (isnan(head_ft[i]) && instant->cut_off_count > 0)
            note_element(w, DISCONNECTED, instant->time_s, i);
        else if ((demand_driven && instant->demand_cfs[i] > 0) || emitter_draws_in(w->model, instant, i))
            note_element(w, NEGATIVE_PRESSURE, instant->time_s, i);
    }
}

static void observe_tanks(cg_warnings *w, const cg_instant *instant)
{
    const cg_model *model = w->model;
    for (int i = 0; i < model->tank_count; i++) {
        const cg_tank *tank = &model->tanks[i];
        int node = model->junction_count + i;
        // A tank that starts at its lowest level and fills has failed nobody.
        if (tank->area_ft2 > 0 && instant->volume_ft3[i] <= tank->min_volume_ft3 && instant->demand_cfs[node] <= 1e-6)
            note_element(w, TANK_EMPTY, instant->time_s, node);
    }
}

static bool pump_is_out_of_range(const cg_model *model, const cg_instant *instant, const cg_switch *pump)
{
    int state = instant->state[pump->link];
    if (state <= CG_CLOSED)
        return state == CG_CLOSED_FOR_HEAD;
    double flow_cfs = instant->flow_cfs[pump->link];
    return flow_cfs < 0 || flow_cfs > pump->setting * model->pumps[model->links[pump->link].pump].max_flow_cfs;
}

static void observe_switches(cg_warnings *w, const cg_instant *instant)
{
    for (int i = 0; i < instant->switch_count; i++) {
        const cg_switch *s = &instant->switches[i];
        if (instant->state[s->link] >= CG_SHORT_OF_FLOW)
            note_element(w, VALVE_CANNOT_DELIVER, instant->time_s, s->link);
        else if (w->model->links[s->link].type == CG_PUMP && pump_is_out_of_range(w->model, instant, s))
            note_element(w, PUMP_OUT_OF_RANGE, instant->time_s, s->link);
    }
}

static void observe_convergence(cg_warnings *w, const cg_instant *instant)
{
    const bool had_second_attempt = (instant->departures & CG_DEPARTED_TRIALS) != 0; // which has its own warning
    if (instant->converged && (instant->trial_count <= w->model->options.trials || had_second_attempt))
        return;
    kind k = instant->converged ? UNSTABLE : UNBALANCED;
    if (k == UNBALANCED && w->tallies[k].instant_count == 0) {
        w->first_trials = instant->trial_count;
        w->first_error = instant->trial_count > 0 ? instant->trial_error[instant->trial_count - 1] : NAN;
    }
    note(w, k, instant->time_s);
    if (instant->is_last && instant->time_s < w->duration_s)
        w->stop_time_s = instant->time_s;

    // A link that changes once or twice has merely found its state. Those that changed most come first.
    int most = 0;
    for (int i = 0; i < instant->switch_count; i++)
        most = instant->switches[i].flips > most ? instant->switches[i].flips : most;
    for (int least = most; least > 2; least = least > 3 && least / 2 < 3 ? 3 : least / 2)
        for (int i = 0; i < instant->switch_count; i++)
            if (instant->switches[i].flips >= least)
                note_element(w, k, instant->time_s, instant->switches[i].link);
}

static void observe_quirks(cg_warnings *w, const cg_instant *instant)
{
    const cg_model *model = w->model;
    for (int i = 0; instant->quirks != 0 && i < model->link_count + model->tank_count; i++)
        for (int bit = 0; instant->element_quirks[i] >> bit != 0; bit++)
            if (instant->element_quirks[i] >> bit & 1)
                cg_quirk_log_note(w->quirks, bit, (int)instant->quirk_time_s[bit],
                                  i < model->link_count ? i : model->junction_count + i - model->link_count);
}

static void update_epanet_code(cg_warnings *w, const cg_instant *instant)
{
    int rank = 0;
    for (kind k = 0; k < ENERGY_CUT; k++) {
        // To EPANET, statuses that fail to settle under balanced flows are only unstable.
        kind as = k == UNBALANCED && !instant->unbalanced ? UNSTABLE : k;
        if (holds_at(w, k, instant->time_s) && kinds[as].epanet_rank > rank) {
            rank = kinds[as].epanet_rank;
            w->epanet_code = kinds[as].epanet_code;
        }
    }
}

void cg_warnings_observe(cg_warnings *warnings, const cg_instant *instant)
{
    warnings->instant_count++;
    observe_junctions(warnings, instant);
    observe_tanks(warnings, instant);
    observe_switches(warnings, instant);
    observe_convergence(warnings, instant);
    observe_quirks(warnings, instant);
    for (kind k = FIRST_DEPARTURE; k < KIND_COUNT; k++)
        if (instant->departures & (1 << (k - FIRST_DEPARTURE)))
            note(warnings, k, instant->time_s);
    const cg_times *times = &warnings->model->times;
    bool is_off_grid = instant->time_s % times->hydraulic_step_s != 0 && instant->time_s % times->report_step_s != 0 &&
                       instant->time_s % times->pattern_step_s != 0;
    if (instant->time_s == warnings->duration_s && is_off_grid && warnings->model->pump_count > 0)
        note(warnings, ENERGY_CUT, warnings->duration_s);
    update_epanet_code(warnings, instant);
}

int cg_warnings_count(const cg_warnings *warnings)
{
    int count = __builtin_popcount((unsigned)cg_quirk_log_bits(warnings->quirks));
    for (kind k = 0; k < KIND_COUNT; k++)
        count += warnings->tallies[k].instant_count > 0;
    return count;
}

static void describe_unbalanced(const cg_warnings *w, kind k, FILE *text)
{
    const tally *t = &w->tallies[k];
    fprintf(text, "no convergence at %s in %d trial%s (relative flow change %.3g, ACCURACY %g)",
            cg_clock_time(t->first_time_s).text, w->first_trials, w->first_trials == 1 ? "" : "s", w->first_error,
            w->model->options.accuracy);
    if (t->instant_count > 1)
        fprintf(text, ", nor at %d later step%s", t->instant_count - 1, t->instant_count == 2 ? "" : "s");
    if (w->stop_time_s != CG_NONE)
        fprintf(text, "; the run stopped at %s, as UNBALANCED STOP asks", cg_clock_time(w->stop_time_s).text);
    if (t->element_count > 0)
        fprintf(text, "; %d link%s kept changing status", t->element_count, t->element_count == 1 ? "" : "s");
}

static void name_first_elements(const cg_model *model, const cg_warning *warning, FILE *text)
{
    enum { SHOWN = 5 };
    for (int i = 0; i < warning->listed_count && i < SHOWN; i++) {
        int element = warning->elements[i];
        const char *id = warning->space == CG_NODES ? model->nodes[element].id : model->links[element].id;
        fprintf(text, "%s %.64s", i == 0 ? ":" : ",", id);
    }
    if (warning->element_count > SHOWN)
        fprintf(text, " and %d more", warning->element_count - SHOWN);
}

static void describe(const cg_warnings *w, kind k, FILE *text)
{
    const tally *t = &w->tallies[k];
    if (kinds[k].noun)
        fprintf(text, "%d %s%s ", t->element_count, kinds[k].noun, t->element_count == 1 ? "" : "s");
    fputs(kinds[k].text, text);
    if (w->duration_s == 0 || k == ENERGY_CUT)
        return;
    if (t->instant_count == 1)
        fprintf(text, " (at %s)", cg_clock_time(t->first_time_s).text);
    else
        fprintf(text, " (first at %s, in %d of %d steps)", cg_clock_time(t->first_time_s).text, t->instant_count,
                w->instant_count);
}

static cg_warning warning_of_kind(const cg_warnings *w, kind k, FILE *text)
{
    const tally *t = &w->tallies[k];
    const cg_warning warning = {
        .code = kinds[k].code,
        .time_s = t->first_time_s,
        .space = kinds[k].space,
        .element_count = t->element_count,
        .listed_count = t->element_count < CG_WARNING_MAX_IDS ? t->element_count : CG_WARNING_MAX_IDS,
        .elements = k < ENERGY_CUT ? w->elements[k] : NULL,
    };
    if (text) {
        (k == UNBALANCED ? describe_unbalanced : describe)(w, k, text);
        name_first_elements(w->model, &warning, text);
    }
    return warning;
}

static cg_warning warning_of_quirk(const cg_warnings *w, int bit, FILE *text)
{
    const cg_quirk quirk = cg_quirk_log_get(w->quirks, bit);
    const cg_warning warning = {.code = "epanet_quirk",
                                .time_s = quirk.time_s,
                                .space = cg_quirk_kind_of(bit)->space,
                                .element_count = quirk.element_count,
                                .listed_count = quirk.listed_count,
                                .elements = quirk.elements};
    if (text) {
        fputs(cg_quirk_kind_of(bit)->text, text);
        if (w->duration_s > 0)
            fprintf(text, " (first at %s)", cg_clock_time(quirk.time_s).text);
        name_first_elements(w->model, &warning, text);
        fputs(CG_QUIRK_ADVICE, text);
    }
    return warning;
}

static cg_warning find_warning(const cg_warnings *w, int index, FILE *text)
{
    for (kind k = 0; k < KIND_COUNT; k++)
        if (w->tallies[k].instant_count > 0 && index-- == 0)
            return warning_of_kind(w, k, text);
    int bit = 0;
    while ((cg_quirk_log_bits(w->quirks) >> bit & 1) == 0 || index-- > 0)
        bit++;
    return warning_of_quirk(w, bit, text);
}

cg_warning cg_warnings_get(cg_warnings *warnings, int index)
{
    FILE *text = fmemopen(warnings->message, sizeof warnings->message - 1, "w");
    cg_warning warning = find_warning(warnings, index, text);
    warning.message = text ? warnings->message : warning.code;
    if (text)
        fclose(text);
    return warning;
}

int cg_warnings_epanet_code(const cg_warnings *warnings)
{
    return warnings->epanet_code;
}
