#include "client/commands/batch/overview.h"
#include "client/cli/json.h"
#include "client/cli/output/heading.h"
#include "client/cli/output/output.h"
#include "client/cli/output/summary.h"
#include "client/commands/batch/no_effect.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *title;
} shown[] = {
    {"verdict", "Verdict"},
    {"min_pressure", "Min pressure"},
    {"min_pressure_node", "At node"},
    {"nodes_below", "Below"},
    {"demand_not_met", "Demand not met"},
    {"node_pressure", "Node pressure"},
    {"max_velocity", "Max velocity"},
    {"energy_kwh", "kWh"},
    {"energy_cost", "Cost"},
    {"min_quality", "Min quality"},
    {"max_quality", "Max quality"},
    {"share_outside", "Share outside"},
    {"detection_node", "Detected at"},
    {"detection_time", "Time"},
    {"volume_consumed", "Volume drawn"},
};

void cg_overview_free(cg_overview *overview)
{
    cJSON_Delete(overview->timing);
    cJSON_Delete(overview->said);
}

// Cuts a long text between two characters.
static void put_text(cg_overview_cell cell, const char *text)
{
    size_t size = strnlen(text, CG_OVERVIEW_CELL_BYTES - 1);
    while (size > 0 && (text[size] & 0xc0) == 0x80)
        size--;
    snprintf(cell, CG_OVERVIEW_CELL_BYTES, "%.*s", (int)size, text);
}

static void put_value(cg_overview_cell cell, const cg_chunk_column *column, size_t i)
{
    const char *word = cg_chunk_column_word(column, i);
    const double value = cg_chunk_column_value(column, i);
    if (word || isnan(value))
        put_text(cell, word ? word : "-");
    else if (strcmp(column->name, "detection_time") == 0)
        put_text(cell, value < 0 ? "-" : cg_clock_text(value).text);
    else if (column->array.dtype == CG_F64 || column->array.dtype == CG_F32)
        snprintf(cell, CG_OVERVIEW_CELL_BYTES, fabs(value) < 1e9 ? "%.2f" : "%.3g", value);
    else
        snprintf(cell, CG_OVERVIEW_CELL_BYTES, "%.0f", value);
}

static bool has_sensors(const cg_batch_results *results)
{
    return cg_batch_results_find(results, "detection_node") != NULL;
}

static void fill_row(cg_overview *overview, const cg_batch_results *results, size_t row, bool shows_values,
                     cg_overview_row *out)
{
    cg_overview_cell *titles = overview->header.cells;
    size_t n = 1;
    put_text(titles[0], "Scenario");
    put_text(out->cells[0], cg_part_id(results->part, results->first + row, NULL));
    for (size_t i = 0; i < sizeof shown / sizeof *shown; i++) {
        const cg_chunk_column *column = cg_batch_results_find(results, shown[i].name);
        if (!column || (strcmp(column->name, "volume_consumed") == 0 && !has_sensors(results)))
            continue;
        put_text(titles[n], shown[i].title);
        put_value(out->cells[n++], column, row);
    }
    const size_t most = n + CG_OVERVIEW_VALUES;
    for (size_t c = results->summary_count; shows_values && c < results->column_count; c++) {
        const cg_chunk_column *column = &results->columns[c];
        const size_t width = column->elements->count, count = results->time_count * width;
        overview->hides_values |= n + count > most;
        for (size_t i = 0; i < count && n < most; i++) {
            char title[256];
            const int time_s = results->times_s[i / width];
            snprintf(title, sizeof title, results->time_count > 1 ? "%.100s %s %s" : "%.100s %s",
                     column->elements->ids[i % width], column->name, cg_clock_text(time_s).text);
            put_text(titles[n], title);
            put_value(out->cells[n++], column, row * count + i);
        }
    }
    overview->cell_count = n;
}

static bool is_worse(const double *a, const double *b)
{
    for (int i = 0; i < CG_OVERVIEW_RANKS; i++)
        if (a[i] != b[i])
            return a[i] > b[i];
    return false;
}

// Water quality, where it is simulated, comes before pressure: the harm done before a sensor knows, or else the demand
// outside the limits, and then the highest age or the lowest residual.
static void find_badness(const cg_batch_results *results, size_t row, double *badness)
{
    const bool is_chemical = cg_batch_results_find(results, "volume_consumed") != NULL;
    const double terms[CG_OVERVIEW_RANKS] = {
        cg_batch_results_number(results, "verdict", row) == CG_VERDICT_NOT_CONVERGED,
        fmax(cg_batch_results_number(results, "demand_not_met", row), 0),
        cg_batch_results_number(results, is_chemical && has_sensors(results) ? "volume_consumed" : "share_outside",
                                row),
        is_chemical ? -cg_batch_results_number(results, "min_quality", row)
                    : cg_batch_results_number(results, "max_quality", row),
        -cg_batch_results_number(results, "min_pressure", row)};
    for (int i = 0; i < CG_OVERVIEW_RANKS; i++)
        badness[i] = fmax(terms[i], -INFINITY);
}

static void describe_layout(cg_overview *overview, const cg_batch_results *results)
{
    size_t size = 0;
    for (size_t c = results->summary_count; c < results->column_count && size < sizeof overview->layout; c++) {
        const cg_chunk_column *column = &results->columns[c];
        const size_t count = column->elements->count;
        size += (size_t)snprintf(overview->layout + size, sizeof overview->layout - size, "%s%s of %zu %.*s",
                                 size ? ", " : "", column->name, count, count == 1 ? 4 : 5, column->group);
    }
}

void cg_overview_observe(cg_overview *overview, const cg_batch_results *results, bool shows_values)
{
    overview->total = results->total;
    overview->has_quality = cg_batch_results_find(results, "max_quality") != NULL;
    describe_layout(overview, results);
    for (size_t row = 0; row < results->count; row++) {
        const double verdict = cg_batch_results_number(results, "verdict", row);
        double badness[CG_OVERVIEW_RANKS];
        find_badness(results, row, badness);
        overview->verdict_counts[verdict < CG_VERDICT_NOT_CONVERGED ? (int)verdict : CG_VERDICT_NOT_CONVERGED]++;
        overview->failing_count += cg_batch_results_number(results, "nodes_below", row) > 0;
        overview->departed_count += cg_batch_results_number(results, "departures", row) > 0;
        // A batch that fits the table stays in its own order.
        size_t place = overview->row_count;
        while (results->total > CG_OVERVIEW_ROWS && place > 0 && is_worse(badness, overview->rows[place - 1].badness))
            place--;
        if (place == CG_OVERVIEW_ROWS)
            continue;
        overview->row_count += overview->row_count < CG_OVERVIEW_ROWS;
        cg_overview_row *kept = &overview->rows[place];
        memmove(kept + 1, kept, (overview->row_count - 1 - place) * sizeof *kept);
        memcpy(kept->badness, badness, sizeof badness);
        fill_row(overview, results, row, shows_values, kept);
    }
}

// The daemon counts these for one request, and the overview for the whole batch.
static bool is_counted(const cJSON *warning)
{
    const char *code = cg_member_string(warning, "code");
    return strcmp(code, "unbalanced") == 0 || strcmp(code, "disconnected") == 0 || strcmp(code, "departure") == 0;
}

// A message of the form "in 3 of 40 scenarios, ..." as its count and what follows. Any other has a count of 0.
typedef struct tally {
    size_t count;
    const char *text;
} tally;

static tally tally_of(const cJSON *warning)
{
    static const char start[] = "in ", middle[] = " scenarios, ";
    const char *message = cg_member_string(warning, "message"), *rest = strstr(message, middle);
    const size_t count =
        rest && strncmp(message, start, strlen(start)) == 0 ? strtoul(message + strlen(start), NULL, 10) : 0;
    return (tally){count, count > 0 ? rest + strlen(middle) : message};
}

static bool restate(cJSON *warning, size_t count, size_t total)
{
    char message[600];
    snprintf(message, sizeof message, "in %zu of %zu scenarios, %s", count, total, tally_of(warning).text);
    return count == 0 || cJSON_ReplaceItemInObjectCaseSensitive(warning, "message", cJSON_CreateString(message));
}

// What several requests say is said once, with their counts added up. False without memory.
static bool add_warning(cJSON *warnings, const cJSON *warning, size_t total)
{
    const tally added = tally_of(warning);
    cJSON *known = NULL;
    cJSON_ArrayForEach (known, warnings)
        if (strcmp(tally_of(known).text, added.text) == 0)
            return restate(known, tally_of(known).count + added.count, total);
    cJSON *copy = cJSON_Duplicate(warning, true);
    return cJSON_AddItemToArray(warnings, copy) && restate(copy, added.count, total);
}

static cg_status add_warnings(cg_overview *overview, const cJSON *result, const cg_part *part, cg_error *err)
{
    if (!overview->said)
        overview->said = cJSON_Parse("{\"warnings\": []}");
    cJSON *warnings = cJSON_GetObjectItemCaseSensitive(overview->said, "warnings");
    CG_TRY(cg_no_effect_merge(warnings, result, part, err));
    const cJSON *warning = NULL;
    cJSON_ArrayForEach (warning, cg_json_at(result, "warnings"))
        if (!is_counted(warning) && !cg_no_effect_replaces(result, warning) &&
            !add_warning(warnings, warning, overview->total))
            return cg_fail(err, CG_ERR_MEMORY, "no memory for the warnings");
    return cg_heading_copy(overview->said, NULL, err);
}

cg_status cg_overview_add_result(cg_overview *overview, const cJSON *result, const cg_part *part, cg_error *err)
{
    const cJSON *timing = cg_json_at(result, "timing");
    cJSON *stage = NULL;
    cJSON_ArrayForEach (stage, overview->timing)
        stage->valuedouble += cg_member_number(timing, stage->string);
    if (!overview->timing)
        overview->timing = cJSON_Duplicate(timing, true);
    return add_warnings(overview, result, part, err);
}

static int text_width(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static void print_table(const cg_overview *overview)
{
    int widths[CG_BATCH_MAX_COLUMNS] = {0};
    for (size_t r = 0; r <= overview->row_count; r++)
        for (size_t c = 0; c < overview->cell_count; c++)
            widths[c] = (int)fmax(widths[c], text_width((r ? overview->rows[r - 1] : overview->header).cells[c]));
    for (size_t r = 0; r <= overview->row_count; r++) {
        char line[CG_BATCH_MAX_COLUMNS * (2 * CG_OVERVIEW_CELL_BYTES + 2)] = "";
        size_t size = 0;
        for (size_t c = 0; c < overview->cell_count; c++) {
            const char *cell = (r ? &overview->rows[r - 1] : &overview->header)->cells[c];
            int bytes = widths[c] - text_width(cell) + (int)strlen(cell);
            size += (size_t)snprintf(line + size, sizeof line - size, "  %*s", c < 2 ? -bytes : bytes, cell);
        }
        cg_print_harmless_line(stdout, line);
    }
}

static void print_verdicts(const cg_overview *overview, size_t total, const char *subject, double duration_s)
{
    static const char *const endings[] = {"solved", "with junctions cut off", "NOT CONVERGED"};
    printf("%s: %s scenario%s", subject, cg_count_text((double)total).text, total == 1 ? "" : "s");
    if (duration_s > 0)
        printf(" of %s", cg_clock_text(duration_s).text);
    for (int verdict = 0, said = 0; verdict < 3; verdict++)
        if (overview->verdict_counts[verdict] > 0)
            printf("%s %s %s", said++ ? "," : ":", cg_count_text((double)overview->verdict_counts[verdict]).text,
                   endings[verdict]);
    putchar('\n');
}

void cg_overview_print(const cg_overview *overview, const cg_batch_results *results, const char *subject,
                       const cJSON *result, const cg_arguments *arguments)
{
    const cJSON *units = cg_json_at(result, "units");
    print_verdicts(overview, results->total, subject, cg_member_number(result, "duration"));
    cg_print_scenario(results->base_scenario);
    cg_print_row("Time", "%s, of which solving %s", cg_elapsed_text(cg_member_number(overview->timing, "total")).text,
                 cg_elapsed_text(cg_member_number(overview->timing, "solve")).text);
    cg_print_row("Backend", "%s: %s", cg_member_string(result, "backend"), cg_member_string(result, "device"));
    cg_print_warnings(overview->said);
    if (overview->departed_count > 0)
        cg_print_row("Warning", "EPANET would differ in %s of them; cgctl submit --scenario says how",
                     cg_count_text((double)overview->departed_count).text);
    cg_print_row("Pressure", "below %.4g %s, or cut off, at some junction in %s of them",
                 cg_member_number(result, "threshold"), cg_member_string(units, "pressure"),
                 cg_count_text((double)overview->failing_count).text);
    for (size_t i = 0; cg_output_path(arguments, i); i++) {
        cg_print_row("Output", "%s", cg_output_path(arguments, i));
        if (cg_path_has_extension(cg_output_path(arguments, i), ".npy"))
            cg_print_row("", "[scenario, time, value], where the values are %s", overview->layout);
    }
    printf("\n  %s, in %s and %s", results->total > CG_OVERVIEW_ROWS ? "The worst scenarios" : "Each scenario",
           cg_member_string(units, "pressure"), cg_member_string(units, "flow"));
    if (overview->has_quality)
        printf(", with quality in %s", cg_member_string(units, "quality"));
    puts(":");
    print_table(overview);
    if (overview->hides_values)
        puts("  --json or --output gives the other selected values.");
}
