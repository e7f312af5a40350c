#include "methods/calibrate/calibrate.h"
#include "proto/clock_time.h"

#include <math.h>
#include <stdio.h>

static const double worst_fair_misfit = 3;
static const double far_level_ft = 1; // for a tank's first reading

// The root mean square over the readings from `first` on, of gauges of the kinds [kind, end_kind); NaN for none.
static double error_of(const cg_reading_set *set, const double *modelled, int first, cg_gauge_kind kind,
                       cg_gauge_kind end_kind)
{
    double sum = 0, count = 0;
    for (int i = first; i < set->count; i++) {
        const cg_gauge_kind own = set->gauges[set->each[i].gauge].kind;
        const double miss = modelled[i] - set->each[i].value;
        if (own >= kind && own < end_kind && !isnan(miss)) {
            sum += miss * miss;
            count++;
        }
    }
    return count > 0 ? sqrt(sum / count) : NAN;
}

static void say_errors(const cg_calibrate_call *c, cg_gauge_kind kind, cg_study_report *report)
{
    static const char *const labels[] = {[CG_GAUGE_PRESSURE] = "Pressures",
                                         [CG_GAUGE_LEVEL] = "Levels",
                                         [CG_GAUGE_FLOW] = "Flows",
                                         [CG_GAUGE_STATIC] = "Hydrants"};
    const cg_units *units = &c->model->units;
    const cg_reading_set *set = &c->readings;
    const cg_gauge_kind end = kind == CG_GAUGE_STATIC ? CG_GAUGE_KINDS : kind + 1;
    const char *unit = kind == CG_GAUGE_FLOW    ? units->flow_name
                       : kind == CG_GAUGE_LEVEL ? units->length_name
                                                : units->pressure_name;
    const double scale = kind == CG_GAUGE_FLOW    ? units->flow_per_cfs
                         : kind == CG_GAUGE_LEVEL ? units->length_per_ft
                                                  : units->pressure_per_ft;
    const double after = error_of(set, c->calibration.after, 0, kind, end) * scale;
    const double held_out = error_of(set, c->calibration.forecast, set->kept_count, kind, end) * scale;
    char before[60] = "", tried[60] = "";
    if (c->parameters.count > 0)
        snprintf(before, sizeof before, ", from %.3g", error_of(set, c->calibration.before, 0, kind, end) * scale);
    if (!isnan(held_out))
        snprintf(tried, sizeof tried, "; %.3g where held out", held_out);
    if (!isnan(after))
        cg_study_say(report, labels[kind], "RMS error %.3g %s%s%s", after, unit, before, tried);
}

static void say_readings(const cg_calibrate_call *c, cg_study_report *report)
{
    const cg_reading_set *set = &c->readings;
    char tests[40] = "", held_out[100] = "";
    if (c->request.test_count > 0)
        snprintf(tests, sizeof tests, ", hydrant tests %d", c->request.test_count);
    if (set->kept_count < set->count)
        snprintf(held_out, sizeof held_out, "; from %s held out%s",
                 cg_clock_time(set->each[set->kept_count].time_s).text,
                 c->calibration.fitted_count == set->count ? " to try the fit, and then fitted too" : "");
    cg_study_say(report, "Readings", "%d in all: sensors %d%s%s", set->count, c->sensors.count, tests, held_out);
}

static void say_pipes(const cg_parameters *parameters, cg_study_report *report)
{
    int counts[CG_UNKNOWN + 1] = {0};
    double least = INFINITY, most = -INFINITY;
    for (int i = parameters->group_count; i < parameters->count; i++) {
        counts[cg_parameter_knowledge(&parameters->each[i])]++;
        least = fmin(least, parameters->each[i].value);
        most = fmax(most, parameters->each[i].value);
    }
    cg_study_say(report, "Each pipe", "factors from %.3g to %.3g; identified: %d fully, %d partly and %d not at all",
                 least, most, counts[CG_WELL_KNOWN], counts[CG_PARTLY_KNOWN], counts[CG_UNKNOWN]);
}

static bool is_unknown(const cg_parameter *parameter)
{
    return cg_parameter_knowledge(parameter) == CG_UNKNOWN;
}

static void warn(const cg_calibrate_call *c, const char *code, const char *message)
{
    cg_call_warn(c->call, &(cg_call_warning){.code = code, .message = message});
}

static void warn_of_groups(const cg_calibrate_call *c, bool (*applies)(const cg_parameter *), const char *code,
                           const char *text)
{
    enum { NAMED = 5 };
    char message[600];
    int count = 0, length = snprintf(message, sizeof message, "%s:", text);
    for (const cg_parameter *p = c->parameters.each; p < c->parameters.each + c->parameters.group_count; p++)
        if (applies(p) && count++ < NAMED)
            length +=
                snprintf(message + length, sizeof message - (size_t)length, "%s %.60s", count > 1 ? "," : "", p->name);
    if (count > NAMED)
        snprintf(message + length, sizeof message - (size_t)length, " and %d more", count - NAMED);
    if (count > 0)
        warn(c, code, message);
}

static void warn_of_readings(const cg_calibrate_call *c)
{
    const cg_reading_set *set = &c->readings;
    bool has_far_level = false;
    int lacking = 0;
    for (int i = 0; i < set->count; i++) {
        lacking += isnan(c->calibration.after[i]) != 0;
        has_far_level |= set->each[i].time_s == 0 && set->gauges[set->each[i].gauge].kind == CG_GAUGE_LEVEL &&
                         fabs(c->calibration.after[i] - set->each[i].value) > far_level_ft;
    }
    char message[200];
    snprintf(message, sizeof message,
             "the model has no value for %d of the readings: their junction is cut off, or the run stopped", lacking);
    if (lacking > 0)
        warn(c, "no_value", message);
    if (has_far_level && !c->starts_at_readings)
        warn(c, "initial_level",
             "a tank starts far from its first reading; the initial levels 'observed' start it there");
}

void cg_calibrate_summarise(const cg_calibrate_call *c, cg_study_report *report)
{
    const cg_calibration *found = &c->calibration;
    say_readings(c, report);
    for (cg_gauge_kind kind = 0; kind <= CG_GAUGE_STATIC; kind++)
        say_errors(c, kind, report);
    warn_of_readings(c);
    if (c->parameters.count == 0)
        return;
    cg_study_say(report, "Search", "misfit %.3g, from %.3g; %s", found->misfit_after, found->misfit_before,
                 found->starts_agree ? "two starts found the same fit" : "no second start has confirmed this fit");
    if (c->parameters.count > c->parameters.group_count)
        say_pipes(&c->parameters, report);
    warn_of_groups(c, cg_parameter_is_at_bound, "at_bound", "the readings press these against a bound");
    warn_of_groups(c, is_unknown, "not_identified", "the readings cannot tell these");
    if (c->search.end != CG_SEARCH_FINISHED && !found->starts_agree)
        warn(c, "unsettled", "the search was cut short, so a better fit may lie outside the stated ranges");
    if (found->misfit_after > worst_fair_misfit)
        warn(c, "poor_fit",
             "the calibrated model is still far from the readings, so its parameters may stand in for other "
             "faults: check the readings' units and times, the pumps' controls and the state of the valves");
}
