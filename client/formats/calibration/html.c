// A calibration's report: one page that needs nothing else.
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/formats/calibration/calibration.h"
#include "client/formats/formats.h"
#include "client/formats/search/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char style[] =
    "body{margin:0;font:14px/1.45 system-ui,sans-serif;color:#1c2733}main{padding:4px 20px 30px}"
    "header{padding:10px 20px;background:#16324f;color:#cfe0f2}h1{display:inline;margin-right:12px;font-size:18px;"
    "color:#fff}h2{margin:22px 0 6px;font-size:16px}table{border-collapse:collapse}"
    "td,th{padding:2px 14px 2px 0;text-align:left;vertical-align:top}.rows td,.rows th{border-bottom:1px solid #d9dfe6}"
    ".n{text-align:right;font-variant-numeric:tabular-nums}.warning{color:#9a4a00}.note{color:#5b6876}"
    ".plots{display:flex;flex-wrap:wrap;gap:8px 14px}svg{font-size:11px}svg text{fill:#5b6876}"
    "svg .title{fill:#1c2733;font-size:12px;font-weight:600}.grid{stroke:#e3e8ee}.even{stroke:#1c2733}"
    ".held{fill:#fff3d1}path{fill:none;stroke-linecap:round;stroke-linejoin:round}.before{stroke:#b4bdc7}"
    ".modelled{stroke:#1f5fa8}.observed{stroke:#d9480f}.line{stroke-width:1.5}.dots{stroke-width:4}";

void cg_calibration_write_text(FILE *stream, const char *text)
{
    for (const char *c = text ? text : ""; *c; c++) {
        if (strchr("<>&\"", *c))
            fprintf(stream, "&#%d;", *c);
        else
            fputc(*c, stream);
    }
}

static void write_element(FILE *stream, const char *opening, const char *text, const char *closing)
{
    fputs(opening, stream);
    cg_calibration_write_text(stream, text);
    fputs(closing, stream);
}

static void write_facts(const cg_study_table *table, FILE *stream)
{
    const cJSON *warning = NULL;
    fputs("<h2>Summary</h2><table>\n", stream);
    for (size_t i = 0; i < table->fact_count; i++) {
        write_element(stream, "<tr><th>", table->facts[i].label, "");
        write_element(stream, "<td>", table->facts[i].text, "\n");
    }
    cJSON_ArrayForEach (warning, cg_json_at(table->reply->json, "warnings"))
        write_element(stream, "<tr class=warning><th>Warning<td>", cg_member_string(warning, "message"), "\n");
    fputs("</table>\n", stream);
}

static void write_parameters(const cJSON *parameters, FILE *stream)
{
    const cJSON *p = NULL;
    fputs("<h2>Parameters</h2><table class=rows><tr><th>Group<th>Property<th class=n>Elements<th class=n>Value"
          "<th class=n>Error<th>95% range<th>Identified by the readings\n",
          stream);
    cJSON_ArrayForEach (p, parameters) {
        const double error = cg_member_number(p, "error");
        write_element(stream, "<tr><td>", p->string, "");
        write_element(stream, "<td>", cg_member_string(p, "property"), "");
        fprintf(stream, "<td class=n>%.0f<td class=n>%s<td class=n>%s<td>%s to %s", cg_member_number(p, "elements"),
                cg_figure_within(cg_member_number(p, "value"), error).text, cg_figure_within(error, error).text,
                cg_figure_within(cg_member_number(p, "low"), error).text,
                cg_figure_within(cg_member_number(p, "high"), error).text);
        write_element(stream, "<td>", cg_member_string(p, "identified"),
                      cJSON_IsTrue(cg_json_at(p, "at_bound")) ? ", at a bound\n" : "\n");
    }
    fputs("</table>\n", stream);
}

static void write_sensors(const cg_study_table *table, FILE *stream)
{
    fputs("<h2>Sensors</h2><p class=note>The error is the root mean square of modelled less observed, and the bias is "
          "its mean.<table class=rows><tr>",
          stream);
    for (const cg_map_column *column = table->columns; column < table->columns + table->column_count; column++) {
        fputs(column->texts ? "<th>" : "<th class=n>", stream);
        for (const char *c = column->name; *c; c++)
            fputc(*c == '_' ? ' ' : *c, stream);
    }
    for (size_t row = 0; row < table->row_count; row++) {
        fputs("\n<tr>", stream);
        for (const cg_map_column *column = table->columns; column < table->columns + table->column_count; column++) {
            if (column->texts)
                write_element(stream, "<td>", column->texts[row], "");
            else if (isnan(column->values[row]))
                fputs("<td class=n>-", stream);
            else
                fprintf(stream, fabs(column->values[row]) < 1000 ? "<td class=n>%.3g" : "<td class=n>%.0f",
                        column->values[row]);
        }
    }
    fputs("</table>\n", stream);
}

static cg_status write_pipes(const cg_reply *reply, FILE *stream, cg_error *err)
{
    const cJSON *link = cg_json_at(reply->json, "pipes.link"), *known = cg_json_at(reply->json, "pipes.identified");
    const size_t count = (size_t)cJSON_GetArraySize(link);
    if (count == 0 || (size_t)cJSON_GetArraySize(known) != count)
        return CG_OK;
    cg_numbers values = {0}, errors = {0};
    cg_status status = cg_numbers_read(reply, "pipes.value", count, &values, err);
    if (status == CG_OK)
        status = cg_numbers_read(reply, "pipes.error", count, &errors, err);
    fputs("<h2>Pipes</h2><p class=note>Factors on roughness, on top of the groups. Pipes that the readings cannot tell "
          "are left out.<table class=rows><tr><th>Pipe<th class=n>Factor<th class=n>Error<th>Identified\n",
          stream);
    link = link->child;
    known = known->child;
    for (size_t i = 0; status == CG_OK && i < count; i++, link = link->next, known = known->next) {
        if (!cJSON_IsString(known) || strcmp(known->valuestring, "no") == 0)
            continue;
        write_element(stream, "<tr><td>", cJSON_GetStringValue(link), "");
        fprintf(stream, "<td class=n>%.3f<td class=n>%.3f", values.values[i], errors.values[i]);
        write_element(stream, "<td>", known->valuestring, "\n");
    }
    fputs("</table>\n", stream);
    free(values.values);
    free(errors.values);
    return status;
}

cg_status cg_calibration_write_html(const cg_study_table *table, FILE *stream, cg_error *err)
{
    const cJSON *parameters = cg_json_at(table->reply->json, "parameters");
    write_element(stream, "<!doctype html><html lang=en><meta charset=utf-8><title>", table->title, "</title>\n");
    fprintf(stream, "<meta name=viewport content=\"width=device-width\"><style>%s</style>\n", style);
    write_element(stream, "<header><h1>", table->title, "</h1>");
    write_element(stream, "", table->source, "</header><main>\n");
    write_facts(table, stream);
    if (cJSON_GetArraySize(parameters) > 0)
        write_parameters(parameters, stream);
    CG_TRY(cg_calibration_write_plots(table, stream, err));
    write_sensors(table, stream);
    CG_TRY(write_pipes(table->reply, stream, err));
    fputs("</main></html>\n", stream);
    return CG_OK;
}
