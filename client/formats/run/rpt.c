// The text report: warnings, summary, event log, balances, energy and tables.
#include "client/cli/json.h"
#include "client/cli/output/heading.h"
#include "client/cli/output/summary.h"
#include "client/formats/formats.h"
#include "client/formats/run/text.h"
#include "proto/rpc.h"

#include <stdlib.h>
#include <string.h>

static void write_row(void *stream, const char *label, const char *text)
{
    fprintf(stream, "  %-11s %s\n", label, text);
}

static void write_heading(const cJSON *result, const char *source, FILE *stream)
{
    fprintf(stream, "cgd %s report on %s\n", CG_VERSION, source);
    const cg_heading_text scenario = cg_heading_scenario(result);
    if (*scenario.text)
        fprintf(stream, "Scenario: %s\n", scenario.text);
    const cJSON *line = NULL;
    cJSON_ArrayForEach (line, cg_json_at(result, "network.title"))
        fprintf(stream, "%s\n", cJSON_IsString(line) ? line->valuestring : "");
    bool solved = strcmp(cg_member_string(result, "status"), "solved") == 0;
    fprintf(stream, "\n%s %s, on %s\n", solved ? "Solved" : "NOT CONVERGED", cg_network_effort(result).text,
            cg_member_string(result, "backend"));
}

static void write_warnings(const cJSON *warnings, FILE *stream)
{
    enum { LINE_WIDTH = 100 };
    if (cJSON_GetArraySize(warnings) > 0)
        fputs("\nWarnings\n", stream);
    const cJSON *warning = NULL;
    cJSON_ArrayForEach (warning, warnings) {
        fprintf(stream, "  %s: ", cg_member_string(warning, "code"));
        if (cg_member_number(warning, "line") > 0)
            fprintf(stream, "line %.0f: ", cg_member_number(warning, "line"));
        fputs(cg_member_string(warning, "message"), stream);
        int column = LINE_WIDTH;
        const cJSON *id = NULL;
        cJSON_ArrayForEach (id, cg_json_at(warning, "ids")) {
            if (column >= LINE_WIDTH)
                column = fprintf(stream, "\n   ");
            column += fprintf(stream, " %s%s", cJSON_IsString(id) ? id->valuestring : "", id->next ? "," : "");
        }
        putc('\n', stream);
    }
}

static void write_words(const char *name, FILE *stream)
{
    for (; *name; name++)
        putc(*name == '_' ? ' ' : *name, stream);
}

static void write_cause(const cJSON *event, FILE *stream)
{
    const char *cause = cg_member_string(event, "cause");
    if (strcmp(cause, "rule") == 0)
        fprintf(stream, ", by rule %s", cg_member_string(event, "rule"));
    else if (strcmp(cause, "pattern") == 0)
        fputs(", by its speed pattern", stream);
    else if (strcmp(cause, "scenario") == 0)
        fputs(", by the scenario", stream);
    else if (strcmp(cause, "control") == 0 && cg_json_at(event, "node"))
        fprintf(stream, ", by the control on node %s (line %.0f)", cg_member_string(event, "node"),
                cg_member_number(event, "line"));
    else if (strcmp(cause, "control") == 0)
        fprintf(stream, ", by the time control (line %.0f)", cg_member_number(event, "line"));
}

static void write_event(const cJSON *event, const char *length_unit, FILE *stream)
{
    const char *state = cg_member_string(event, "state");
    const char *previous = cg_member_string(event, "previous");
    int time_s = (int)cg_member_number(event, "time");
    fprintf(stream, "  %4d:%02d:%02d  %s %s ", time_s / 3600, time_s / 60 % 60, time_s % 60,
            cg_member_string(event, "kind"), cg_member_string(event, "id"));
    if (cg_json_at(event, "level")) {
        fprintf(stream, "is %s at level %.2f %s", state, cg_member_number(event, "level"), length_unit);
    } else if (strcmp(state, previous) == 0) {
        fputs("stays ", stream);
        write_words(state, stream);
    } else {
        fputs("changes from ", stream);
        write_words(previous, stream);
        fputs(" to ", stream);
        write_words(state, stream);
    }
    bool is_pump = strcmp(cg_member_string(event, "kind"), "pump") == 0;
    if (cg_json_at(event, "setting") && strncmp(state, "closed", strlen("closed")) != 0)
        fprintf(stream, " at %s %.6g", is_pump ? "speed" : "setting", cg_member_number(event, "setting"));
    write_cause(event, stream);
    putc('\n', stream);
}

static void write_events(cg_results *results, FILE *stream)
{
    const char *length_unit = cg_member_string(cg_results_item(results, "units"), "head");
    char *line = NULL;
    size_t capacity = 0;
    cg_results_rewind(results);
    for (bool first = true; results->events && getline(&line, &capacity, results->events) > 0; first = false) {
        if (first)
            fputs("\nEvents\n", stream);
        cJSON *event = cJSON_Parse(line);
        if (event)
            write_event(event, length_unit, stream);
        cJSON_Delete(event);
    }
    free(line);
}

static void write_numbers(const cJSON *object, FILE *stream)
{
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, object) {
        fputs("  ", stream);
        write_words(member->string, stream);
        fprintf(stream, "%*.7g\n", 32 - (int)strlen(member->string), cJSON_GetNumberValue(member));
    }
}

static void write_energy(const cJSON *energy, bool si, FILE *stream)
{
    static const char *const keys[] = {"utilization", "efficiency", "kwh_per_volume",
                                       "mean_kw",     "peak_kw",    "cost_per_day"};
    fprintf(stream, "\nEnergy\n  %-16s %12s %12s %12s %12s %12s %12s\n", "Pump", "on line %", "efficiency %",
            si ? "kWh/m3" : "kWh/Mgal", "mean kW", "peak kW", "cost a day");
    const cJSON *pump = NULL;
    cJSON_ArrayForEach (pump, cg_json_at(energy, "pumps")) {
        fprintf(stream, "  %-16s", cg_member_string(pump, "id"));
        for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
            fprintf(stream, " %12.2f", cg_member_number(pump, keys[i]));
        putc('\n', stream);
    }
    fprintf(stream, "  %-81s %12.2f\n", "Demand charge", cg_member_number(energy, "demand_charge"));
    fprintf(stream, "  %-81s %12.2f\n", "Total", cg_member_number(energy, "cost_per_day"));
}

cg_status cg_results_write_rpt(cg_results *results, FILE *stream, cg_error *err)
{
    const cJSON *result = results->reply.json;
    const cJSON *units = cg_json_at(result, "units");
    write_heading(result, results->source, stream);
    write_warnings(cg_json_at(result, "warnings"), stream);
    fputs("\nSummary\n", stream);
    cg_network_summarise(result, write_row, stream);
    write_events(results, stream);
    fprintf(stream, "\nFlow balance, means in %s\n", cg_member_string(units, "flow"));
    write_numbers(cg_json_at(result, "flow_balance"), stream);
    if (cg_json_at(result, "mass_balance")) {
        fputs("\nMass balance of water quality\n", stream);
        write_numbers(cg_json_at(result, "mass_balance"), stream);
    }
    if (cg_json_at(result, "energy"))
        write_energy(cg_json_at(result, "energy"), strcmp(cg_member_string(units, "head"), "m") == 0, stream);
    return cg_results_write_tables(results, stream, err);
}
