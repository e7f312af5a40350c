// EPANET's binary output file: 4-byte integers and floats and padded strings, with indices from 1.
#include "client/cli/json.h"
#include "client/cli/output/heading.h"
#include "client/cli/output/summary.h"
#include "client/formats/formats.h"
#include "client/formats/run/results.h"
#include "proto/array.h"
#include "proto/codes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAGIC = 516114521, FORMAT_VERSION = 20012, ID_BYTES = 32, TITLE_BYTES = 80, PATH_BYTES = 260 };

static const char *const quality_modes[] = {"none", "chemical", "age", "trace", NULL};
static const char *const statistics[] = {"none", "average", "minimum", "maximum", "range", NULL};
enum { PIPE = 1, PUMP = 2 };
enum { NO_QUALITY, CHEMICAL, AGE, TRACE };

typedef struct out_file {
    cg_results *results;
    const cJSON *counts, *options;
    FILE *stream;
    size_t node_count, junction_count, link_count;
    bool si;
    int quality_mode;
    double *values; // [node_count + link_count]
    int *types;     // [link_count]
} out_file;

static int position_of(const char *word, const char *const *words)
{
    for (int i = 0; word && words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    return 0;
}

static void put_int(const out_file *f, double value)
{
    int32_t whole = isnan(value) ? 0 : (int32_t)value;
    fwrite_unlocked(&whole, sizeof whole, 1, f->stream);
}

static void put_float(const out_file *f, double value)
{
    float single = (float)value;
    fwrite_unlocked(&single, sizeof single, 1, f->stream);
}

// For what an element or a run does not have, the format holds zero.
static void put_float_or_zero(const out_file *f, double value)
{
    put_float(f, isnan(value) ? 0 : value);
}

// Cut, if need be, between characters.
static void put_text(const out_file *f, const char *text, size_t size_bytes)
{
    size_t length = strnlen(text, size_bytes - 1);
    while (length > 0 && (text[length] & 0xC0) == 0x80)
        length--;
    fwrite(text, 1, length, f->stream);
    for (; length < size_bytes; length++)
        putc('\0', f->stream);
}

static cg_status load_values(const out_file *f, const char *path, size_t count, cg_error *err)
{
    const cJSON *json = cg_results_item(f->results, path);
    cg_array array = {0};
    if (json)
        CG_TRY(cg_array_open(json, f->results->reply.payload, path, &array, err));
    if (!json || array.count != count)
        return cg_fail(err, CG_ERR_SYSTEM, "the daemon's reply lacks %s", path);
    return cg_array_to_doubles(&array, path, f->values, err);
}

static double trace_node(const out_file *f)
{
    for (size_t i = 0; f->quality_mode == TRACE && i < f->node_count; i++)
        if (strcmp(f->results->ids[CG_RUN_NODES][i], cg_member_string(f->options, "trace_node")) == 0)
            return (double)i + 1;
    return 0;
}

static void put_header(const out_file *f)
{
    const cJSON *summary = cg_results_item(f->results, "summary");
    const double header[] = {
        MAGIC,
        FORMAT_VERSION,
        (double)f->node_count,
        (double)(f->node_count - f->junction_count),
        (double)f->link_count,
        cg_member_number(f->counts, "pumps"),
        cg_member_number(f->counts, "valves"),
        f->quality_mode,
        trace_node(f),
        cg_member_number(f->options, "flow_code"),
        cg_member_number(f->options, "pressure_code"),
        position_of(cg_member_string(f->options, "statistic"), statistics),
        cg_member_number(summary, "report_start"),
        cg_member_number(f->options, "report_step"),
        cg_member_number(summary, "duration"),
    };
    for (size_t i = 0; i < sizeof header / sizeof *header; i++)
        put_int(f, header[i]);
}

// The scenario and the warnings' codes take the lines that the file's own title leaves free.
static void put_title(const out_file *f)
{
    enum { TITLE_LINES = 3 };
    const cJSON *result = f->results->reply.json, *title = cg_json_at(result, "network.title");
    const char *const labels[] = {"Scenario", "Warnings"};
    const cg_heading_text notes[] = {cg_heading_scenario(result), cg_heading_warning_codes(result)};
    int count = 0;
    for (const cJSON *line = title ? title->child : NULL; line && count < TITLE_LINES; line = line->next, count++)
        put_text(f, cJSON_IsString(line) ? line->valuestring : "", TITLE_BYTES);
    for (size_t i = 0; i < sizeof notes / sizeof *notes && count < TITLE_LINES; i++) {
        char line[2 * TITLE_BYTES];
        if (!*notes[i].text)
            continue;
        snprintf(line, sizeof line, "%s: %.*s", labels[i], TITLE_BYTES, notes[i].text);
        put_text(f, line, TITLE_BYTES);
        count++;
    }
    for (; count < TITLE_LINES; count++)
        put_text(f, "", TITLE_BYTES);
}

static void put_names(const out_file *f, const char *source)
{
    put_title(f);
    put_text(f, source, PATH_BYTES);
    put_text(f, "", PATH_BYTES);
    const char *const quality[][2] = {
        [NO_QUALITY] = {"Chemical", ""},
        [CHEMICAL] = {cg_member_string(f->options, "chemical"),
                      cg_member_string(cg_results_item(f->results, "units"), "quality")},
        [AGE] = {"AGE", "hrs"},
        [TRACE] = {"% from", "% from"},
    };
    put_text(f, quality[f->quality_mode][0], ID_BYTES);
    put_text(f, quality[f->quality_mode][1], ID_BYTES);

    size_t cut_count = 0;
    for (cg_run_group group = CG_RUN_NODES; group <= CG_RUN_LINKS; group++) {
        for (size_t i = 0; i < f->results->id_count[group]; i++) {
            put_text(f, f->results->ids[group][i], ID_BYTES);
            cut_count += strlen(f->results->ids[group][i]) >= ID_BYTES;
        }
    }
    if (cut_count > 0)
        fprintf(stderr, "cgctl: the .out format holds IDs of up to %d bytes: %zu of them %s cut short\n", ID_BYTES - 1,
                cut_count, cut_count == 1 ? "was" : "were");
}

static cg_status put_topology(const out_file *f, cg_error *err)
{
    for (int end = 0; end < 2; end++) {
        CG_TRY(load_values(f, end ? "network.links.to" : "network.links.from", f->link_count, err));
        for (size_t i = 0; i < f->link_count; i++)
            put_int(f, f->values[i] + 1);
    }
    const cJSON *types = cg_results_item(f->results, "network.links.type");
    const cJSON *type = types ? types->child : NULL;
    for (size_t i = 0; i < f->link_count; i++, type = type ? type->next : NULL) {
        f->types[i] = position_of(cJSON_GetStringValue(type), cg_link_type_words);
        put_int(f, f->types[i]);
    }
    for (size_t i = f->junction_count; i < f->node_count; i++)
        put_int(f, (double)i + 1);
    return CG_OK;
}

static cg_status put_values(const out_file *f, const char *path, size_t first, size_t end, double scale, cg_error *err)
{
    CG_TRY(load_values(f, path, end, err));
    for (size_t i = first; i < end; i++)
        put_float_or_zero(f, f->values[i] * scale);
    return CG_OK;
}

// A tank's area is in square feet whatever the units.
static cg_status put_geometry(const out_file *f, cg_error *err)
{
    CG_TRY(
        put_values(f, "network.nodes.area", f->junction_count, f->node_count, f->si ? 1 / (0.3048 * 0.3048) : 1, err));
    CG_TRY(put_values(f, "network.nodes.elevation", 0, f->node_count, 1, err));
    CG_TRY(put_values(f, "network.links.length", 0, f->link_count, 1, err));
    return put_values(f, "network.links.diameter", 0, f->link_count, 1, err);
}

static void put_energy(const out_file *f)
{
    static const char *const keys[] = {"utilization", "efficiency", "kwh_per_volume",
                                       "mean_kw",     "peak_kw",    "cost_per_day"};
    const cJSON *energy = cg_results_item(f->results, "energy");
    const cJSON *pumps = cg_json_at(energy, "pumps");
    const cJSON *pump = pumps ? pumps->child : NULL;
    for (size_t link = 0; link < f->link_count && pump; link++) {
        if (f->types[link] != PUMP)
            continue;
        put_int(f, (double)link + 1);
        for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
            put_float_or_zero(f, cg_member_number(pump, keys[i]));
        pump = pump->next;
    }
    put_float_or_zero(f, cg_member_number(energy, "demand_charge"));
}

static void put_period(const out_file *f)
{
    static const char *const fields[][9] = {
        [CG_RUN_NODES] = {"demand", "head", "pressure", "quality"},
        [CG_RUN_LINKS] = {"flow", "velocity", "headloss", "quality", "state", "setting", "reaction_rate",
                          "friction_factor"},
    };
    // Darcy-Weisbach roughness is in feet whatever the units.
    double roughness_scale = 1;
    if (strcmp(cg_member_string(f->options, "headloss"), "D-W") == 0)
        roughness_scale = f->si ? 1 / 304.8 : 1e-3;
    for (cg_run_group group = CG_RUN_NODES; group <= CG_RUN_LINKS; group++) {
        for (const char *const *field = fields[group]; *field; field++) {
            const cg_run_column *column = cg_results_column(f->results, group, *field);
            double pipe_scale = strcmp(*field, "setting") == 0 ? roughness_scale : 1;
            for (size_t i = 0; i < f->results->id_count[group]; i++) {
                double value = column ? column->row[i] : 0;
                put_float(f, group == CG_RUN_LINKS && f->types[i] <= PIPE ? value * pipe_scale : value);
            }
        }
    }
}

static void put_ending(const out_file *f)
{
    static const char *const rates[] = {"bulk_per_hour", "wall_per_hour", "tank_per_hour", "source_per_hour"};
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++)
        put_float_or_zero(f, cg_member_number(cg_results_item(f->results, "mass_balance"), rates[i]));
    put_int(f, (double)f->results->times.row_count);
    put_int(f, cg_member_number(cg_results_item(f->results, "summary"), "epanet_warning"));
    put_int(f, MAGIC);
}

static cg_status put_file(const out_file *f, const char *source, cg_error *err)
{
    put_header(f);
    put_names(f, source);
    CG_TRY(put_topology(f, err));
    CG_TRY(put_geometry(f, err));
    put_energy(f);
    cg_results_rewind(f->results);
    for (size_t row = 0; row < f->results->times.row_count; row++) {
        CG_TRY(cg_results_read_row(f->results, err));
        put_period(f);
    }
    put_ending(f);
    return CG_OK;
}

cg_status cg_results_write_out(cg_results *results, FILE *stream, cg_error *err)
{
    out_file f = {
        .results = results,
        .counts = cg_results_item(results, "network.counts"),
        .options = cg_results_item(results, "network.options"),
        .stream = stream,
        .node_count = results->id_count[CG_RUN_NODES],
        .link_count = results->id_count[CG_RUN_LINKS],
        .si = strcmp(cg_member_string(cg_results_item(results, "units"), "head"), "m") == 0,
    };
    f.junction_count = (size_t)fmin(cg_member_number(f.counts, "junctions"), (double)f.node_count);
    if (cg_results_item(results, "mass_balance"))
        f.quality_mode = position_of(cg_member_string(f.options, "quality"), quality_modes);
    f.values = calloc(f.node_count + f.link_count + 1, sizeof *f.values);
    f.types = calloc(f.link_count + 1, sizeof *f.types);
    cg_status status = f.values && f.types ? put_file(&f, results->source, err)
                                           : cg_fail(err, CG_ERR_MEMORY, "no memory to write the .out file");
    free(f.values);
    free(f.types);
    return status;
}
