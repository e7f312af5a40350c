// A run on its network's map. The series are thinned as they are read, so memory is bounded as the file is; the
// extremes are taken over every time.
#include "client/map/map.h"
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/formats/formats.h"
#include "client/formats/run/text.h"
#include "proto/codes.h"
#include "water/model/field_kinds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct field {
    const char *name, *label; // without a label, the page makes one of the name
    cg_map_worse worse;
    bool has_min, has_max;
    bool is_optional; // left out unless the user chose it
} field;

// The first of the table's columns, in order. Any other field follows them, if the user chose it.
static const field leading_fields[] = {
    {"pressure", "Pressure", CG_WORSE_LOW, .has_min = true, .has_max = true},
    {"head", .label = "Head"},
    {"demand", .label = "Demand"},
    {"velocity", "Velocity", CG_WORSE_HIGH, .has_max = true},
    {"flow", .label = "Flow"},
    {"headloss", "Head loss", .worse = CG_WORSE_HIGH},
    {"quality", "Quality", .has_min = true, .has_max = true},
    {"status", .label = "Status"},
    {"deficit", "Deficit", .worse = CG_WORSE_HIGH},
    {"leak_flow", "Leak flow", .worse = CG_WORSE_HIGH},
    {"percent_full", "Percent full", .worse = CG_WORSE_LOW},
};

enum { FIELD_COUNT = CG_FIELD_COUNT, MAX_FACTS = 20, MAX_STEPS = 5000, TEXT_BYTES = 512 };

// Where a spooled column goes.
typedef struct track {
    const cg_run_column *source;
    double *series;       // [kept times][width], and the allocation that holds the next three
    double *least, *most; // [width]
    double *blank_at_s;   // [width] the first time without a value, or NaN
    char names[2][48];    // of the extremes
    char labels[2][64];
} track;

typedef struct builder {
    cg_results *results;
    cg_map map;
    bool plots_power;
    field fields[FIELD_COUNT]; // each name once
    size_t field_count;
    size_t stride;
    double *times_s, *steps;
    double pressure_limit, least_quality, most_quality; // the last two are NaN for none
    char headloss_unit[32];
    track tracks[2 * FIELD_COUNT];
    size_t track_count;
    cg_map_column columns[2][3 * FIELD_COUNT];
    cg_map_fact facts[MAX_FACTS];
    char fact_texts[MAX_FACTS][TEXT_BYTES];
} builder;

static cg_status fail_for_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY, "no memory for the map");
}

// The labels are literals.
static void add_fact(void *context, const char *label, const char *text)
{
    builder *b = context;
    const size_t i = b->map.fact_count;
    if (i == MAX_FACTS)
        return;
    snprintf(b->fact_texts[i], TEXT_BYTES, "%s", text);
    b->facts[b->map.fact_count++] = (cg_map_fact){label, b->fact_texts[i]};
}

// The usual least service pressure, 20 psi or 14 m. The reader of a report can type another.
static double usual_pressure_limit(const char *unit)
{
    static const struct {
        const char *unit;
        double limit;
    } limits[] = {{"psi", 20}, {"m", 14}, {"kPa", 140}, {"bar", 1.4}, {"ft", 46}};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        if (strcasecmp(unit, limits[i].unit) == 0)
            return limits[i].limit;
    return 0;
}

// Not chloride or chloroform, of which more is worse.
static bool is_disinfectant(const char *chemical)
{
    static const char *const names[] = {"cl", "cl2", "clo2", "hocl", "nh2cl", "chlor", "chlore", "cloro"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcasecmp(chemical, names[i]) == 0)
            return true;
    return strcasestr(chemical, "chlorine") || strcasestr(chemical, "chloramine");
}

// The file does not say whether its chemical is wanted. One that has no name of its own, and decays, is taken to be.
static void describe_quality(const builder *b, cg_map_column *column)
{
    const cJSON *options = cg_results_item(b->results, "network.options");
    const char *mode = cg_member_string(options, "quality"), *chemical = cg_member_string(options, "chemical");
    const bool decays = cg_member_number(cg_results_item(b->results, "mass_balance"), "reacted") > 0;
    column->worse = CG_WORSE_HIGH;
    column->limit = isnan(b->most_quality) ? NULL : &b->most_quality;
    if (strcmp(mode, "chemical") != 0) {
        column->label = strcmp(mode, "age") == 0 ? "Water age" : "Trace";
        return;
    }
    column->label = chemical;
    if (isnan(b->least_quality))
        return;
    if (is_disinfectant(chemical) || (decays && strcasecmp(chemical, "chemical") == 0))
        column->worse = CG_WORSE_LOW;
    if (is_disinfectant(chemical) ||
        (column->worse == CG_WORSE_LOW && (column->limit || b->results->leads_with_quality)))
        column->limit = &b->least_quality;
}

static cg_map_column describe(const builder *b, cg_run_group group, const field *f)
{
    cg_map_column column = {.name = f->name, .label = f->label, .worse = f->worse, .is_series = true};
    const int code = cg_field_find(group == CG_RUN_NODES ? CG_NODES : CG_LINKS, f->name);
    column.unit = code == CG_NONE ? NULL : cg_field_unit((cg_field)code, cg_results_item(b->results, "units"));
    column.is_signed = strcmp(f->name, "flow") == 0;
    column.blank_is_cut_off = strcmp(f->name, "pressure") == 0;
    if (strcmp(f->name, "pressure") == 0)
        column.limit = &b->pressure_limit;
    else if (strcmp(f->name, "status") == 0)
        column.categories = cg_link_status_words;
    else if (strcmp(f->name, "headloss") == 0)
        column.unit = b->headloss_unit;
    else if (strcmp(f->name, "quality") == 0)
        describe_quality(b, &column);
    return column;
}

static cg_map_column describe_extreme(track *t, cg_map_column column, bool is_max)
{
    snprintf(t->names[is_max], sizeof t->names[0], "%s_%s", is_max ? "max" : "min", column.name);
    snprintf(t->labels[is_max], sizeof t->labels[0], "%.40s, %s", column.label, is_max ? "highest" : "lowest");
    column.name = t->names[is_max];
    column.label = t->labels[is_max];
    column.values = is_max ? t->most : t->least;
    column.is_series = false;
    if (is_max && column.worse == CG_WORSE_LOW) {
        column.worse = CG_WORSE_HIGH;
        column.limit = NULL;
    }
    return column;
}

static const cg_run_column *source_of(const builder *b, cg_run_group group, const field *f)
{
    return f->is_optional && !b->results->has_chosen_fields ? NULL : cg_results_column(b->results, group, f->name);
}

static cg_status build_table(builder *b, cg_run_group group, cg_map_table *table, cg_error *err)
{
    const size_t width = b->results->id_count[group];
    cg_map_column *columns = b->columns[group];
    *table = (cg_map_table){.row_count = width, .ids = b->results->ids[group], .columns = columns};
    for (const field *f = b->fields; f < b->fields + b->field_count; f++) {
        const cg_run_column *source = source_of(b, group, f);
        if (!source || b->map.time_count == 0)
            continue;
        track *t = &b->tracks[b->track_count++];
        *t = (track){.source = source, .series = calloc((b->map.time_count + 3) * width + 1, sizeof(double))};
        if (!t->series)
            return fail_for_memory(err);
        t->least = t->series + b->map.time_count * width;
        t->most = t->least + width;
        t->blank_at_s = t->most + width;
        cg_map_column column = describe(b, group, f);
        column.values = t->series;
        if (b->results->leads_with_quality && !b->map.colour_by && strcmp(f->name, "quality") == 0)
            b->map.colour_by = &columns[table->column_count];
        columns[table->column_count++] = column;
        if (f->has_min && b->map.run_time_count > 1)
            columns[table->column_count++] = describe_extreme(t, column, false);
        if (f->has_max && b->map.run_time_count > 1)
            columns[table->column_count++] = describe_extreme(t, column, true);
        if (column.blank_is_cut_off && b->map.run_time_count > 1)
            columns[table->column_count++] = (cg_map_column){"cut_off_at", .unit = "s", .values = t->blank_at_s};
    }
    return CG_OK;
}

static void take_row(track *t, size_t row, size_t stride, double time_s)
{
    const size_t width = t->source->width;
    const double *values = t->source->row;
    if (row % stride == 0)
        memcpy(t->series + row / stride * width, values, width * sizeof *values);
    for (size_t i = 0; i < width; i++) {
        t->least[i] = row == 0 ? values[i] : fmin(t->least[i], values[i]);
        t->most[i] = row == 0 ? values[i] : fmax(t->most[i], values[i]);
        if (row == 0 || isnan(t->blank_at_s[i]))
            t->blank_at_s[i] = isnan(values[i]) ? time_s : NAN;
    }
}

static cg_status read_rows(builder *b, cg_error *err)
{
    for (size_t row = 0; row < b->map.run_time_count; row++) {
        CG_TRY(cg_results_read_row(b->results, err));
        if (row % b->stride == 0)
            b->times_s[row / b->stride] = b->results->times.row[0];
        for (size_t i = 0; i < b->track_count; i++)
            take_row(&b->tracks[i], row, b->stride, b->results->times.row[0]);
    }
    return CG_OK;
}

// Where there are more steps than a plot can show, each point is the largest of its neighbours.
static cg_status read_steps(builder *b, cg_error *err)
{
    static const char *const names[] = {"time", "count", "microseconds"};
    b->steps = calloc((size_t)3 * MAX_STEPS, sizeof *b->steps);
    if (!b->steps)
        return fail_for_memory(err);
    for (size_t k = 0; k < 3; k++) {
        const cg_run_column *found = cg_results_column(b->results, CG_RUN_STEPS, names[k]);
        if (!found)
            return CG_OK;
        cg_run_column *column = &b->results->columns[found - b->results->columns];
        const size_t stride = column->row_count / MAX_STEPS + 1;
        for (size_t row = 0; row < column->row_count; row++) {
            CG_TRY(cg_run_column_read_row(column, err));
            double *point = &b->steps[k * MAX_STEPS + row / stride];
            *point = fmax(*point, column->row[0]);
            b->map.step_count = row / stride + 1;
        }
    }
    return CG_OK;
}

static void list_fields(builder *b)
{
    memcpy(b->fields, leading_fields, sizeof leading_fields);
    b->field_count = sizeof leading_fields / sizeof *leading_fields;
    for (const cg_field_kind *kind = cg_field_kinds; kind < cg_field_kinds + CG_FIELD_COUNT; kind++) {
        size_t i = 0;
        while (i < b->field_count && strcmp(b->fields[i].name, kind->name) != 0)
            i++;
        if (i == b->field_count)
            b->fields[b->field_count++] =
                (field){kind->name, .is_optional = !b->plots_power || kind != &cg_field_kinds[CG_FIELD_POWER]};
    }
}

static cg_status build(builder *b, cg_error *err)
{
    cg_results *results = b->results;
    cg_map *map = &b->map;
    const cJSON *units = cg_results_item(results, "units");
    b->pressure_limit = usual_pressure_limit(cg_member_string(units, "pressure"));
    b->least_quality = cg_member_number(cg_results_item(results, "quality_summary"), "low");
    b->most_quality = cg_member_number(cg_results_item(results, "quality_summary"), "high");
    snprintf(b->headloss_unit, sizeof b->headloss_unit, "%.4s/k%.4s", cg_member_string(units, "head"),
             cg_member_string(units, "head"));
    cg_network_summarise(map->result, add_fact, b);
    add_fact(b, "Effort", cg_network_effort(map->result).text + strlen("in "));

    list_fields(b);
    size_t values_per_time = 0;
    for (cg_run_group group = CG_RUN_NODES; group <= CG_RUN_LINKS; group++)
        for (const field *f = b->fields; f < b->fields + b->field_count; f++)
            values_per_time += source_of(b, group, f) ? results->id_count[group] : 0;
    map->run_time_count = results->times.row_count;
    b->stride = cg_map_time_stride(map->run_time_count, values_per_time);
    map->time_count = (map->run_time_count + b->stride - 1) / b->stride;
    map->times_s = b->times_s = calloc(map->time_count + 1, sizeof *b->times_s);
    if (!b->times_s)
        return fail_for_memory(err);
    CG_TRY(build_table(b, CG_RUN_NODES, &map->nodes, err));
    CG_TRY(build_table(b, CG_RUN_LINKS, &map->links, err));
    cg_results_rewind(results);
    CG_TRY(read_rows(b, err));
    CG_TRY(read_steps(b, err));
    map->step_time_s = b->steps;
    map->step_trials = b->steps + MAX_STEPS;
    map->step_microseconds = map->step_trials + MAX_STEPS;
    return CG_OK;
}

static cg_status write_map(cg_map_writer *write, cg_results *results, FILE *stream, cg_error *err)
{
    builder b = {.results = results, .plots_power = write == cg_map_write_html && cg_results_item(results, "energy")};
    b.map = (cg_map){.title = "Simulation",
                     .source = results->source,
                     .scenario = results->scenario,
                     .epsg = results->epsg,
                     .network = cg_results_item(results, "network"),
                     .payload = results->reply.payload,
                     .result = results->reply.json,
                     .result_payload = results->reply.payload,
                     .facts = b.facts};
    cg_status status = build(&b, err);
    if (status == CG_OK)
        status = write(&b.map, stream, err);
    for (size_t i = 0; i < b.track_count; i++)
        free(b.tracks[i].series);
    free(b.times_s);
    free(b.steps);
    return status;
}

cg_status cg_results_write_html(cg_results *results, FILE *stream, cg_error *err)
{
    return write_map(cg_map_write_html, results, stream, err);
}

cg_status cg_results_write_geojson(cg_results *results, FILE *stream, cg_error *err)
{
    return write_map(cg_map_write_geojson, results, stream, err);
}

cg_status cg_results_write_geopackage(cg_results *results, FILE *stream, cg_error *err)
{
    return write_map(cg_map_write_geopackage, results, stream, err);
}
