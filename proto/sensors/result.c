// A placement as a study's result.
#include "proto/clock_time.h"
#include "proto/sensors/placement.h"
#include "proto/study_failures.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MISSED, LIKELIHOOD, MEAN_TIME, PENALISED_TIME, VOLUME, MEASURE_COUNT };
static const char *const measure_names[MEASURE_COUNT] = {"missed", "likelihood", "mean_detection_time",
                                                         "penalised_time", "volume"};

enum { NAMES_BYTES = 200, SHOWN_SPOTS = 5 };

static double measure_of(const cg_sensor_score *score, int measure)
{
    const double values[MEASURE_COUNT] = {100 * (score->events - score->detected) / score->events,
                                          score->detected / score->events, score->detection_s / score->detected,
                                          score->penalised_s / score->events, fmax(0, score->volume) / score->events};
    return values[measure];
}

typedef struct row {
    cg_sensor_score score;
    int source;
} row;

typedef struct result {
    cg_writer *writer;
    const cg_placement *placement;
    const cg_sensor_problem *problem;
    const cg_sensor_score *total;
    row *rows;            // [source_count] worst first
    double *values;       // room for a column of the table or the curve
    cg_id_list sensors;   // in the placement's order
    cg_id_list sources;   // in that of the rows
    cg_id_list blind;     // the first of those
    double bound, proven; // the best value that the objective could have, and our share of that benefit
} result;

static int compare_worst_first(const void *left, const void *right)
{
    const row *a = left, *b = right;
    if (a->score.detected != b->score.detected)
        return a->score.detected < b->score.detected ? -1 : 1;
    return a->score.volume == b->score.volume ? a->source - b->source : a->score.volume > b->score.volume ? -1 : 1;
}

static void prepare(result *r)
{
    const cg_sensor_problem *problem = r->problem;
    const cg_placement *placement = r->placement;
    for (int i = 0; i < problem->source_count; i++)
        r->rows[i] = (row){placement->by_source[i], i};
    qsort(r->rows, r->sources.count, sizeof *r->rows, compare_worst_first);
    r->blind.ids = r->sources.ids;
    for (int i = 0; i < problem->source_count; i++) {
        r->sources.ids[i] = problem->source_ids[r->rows[i].source];
        r->blind.count += r->rows[i].score.detected == 0;
    }
    for (int i = 0; i < placement->sensor_count; i++)
        r->sensors.ids[i] = problem->site_ids[placement->sensors[i]];
    const double before = cg_sensor_loss(problem, &placement->curve[problem->existing_count]);
    const double least = fmax(0, before - placement->most_benefit) / r->total->events;
    r->bound = problem->objective == CG_MOST_LIKELY ? 1 - least : least;
    r->proven =
        placement->most_benefit > 0 ? (before - cg_sensor_loss(problem, r->total)) / placement->most_benefit : 1;
}

static void write_ids(const result *r, const char *key, cg_id_list list)
{
    cg_write_list(r->writer, key);
    for (size_t i = 0; i < list.count; i++)
        cg_write_string(r->writer, NULL, list.ids[i]);
    cg_write_end(r->writer);
}

static void write_tables(const result *r)
{
    cg_write_object(r->writer, "curve");
    for (int measure = LIKELIHOOD; measure < MEASURE_COUNT; measure++) {
        for (size_t i = 0; i <= r->sensors.count; i++)
            r->values[i] = measure_of(&r->placement->curve[i], measure);
        cg_write_doubles(r->writer, measure_names[measure], r->values, r->sensors.count + 1);
    }
    cg_write_end(r->writer);
    cg_write_object(r->writer, "table");
    write_ids(r, "node", r->sources);
    for (int measure = MISSED; measure < MEASURE_COUNT; measure++) {
        for (size_t i = 0; i < r->sources.count; i++)
            r->values[i] = measure_of(&r->rows[i].score, measure);
        if (measure != LIKELIHOOD)
            cg_write_doubles(r->writer, measure_names[measure], r->values, r->sources.count);
    }
    cg_write_end(r->writer);
}

__attribute__((format(printf, 3, 4))) static void say(const result *r, const char *label, const char *format, ...)
{
    char text[2 * NAMES_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cg_summary_write_line(r->writer, label, text);
}

static const char *join(char names[NAMES_BYTES], cg_id_list list, size_t most)
{
    const size_t tail_bytes = 32;
    size_t used = 0, i = 0;
    for (; i < list.count && i < most && used + strlen(list.ids[i]) + tail_bytes < NAMES_BYTES; i++)
        used += (size_t)snprintf(names + used, NAMES_BYTES - used, "%s%s", i > 0 ? ", " : "", list.ids[i]);
    snprintf(names + used, NAMES_BYTES - used, i < list.count ? " and %zu more" : "", list.count - i);
    return names;
}

static cg_clock_string in_minutes(double time_s)
{
    return cg_clock_time((int)lround(time_s / 60) * 60);
}

static void say_bound(const result *r)
{
    const cg_sensor_problem *problem = r->problem;
    char best[80];
    if (problem->objective == CG_LEAST_TIME)
        snprintf(best, sizeof best, "a time under %s", in_minutes(floor(r->bound / 60) * 60).text);
    else if (problem->objective == CG_LEAST_VOLUME)
        snprintf(best, sizeof best, "a volume under %.5g %s", r->bound, problem->volume_unit);
    else
        snprintf(best, sizeof best, "a likelihood over %.1f%%", ceil(1000 * r->bound) / 10);
    say(r, "Bound", "no %d of the candidates can give %s, so these have at least %.1f%% of the best benefit",
        problem->count, best, floor(1000 * r->proven + 1e-6) / 10);
    if (r->placement->sampled_events < r->total->events)
        say(r, "Sample", "chosen by %d of the events, since no more fit in %d MiB; scored and bounded by all",
            r->placement->sampled_events, problem->table_mib);
}

static void write_summary(const result *r)
{
    const cg_sensor_problem *problem = r->problem;
    const size_t existing_count = (size_t)problem->existing_count;
    const cg_id_list added = {r->sensors.ids + existing_count, r->sensors.count - existing_count};
    char names[NAMES_BYTES];
    cg_write_list(r->writer, "summary");
    say(r, "Events", "%.0f: at %d nodes, with %d start times", r->total->events, problem->source_count,
        problem->start_count);
    if (existing_count > 0)
        say(r, "Existing", "%s", join(names, (cg_id_list){r->sensors.ids, existing_count}, SIZE_MAX));
    if (added.count > 0)
        say(r, "Sensors", "%s", join(names, added, SIZE_MAX));
    if (r->total->detected > 0)
        say(r, "Detected", "%.1f%% of the events, after %s on average", 100 * measure_of(r->total, LIKELIHOOD),
            in_minutes(measure_of(r->total, MEAN_TIME)).text);
    else
        say(r, "Detected", "none of the events");
    say(r, "Per event", "%s and %.5g %s of contaminated water drawn, until detection or the end of the run",
        in_minutes(measure_of(r->total, PENALISED_TIME)).text, measure_of(r->total, VOLUME), problem->volume_unit);
    if (problem->count > 0)
        say_bound(r);
    if (r->blind.count > 0)
        say(r, "Blind spots", "no event is detected from %s", join(names, r->blind, SHOWN_SPOTS));
    cg_write_end(r->writer);
}

static void write_all(const result *r)
{
    cg_writer *writer = r->writer;
    write_ids(r, "sensors", r->sensors);
    write_ids(r, "existing", (cg_id_list){r->sensors.ids, (size_t)r->problem->existing_count});
    cg_write_int(writer, "events", cg_sensor_event_count(r->problem));
    for (int measure = LIKELIHOOD; measure < MEASURE_COUNT; measure++)
        cg_write_double(writer, measure_names[measure], measure_of(r->total, measure));
    if (r->problem->count > 0) {
        cg_write_object(writer, "choice");
        cg_write_string(writer, "objective",
                        measure_names[r->problem->objective == CG_LEAST_TIME     ? PENALISED_TIME
                                      : r->problem->objective == CG_LEAST_VOLUME ? VOLUME
                                                                                 : LIKELIHOOD]);
        cg_write_double(writer, "bound", r->bound);
        cg_write_double(writer, "share_of_best", r->proven);
        cg_write_int(writer, "swaps", r->placement->swap_count);
        cg_write_int(writer, "events", r->placement->sampled_events);
        cg_write_end(writer);
    }
    write_ids(r, "blind_spots", r->blind);
    cg_failures_write_lists(writer, &(cg_study_failures){0});
    cg_write_object(writer, "marked");
    cg_write_string(writer, "label", "Sensor");
    write_ids(r, "nodes", r->sensors);
    cg_write_end(writer);
    write_summary(r);
    write_tables(r);
}

cg_status cg_placement_write(cg_writer *writer, const cg_placement *placement, cg_error *err)
{
    const size_t sources = (size_t)placement->problem->source_count, sensors = (size_t)placement->sensor_count;
    result r = {.writer = writer,
                .placement = placement,
                .problem = placement->problem,
                .total = &placement->curve[sensors],
                .rows = calloc(sources, sizeof(row)),
                .values = calloc(sources + sensors + 1, sizeof(double)),
                .sensors = {(const char **)calloc(sensors, sizeof(char *)), sensors},
                .sources = {(const char **)calloc(sources, sizeof(char *)), sources}};
    const bool has_memory = r.rows && r.values && r.sensors.ids && r.sources.ids;
    if (has_memory) {
        prepare(&r);
        write_all(&r);
    }
    free(r.rows);
    free(r.values);
    free((void *)r.sensors.ids);
    free((void *)r.sources.ids);
    return has_memory ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory to report the sensors");
}
