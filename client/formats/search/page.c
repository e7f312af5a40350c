#include "client/formats/search/page.h"

#include "client/cli/json.h"
#include "client/cli/output/heading.h"
#include "client/cli/output/summary.h"

#include <math.h>
#include <string.h>

static const char page_style[] =
    "body{margin:0;font:14px/1.45 system-ui,sans-serif;color:#1c2733}main{padding:4px 20px 30px}"
    "header{padding:10px 20px;background:#16324f;color:#cfe0f2}h1{display:inline;margin-right:12px;font-size:18px;"
    "color:#fff}h2{margin:22px 0 6px;font-size:16px}table{border-collapse:collapse}"
    "td,th{padding:2px 14px 2px 0;text-align:left;vertical-align:top}.rows td,.rows th{border-bottom:1px solid #d9dfe6}"
    ".n{text-align:right;font-variant-numeric:tabular-nums}.warning{color:#9a4a00}.note{color:#5b6876}"
    ".plots{display:flex;flex-wrap:wrap;gap:8px 14px}svg{font-size:11px}svg text{fill:#5b6876}"
    "svg .title{fill:#1c2733;font-size:12px;font-weight:600}.grid{stroke:#e3e8ee}"
    "path{fill:none;stroke-linecap:round;stroke-linejoin:round}.before{stroke:#b4bdc7}"
    ".modelled{stroke:#1f5fa8}.line{stroke-width:1.5}.dots{stroke-width:4}"
    ".sign{display:none;gap:0 20px;grid-template-columns:2fr 2fr 1fr;break-inside:avoid}"
    ".sign span{margin-top:40px;border-top:1px solid;color:#5b6876}"
    "@media "
    "print{.sign{display:grid}body{font-size:11px;print-color-adjust:exact}svg{max-width:100%;height:auto}svg,tr{break-"
    "inside:avoid}"
    "h2{break-after:avoid}}";

void cg_page_text(FILE *stream, const char *text)
{
    for (const char *c = text ? text : ""; *c; c++) {
        if (strchr("<>&\"", *c))
            fprintf(stream, "&#%d;", *c);
        else
            fputc(*c, stream);
    }
}

void cg_page_element(FILE *stream, const char *opening, const char *text, const char *closing)
{
    fputs(opening, stream);
    cg_page_text(stream, text);
    fputs(closing, stream);
}

void cg_page_begin(const cg_study_table *table, const char *style, FILE *stream)
{
    const cJSON *warning = NULL;
    cg_page_element(stream, "<!doctype html><html lang=en><meta charset=utf-8><title>", table->title, "</title>\n");
    fprintf(stream, "<meta name=viewport content=\"width=device-width\"><style>%s%s</style>\n", page_style, style);
    cg_page_element(stream, "<header><h1>", table->title, "</h1>");
    cg_page_element(stream, "", table->source, "</header><main>\n<h2>Summary</h2><table>\n");
    cg_page_element(stream, "<tr><th>Date<td>", cg_date_text().text, "\n");
    const cg_heading_text scenario = cg_heading_scenario(table->reply->json);
    if (*scenario.text)
        cg_page_element(stream, "<tr><th>Scenario<td>", scenario.text, "\n");
    for (size_t i = 0; i < table->fact_count; i++) {
        cg_page_element(stream, "<tr><th>", table->facts[i].label, "");
        cg_page_element(stream, "<td>", table->facts[i].text, "\n");
    }
    cJSON_ArrayForEach (warning, cg_json_at(table->reply->json, "warnings"))
        cg_page_element(stream, "<tr class=warning><th>Warning<td>", cg_member_string(warning, "message"), "\n");
    fputs("</table>\n", stream);
}

void cg_page_end(FILE *stream)
{
    fputs("<div class=sign><span>Prepared by</span><span>Signature</span><span>Date</span>"
          "<span>Checked by</span><span>Signature</span><span>Date</span></div></main></html>\n",
          stream);
}

void cg_page_rows(const cg_study_table *table, FILE *stream)
{
    fputs("<table class=rows><thead><tr>", stream);
    for (const cg_map_column *column = table->columns; column < table->columns + table->column_count; column++) {
        fputs(column->texts ? "<th>" : "<th class=n>", stream);
        for (const char *c = column->name; *c; c++)
            fputc(*c == '_' ? ' ' : *c, stream);
        if (column->unit)
            cg_page_element(stream, " (", column->unit, ")");
    }
    fputs("<tbody>", stream);
    for (size_t row = 0; row < table->row_count; row++) {
        fputs("\n<tr>", stream);
        for (const cg_map_column *column = table->columns; column < table->columns + table->column_count; column++) {
            if (column->texts)
                cg_page_element(stream, "<td>", column->texts[row], "");
            else if (isnan(column->values[row]))
                fputs("<td class=n>-", stream);
            else
                fprintf(stream, fabs(column->values[row]) < 999.5 ? "<td class=n>%.3g" : "<td class=n>%.0f",
                        column->values[row]);
        }
    }
    fputs("</table>\n", stream);
}

static double round_tick(double least, double unit)
{
    const double power = unit * pow(10, floor(log10(least / unit)));
    return power * (power >= least ? 1 : 2 * power >= least ? 2 : 5 * power >= least ? 5 : 10);
}

cg_axis cg_value_axis(double low, double high, double first_px, double last_px)
{
    const double margin = fmax(0.04 * (high - low), 1e-3 * fmax(fabs(high), 1));
    return (cg_axis){low - margin, high + margin, round_tick((high - low + 2 * margin) / 5, 1), first_px, last_px};
}

cg_axis cg_hour_axis(double low, double high, double first_px, double last_px)
{
    static const double clock_ticks[] = {2, 3, 6, 12, 24};
    if (!(high > low))
        return cg_value_axis(low, high, first_px, last_px);
    const double least = (high - low) / fmax((last_px - first_px) / 66, 1);
    cg_axis axis = {low, high, round_tick(least, least > 24 ? 24 : 1), first_px, last_px};
    for (size_t i = sizeof clock_ticks / sizeof *clock_ticks; least > 1 && i-- > 0 && clock_ticks[i] >= least;)
        axis.tick = clock_ticks[i];
    return axis;
}

void cg_page_begin_plot(FILE *stream, const cg_axis *x, const cg_axis *y, const char *title, const char *unit,
                        const char *x_label)
{
    const double width_px = x->last_px + 10, height_px = y->first_px + (*x_label ? 32 : 18);
    fprintf(stream, "<svg width=%.0f height=%.0f viewBox=\"0 0 %.0f %.0f\" role=img><text class=title x=%.0f y=13>",
            width_px, height_px, width_px, height_px, x->first_px);
    cg_page_text(stream, title);
    if (*unit)
        cg_page_element(stream, " (", unit, ")");
    fprintf(stream, "</text><text x=%.0f y=%.0f text-anchor=middle>%s</text>", (x->first_px + x->last_px) / 2,
            y->first_px + 27, x_label);
}

void cg_page_grid(FILE *stream, const cg_axis *x, const cg_axis *y)
{
    const int most_lines = 20;
    for (int is_y = 0; is_y < 2; is_y++) {
        const cg_axis *a = is_y ? y : x;
        for (int i = 0; i < most_lines && a->tick > 0; i++) {
            const double value = (ceil(a->low / a->tick) + i) * a->tick + 0.0, at = cg_axis_place(a, value);
            if (!(value <= a->high))
                break;
            fprintf(stream, "<path class=grid d=\"M%.1f %.1f%c%.1f\"/><text x=%.1f y=%.1f text-anchor=%s>%.10g</text>",
                    is_y ? x->first_px : at, is_y ? at : y->first_px, is_y ? 'H' : 'V', is_y ? x->last_px : y->last_px,
                    is_y ? x->first_px - 4 : at, is_y ? at + 4 : y->first_px + 13, is_y ? "end" : "middle", value);
        }
    }
}
