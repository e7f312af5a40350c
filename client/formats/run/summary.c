// What a water engineer wants to know first about a run.
#include "client/cli/output/summary.h"
#include "client/cli/json.h"
#include "client/formats/run/text.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

typedef struct summary {
    const cJSON *result, *units;
    bool is_extended;
    cg_row_printer *print;
    void *context;
    char line[512];
} summary;

__attribute__((format(printf, 2, 3))) static void add(summary *s, const char *format, ...)
{
    size_t length = strlen(s->line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(s->line + length, sizeof s->line - length, format, arguments);
    va_end(arguments);
}

static void end_row(summary *s, const char *label)
{
    if (s->line[0])
        s->print(s->context, label, s->line);
    s->line[0] = '\0';
}

static const char *separator(const summary *s, const char *text)
{
    return s->line[0] ? text : "";
}

// Four digits, or a whole number with its thousands marked.
static cg_short_text amount(double value)
{
    if (value >= 1000 && value < 1e15)
        return cg_count_text(round(value));
    cg_short_text text;
    snprintf(text.text, sizeof text.text, "%.4g", value);
    return text;
}

static void describe_network(summary *s)
{
    static const char *const kinds[] = {"junctions", "reservoirs", "tanks", "pipes", "pumps", "valves"};
    const cJSON *counts = cg_json_at(s->result, "network.counts");
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        double count = cg_member_number(counts, kinds[i]);
        if (count > 0)
            add(s, "%s%s %.*s", separator(s, ", "), cg_count_text(count).text, (int)strlen(kinds[i]) - (count == 1),
                kinds[i]);
    }
    end_row(s, "Network");
}

static void add_extreme(summary *s, const char *path, const char *name, const char *unit, int digits)
{
    const cJSON *extreme = cg_json_at(s->result, path);
    if (!cJSON_IsObject(extreme))
        return;
    bool is_link = cg_json_at(extreme, "link") != NULL;
    double value = cg_member_number(extreme, "value");
    add(s, "%s%s %.*g %s", separator(s, "; "), name, value >= 10 ? 4 : digits, isnan(value) ? INFINITY : value,
        cg_member_string(s->units, unit));
    if (value == 0 && strcmp(unit, "pressure") != 0)
        return;
    add(s, " %s %.100s", is_link ? "in link" : "at junction", cg_member_string(extreme, is_link ? "link" : "node"));
    if (s->is_extended)
        add(s, " (%s)", cg_clock_text(cg_member_number(extreme, "time")).text);
}

static void describe_water(summary *s)
{
    static const char *const parts[][2] = {
        {"deficit", "NOT MET"}, {"leakage", "leaked"}, {"emitters", "from emitters"}};
    const cJSON *balance = cg_json_at(s->result, "flow_balance");
    const char *unit = cg_member_string(s->units, "flow");
    double delivered = cg_member_number(balance, "consumers");
    add(s, "%s %s delivered%s", amount(delivered).text, unit, s->is_extended ? " on average" : "");
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        double flow = cg_member_number(balance, parts[i][0]);
        // Less than this is what the iteration leaves over.
        if (fabs(flow) > 1e-6 * delivered)
            add(s, ", %s %s %s", amount(flow).text, unit, parts[i][1]);
    }
    end_row(s, "Demand");
}

static void describe_energy(summary *s)
{
    const cJSON *energy = cg_json_at(s->result, "energy");
    if (!energy)
        return;
    if (s->is_extended)
        add(s, "%s kWh, peak ", amount(cg_member_number(energy, "kwh")).text);
    add(s, "%s kW", amount(cg_member_number(energy, "peak_kw")).text);
    if (cg_member_number(energy, "cost_per_day") > 0)
        add(s, ", cost %s a day", amount(cg_member_number(energy, "cost_per_day")).text);
    end_row(s, "Pumping");
}

static void describe_limits(summary *s, const cJSON *found)
{
    const double low = cg_member_number(found, "low"), high = cg_member_number(found, "high");
    const double share = cg_member_number(found, "share_outside"), window_s = cg_member_number(found, "window");
    if (isnan(share) || (isnan(low) && isnan(high)))
        return;
    add(s, "%.3g%% of demand ", 100 * share);
    if (isnan(low) || isnan(high))
        add(s, "%s %g", isnan(low) ? "above" : "below", isnan(low) ? high : low);
    else
        add(s, "outside %g to %g", low, high);
    add(s, " %s over the last %s", cg_member_string(s->units, "quality"), cg_clock_text(window_s).text);
    end_row(s, "");
}

static void describe_contamination(summary *s, const cJSON *found)
{
    const char *unit = cg_member_string(s->units, "quality");
    const bool is_detected = cg_json_at(found, "detection_node") != NULL;
    if (is_detected)
        add(s, "first detected at %.100s (%s)", cg_member_string(found, "detection_node"),
            cg_clock_text(cg_member_number(found, "detection_time")).text);
    else if (cg_json_at(found, "threshold"))
        add(s, "not detected: no sensor is above %g %s", cg_member_number(found, "threshold"), unit);
    end_row(s, "");
    if (cg_json_at(found, "hazard"))
        add(s, "%s %s3 consumed above %g %s%s", amount(cg_member_number(found, "volume_consumed")).text,
            cg_member_string(s->units, "head"), cg_member_number(found, "hazard"), unit,
            is_detected ? " until then" : "");
    end_row(s, "");
}

// Of an age or a trace only the highest matters.
static void describe_consumers(summary *s, bool is_chemical)
{
    const cJSON *found = cg_json_at(s->result, "quality_summary");
    if (is_chemical)
        add_extreme(s, "quality_summary.lowest", "lowest", "quality", 4);
    add_extreme(s, "quality_summary.highest", "highest", "quality", 4);
    end_row(s, "");
    describe_limits(s, found);
    describe_contamination(s, found);
}

static void describe_quality(summary *s)
{
    const cJSON *balance = cg_json_at(s->result, "mass_balance");
    const cJSON *options = cg_json_at(s->result, "network.options");
    const char *mode = cg_member_string(options, "quality");
    if (!balance || !s->is_extended)
        return;
    if (strcmp(mode, "trace") == 0)
        add(s, "trace of %.100s", cg_member_string(options, "trace_node"));
    else
        add(s, "%.100s", strcmp(mode, "age") == 0 ? "water age" : cg_member_string(options, "chemical"));
    add(s, ", mass balance ratio %.5f", cg_member_number(balance, "ratio"));
    end_row(s, "Quality");
    describe_consumers(s, strcmp(mode, "chemical") == 0);
}

void cg_network_summarise(const cJSON *result, cg_row_printer *print, void *context)
{
    summary s = {.result = result, .units = cg_json_at(result, "units"), .print = print, .context = context};
    s.is_extended = cg_member_number(cg_json_at(result, "summary"), "end_time") > 0;
    describe_network(&s);
    add_extreme(&s, "summary.lowest_pressure", "lowest", "pressure", 4);
    add_extreme(&s, "summary.highest_pressure", "highest", "pressure", 4);
    if (!s.line[0])
        add(&s, "no connected junction has demand");
    end_row(&s, "Pressure");
    describe_water(&s);
    describe_energy(&s);
    describe_quality(&s);
    add_extreme(&s, "checks.mass_imbalance", "worst mass imbalance", "flow", 2);
    end_row(&s, "Checks");
    add_extreme(&s, "checks.headloss_error", "worst head-loss error", "head", 2);
    end_row(&s, "");
}

cg_effort cg_network_effort(const cJSON *result)
{
    const cJSON *run = cg_json_at(result, "summary");
    double trials = cg_member_number(run, "trials");
    double steps = cg_member_number(run, "steps");
    double duration_s = cg_member_number(run, "duration");
    double end_s = cg_member_number(run, "end_time");
    summary s = {0};
    add(&s, "in %s trial%s", cg_count_text(trials).text, trials == 1 ? "" : "s");
    if (end_s < duration_s)
        add(&s, ", stopped at %s of %s", cg_clock_text(end_s).text, cg_clock_text(duration_s).text);
    else if (duration_s > 0)
        add(&s, " over %s (%s steps)", cg_clock_text(duration_s).text, cg_count_text(steps).text);
    cg_effort effort;
    snprintf(effort.text, sizeof effort.text, "%.127s", s.line);
    return effort;
}
