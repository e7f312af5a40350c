// The result of network.schedule as a chart: the tariff, the pumps and the tanks, over one axis of time.
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/formats/formats.h"
#include "client/formats/search/numbers.h"
#include "client/formats/search/page.h"

#include <math.h>
#include <stdlib.h>

enum { LEFT = 90, WIDTH = 860, TOP = 22, PLOT_HEIGHT = 90, PUMP_HEIGHT = 26, OWN_HEIGHT = 4 };
enum { TIME, SPEED, PRICE, LEVEL, SERIES_COUNT };

static const char style[] = "svg{display:block;margin-top:6px}.on{fill:#1f5fa8}.own{fill:#b4bdc7}.price{stroke:#d9480f}"
                            ".limit{stroke:#5b6876;stroke-dasharray:4 4}";

typedef struct chart {
    const cg_study_table *table;
    FILE *stream;
    const cJSON *tanks;
    size_t pump_count, tank_count;
    cg_numbers scheduled[SERIES_COUNT], own[SERIES_COUNT]; // with the time in hours of the clock
    cg_axis x;
} chart;

static cg_status read_series(const chart *c, const char *name, cg_numbers *series, cg_error *err)
{
    static const char *const names[SERIES_COUNT] = {"time", "speed", "price", "level"};
    for (int s = 0; s < SERIES_COUNT; s++) {
        char path[32];
        snprintf(path, sizeof path, "%s.%s", name, names[s]);
        const size_t count = s == TIME ? SIZE_MAX : series[TIME].count * (s == LEVEL ? c->tank_count : c->pump_count);
        CG_TRY(cg_numbers_read(c->table->reply, path, count, &series[s], err));
    }
    for (size_t t = 0; t < series[TIME].count; t++)
        series[TIME].values[t] =
            (series[TIME].values[t] + cg_member_number(c->table->reply->json, "start_clock")) / 3600;
    return CG_OK;
}

// The axis of time is labelled by the clock, which starts again at midnight.
static void begin_plot(const chart *c, const cg_axis *y, const char *title, const char *unit)
{
    cg_axis unlabelled = c->x;
    unlabelled.tick = 0;
    cg_page_begin_plot(c->stream, &(cg_axis){.first_px = LEFT, .last_px = LEFT + WIDTH + 20}, y, title, unit, "");
    cg_page_grid(c->stream, &unlabelled, y);
    for (int i = 0; (ceil(c->x.low / c->x.tick) + i) * c->x.tick <= c->x.high; i++) {
        const double hours = (ceil(c->x.low / c->x.tick) + i) * c->x.tick, at = cg_axis_place(&c->x, hours);
        fprintf(c->stream, "<path class=grid d=\"M%.1f %.0fV%.0f\"/><text x=%.1f y=%.0f text-anchor=middle>", at,
                y->first_px, y->last_px, at, y->first_px + 13);
        if (fmod(hours, 24) == 0 && c->x.high - c->x.low > 24)
            fprintf(c->stream, "day %.0f</text>", hours / 24 + 1);
        else
            fprintf(c->stream, "%s</text>", cg_clock_text(fmod(hours, 24) * 3600).text);
    }
}

static void draw_line(const chart *c, const char *kind, const cg_numbers *series, int which, size_t element,
                      const cg_axis *y)
{
    const size_t stride = which == LEVEL ? c->tank_count : c->pump_count, count = series[TIME].count;
    fprintf(c->stream, "<path class=\"line %s\" d=\"", kind);
    for (size_t t = 0; t < count; t++) {
        const double across = cg_axis_place(&c->x, series[TIME].values[t]);
        const double up = cg_axis_place(y, series[which].values[t * stride + element]);
        if (which == LEVEL || t == 0)
            fprintf(c->stream, "%c%.1f %.1f", t == 0 ? 'M' : 'L', across, up);
        else
            fprintf(c->stream, t + 1 < count ? "H%.1fV%.1f" : "H%.1f", across, up);
    }
    fputs("\"/>", c->stream);
}

static bool has_earlier_tariff(const chart *c, size_t pump)
{
    const cg_numbers *prices = &c->scheduled[PRICE];
    for (size_t other = 0; other < pump; other++) {
        size_t at = 0;
        while (at < prices->count && prices->values[at + other] == prices->values[at + pump])
            at += c->pump_count;
        if (at >= prices->count)
            return true;
    }
    return false;
}

static void plot_tariff(const chart *c)
{
    const cg_numbers *prices = &c->scheduled[PRICE];
    double low = 0, high = 0;
    for (size_t i = 0; i < prices->count; i++) {
        low = fmin(low, prices->values[i]);
        high = fmax(high, prices->values[i]);
    }
    if (low == high)
        return;
    const cg_axis y = cg_value_axis(low, high, TOP + PLOT_HEIGHT, TOP);
    begin_plot(c, &y, "Tariff", "for a kWh");
    for (size_t pump = 0; pump < c->pump_count; pump++)
        if (!has_earlier_tariff(c, pump))
            draw_line(c, "price", c->scheduled, PRICE, pump, &y);
    fputs("</svg>\n", c->stream);
}

// A bar for each run at one speed, as high as its share of the pump's fastest.
static void draw_runs(const chart *c, const char *kind, const cg_numbers *series, size_t pump, double floor_px,
                      double height_px)
{
    const double *speeds = series[SPEED].values + pump, *hours = series[TIME].values;
    const size_t count = series[TIME].count, stride = c->pump_count;
    double fastest = 0;
    for (size_t t = 0; t < count; t++)
        fastest = fmax(fastest, speeds[t * stride]);
    for (size_t first = 0, end = 1; end < count; end++) {
        const double speed = speeds[first * stride];
        if (end + 1 < count && speeds[end * stride] == speed)
            continue;
        const double left = cg_axis_place(&c->x, hours[first]), height = height_px * speed / fastest;
        if (speed > 0)
            fprintf(c->stream,
                    "<rect class=%s x=%.1f y=%.1f width=%.1f height=%.1f><title>%s to %s, at speed %g</title></rect>",
                    kind, left, floor_px - height, cg_axis_place(&c->x, hours[end]) - left, height,
                    cg_clock_text(fmod(hours[first], 24) * 3600).text, cg_clock_text(fmod(hours[end], 24) * 3600).text,
                    speed);
        first = end;
    }
}

static void plot_pumps(const chart *c)
{
    const cg_axis y = {.first_px = TOP + PUMP_HEIGHT * (double)c->pump_count, .last_px = TOP};
    begin_plot(c, &y, "Pumps", "");
    for (size_t pump = 0; pump < c->pump_count; pump++) {
        const double floor_px = TOP + PUMP_HEIGHT * (double)(pump + 1) - 2 * OWN_HEIGHT;
        fprintf(c->stream, "<text x=%d y=%.0f text-anchor=end>", LEFT - 6, floor_px - 3);
        cg_page_element(c->stream, "", c->table->columns->texts[pump], "</text>");
        draw_runs(c, "on", c->scheduled, pump, floor_px, PUMP_HEIGHT - 2 * OWN_HEIGHT - 2);
        draw_runs(c, "own", c->own, pump, floor_px + OWN_HEIGHT + 1, OWN_HEIGHT);
    }
    fputs("</svg>\n", c->stream);
}

static void plot_tank(const chart *c, const cJSON *tank, size_t index)
{
    const double limits[] = {cg_member_number(tank, "min_level"), cg_member_number(tank, "max_level")};
    const cg_axis y = cg_value_axis(limits[0], limits[1], TOP + PLOT_HEIGHT, TOP);
    char title[160];
    snprintf(title, sizeof title, "Level of tank %.120s", cg_member_string(tank, "id"));
    begin_plot(c, &y, title, cg_member_string(cg_json_at(c->table->reply->json, "units"), "head"));
    for (size_t i = 0; i < 2; i++)
        fprintf(c->stream, "<path class=limit d=\"M%d %.1fh%d\"/>", LEFT, cg_axis_place(&y, limits[i]), WIDTH);
    draw_line(c, "before", c->own, LEVEL, index, &y);
    draw_line(c, "modelled", c->scheduled, LEVEL, index, &y);
    fputs("</svg>\n", c->stream);
}

static void write_page(chart *c)
{
    const cJSON *result = c->table->reply->json, *tank = NULL;
    const double first_h = cg_member_number(result, "start_clock") / 3600;
    c->x = cg_hour_axis(first_h, first_h + cg_member_number(cg_json_at(result, "conditions"), "duration") / 3600, LEFT,
                        LEFT + WIDTH);
    cg_page_begin(c->table, style, c->stream);
    fputs("<h2>By the time of day</h2><p class=note><b style=color:#1f5fa8>Scheduled</b> &nbsp; "
          "<b style=color:#8f9aa6>The file's own operation</b>\n",
          c->stream);
    plot_tariff(c);
    plot_pumps(c);
    size_t index = 0;
    cJSON_ArrayForEach (tank, c->tanks)
        plot_tank(c, tank, index++);
    fputs("<h2>Pumps</h2><p class=note>The runs count from the start of the simulation, as in the file.", c->stream);
    cg_page_rows(c->table, c->stream);
    cg_page_end(c->stream);
}

cg_status cg_schedule_write_html(const cg_study_table *table, FILE *stream, cg_error *err)
{
    const cJSON *tanks = cg_json_at(table->reply->json, "tanks");
    chart c = {table, stream, tanks, table->row_count, .tank_count = (size_t)cJSON_GetArraySize(tanks)};
    cg_status status = read_series(&c, "scheduled", c.scheduled, err);
    if (status == CG_OK)
        status = read_series(&c, "own", c.own, err);
    if (status == CG_OK)
        write_page(&c);
    for (int s = 0; s < SERIES_COUNT; s++) {
        free(c.scheduled[s].values);
        free(c.own[s].values);
    }
    return status;
}
