// Readings against the model, as SVG.
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/formats/calibration/calibration.h"
#include "client/formats/search/numbers.h"
#include "client/formats/search/page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SENSOR, TIME, OBSERVED, BEFORE, MODELLED, COLUMNS };
enum { LEFT = 46, TOP = 22, MOST_POINTS = 3000 };
static const char *const column_names[COLUMNS] = {"sensor", "time", "observed", "before", "modelled"};

typedef struct plotter {
    const cg_study_table *table;
    FILE *stream;
    cg_numbers columns[COLUMNS]; // with the time in hours
    bool has_fit;
    double held_out_h;
    size_t *chosen, chosen_count; // the readings of the present plot
} plotter;

// Over the chosen readings of the columns [first, last].
static cg_axis make_axis(const plotter *p, int first, int last, double first_px, double last_px)
{
    double low = INFINITY, high = -INFINITY;
    for (int column = first; column <= last; column++) {
        for (size_t i = 0; i < p->chosen_count; i++) {
            low = fmin(low, p->columns[column].values[p->chosen[i]]);
            high = fmax(high, p->columns[column].values[p->chosen[i]]);
        }
    }
    return (first == TIME ? cg_hour_axis : cg_value_axis)(low, high, first_px, last_px);
}

// A dot is a stroke of no length.
static void write_path(const plotter *p, const cg_axis *x, int x_column, const cg_axis *y, int y_column, bool is_line)
{
    bool is_joined = false;
    fprintf(p->stream, "<path class=\"%s %s\" d=\"", column_names[y_column], is_line ? "line" : "dots");
    for (size_t i = 0; i < p->chosen_count; i += p->chosen_count / MOST_POINTS + 1) {
        const double across = p->columns[x_column].values[p->chosen[i]], up = p->columns[y_column].values[p->chosen[i]];
        if (!isnan(up))
            fprintf(p->stream, "%c%.1f %.1f%s", is_joined ? 'L' : 'M', cg_axis_place(x, across), cg_axis_place(y, up),
                    is_joined ? "" : "h0");
        is_joined = is_line && !isnan(up);
    }
    fputs("\"/>", p->stream);
}

static const char *text_of(const plotter *p, const char *name, size_t row)
{
    for (const cg_map_column *c = p->table->columns; c < p->table->columns + p->table->column_count; c++)
        if (c->texts && row < p->table->row_count && c->texts[row] && strcmp(c->name, name) == 0)
            return c->texts[row];
    return "";
}

static size_t sensor_of(const plotter *p, size_t reading)
{
    return (size_t)fmax(p->columns[SENSOR].values[reading], 0);
}

static void plot_kind(plotter *p, const char *prefix, const char *title)
{
    const double side = 240;
    p->chosen_count = 0;
    for (size_t i = 0; i < p->columns[SENSOR].count; i++)
        if (strncmp(text_of(p, "sensor", sensor_of(p, i)), prefix, strlen(prefix)) == 0)
            p->chosen[p->chosen_count++] = i;
    if (p->chosen_count == 0)
        return;
    const cg_axis x = make_axis(p, OBSERVED, MODELLED, LEFT, LEFT + side),
                  y = make_axis(p, OBSERVED, MODELLED, TOP + side, TOP);
    cg_page_begin_plot(p->stream, &x, &y, title, text_of(p, "unit", sensor_of(p, *p->chosen)), "observed");
    fprintf(p->stream, "<text transform=\"rotate(-90)\" x=%.0f y=10 text-anchor=middle>modelled</text>",
            -TOP - side / 2);
    cg_page_grid(p->stream, &x, &y);
    if (p->has_fit)
        write_path(p, &x, OBSERVED, &y, BEFORE, false);
    write_path(p, &x, OBSERVED, &y, MODELLED, false);
    fprintf(p->stream, "<path class=even d=\"M%.0f %.0fL%.0f %.0f\"/></svg>\n", x.first_px, y.first_px, x.last_px,
            y.last_px);
}

static void plot_sensor(plotter *p, size_t sensor)
{
    p->chosen_count = 0;
    for (size_t i = 0; i < p->columns[SENSOR].count; i++)
        if (sensor_of(p, i) == sensor)
            p->chosen[p->chosen_count++] = i;
    if (p->chosen_count < 2)
        return;
    const cg_axis x = make_axis(p, TIME, TIME, LEFT, LEFT + 330), y = make_axis(p, OBSERVED, MODELLED, TOP + 130, TOP);
    cg_page_begin_plot(p->stream, &x, &y, text_of(p, "sensor", sensor), text_of(p, "unit", sensor), "hours");
    const double held_px = fmax(cg_axis_place(&x, p->held_out_h), x.first_px);
    if (p->held_out_h <= x.high)
        fprintf(p->stream, "<rect class=held x=%.1f y=%d width=%.1f height=\"%.0f\"/>", held_px, TOP,
                x.last_px - held_px, y.first_px - TOP);
    cg_page_grid(p->stream, &x, &y);
    if (p->has_fit)
        write_path(p, &x, TIME, &y, BEFORE, true);
    write_path(p, &x, TIME, &y, OBSERVED, p->chosen_count > 150);
    write_path(p, &x, TIME, &y, MODELLED, true);
    fputs("</svg>\n", p->stream);
}

static void write_key(const plotter *p, const char *title, bool is_over_time)
{
    fprintf(p->stream, "<h2>%s</h2><p class=note>%s<b style=color:#1f5fa8>%s</b>%s%s<div class=plots>\n", title,
            is_over_time ? "<b style=color:#d9480f>Observed</b> &nbsp; " : "", p->has_fit ? "Calibrated" : "Modelled",
            p->has_fit ? " &nbsp; <b style=color:#8f9aa6>Before calibration</b>" : "",
            is_over_time && !isnan(p->held_out_h) ? " &nbsp; <span style=background:#fff3d1>Held out</span>" : "");
}

static void write_plots(plotter *p)
{
    static const char *const kinds[][2] = {{"pressure:", "Pressures"},
                                           {"head:", "Heads"},
                                           {"level:", "Levels"},
                                           {"flow:", "Flows"},
                                           {"static:", "Static pressures"},
                                           {"residual:", "Residual pressures"},
                                           {"drop:", "Drops in hydrant tests"}};
    for (size_t i = 0; i < p->columns[TIME].count; i++)
        p->columns[TIME].values[i] /= 3600;
    write_key(p, "Modelled against observed", false);
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++)
        plot_kind(p, kinds[kind][0], kinds[kind][1]);
    fputs("</div>\n", p->stream);
    if (p->columns[SENSOR].count <= p->table->row_count)
        return;
    write_key(p, "Over time", true);
    for (size_t sensor = 0; sensor < p->table->row_count; sensor++)
        plot_sensor(p, sensor);
    fputs("</div>\n", p->stream);
}

cg_status cg_calibration_write_plots(const cg_study_table *table, FILE *stream, cg_error *err)
{
    const cJSON *result = table->reply->json;
    plotter p = {table, stream, .has_fit = cJSON_GetArraySize(cg_json_at(result, "parameters")) > 0,
                 .held_out_h = cg_member_number(result, "held_out_from") / 3600};
    cg_status status = CG_OK;
    for (int column = 0; column < COLUMNS && status == CG_OK; column++) {
        char path[32];
        snprintf(path, sizeof path, "readings.%s", column_names[column]);
        status =
            cg_numbers_read(table->reply, path, column == 0 ? SIZE_MAX : p.columns->count, &p.columns[column], err);
    }
    p.chosen = calloc(p.columns->count + 1, sizeof *p.chosen);
    if (status == CG_OK && p.chosen)
        write_plots(&p);
    else if (status == CG_OK)
        status = cg_fail(err, CG_ERR_MEMORY, "no memory for the plots");
    for (int column = 0; column < COLUMNS; column++)
        free(p.columns[column].values);
    free(p.chosen);
    return status;
}
