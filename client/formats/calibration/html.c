// A calibration's report: one page that needs nothing else.
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/formats/calibration/calibration.h"
#include "client/formats/formats.h"
#include "client/formats/search/numbers.h"
#include "client/formats/search/page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char style[] = ".even{stroke:#1c2733}.held{fill:#fff3d1}.observed{stroke:#d9480f}";

static void write_parameters(const cJSON *parameters, FILE *stream)
{
    const cJSON *p = NULL;
    fputs("<h2>Parameters</h2><table class=rows><thead><tr><th>Group<th>Property<th class=n>Elements<th class=n>Value"
          "<th class=n>Error<th>95% range<th>Identified by the readings<tbody>\n",
          stream);
    cJSON_ArrayForEach (p, parameters) {
        const double error = cg_member_number(p, "error");
        cg_page_element(stream, "<tr><td>", p->string, "");
        cg_page_element(stream, "<td>", cg_member_string(p, "property"), "");
        fprintf(stream, "<td class=n>%.0f<td class=n>%s<td class=n>%s<td>%s to %s", cg_member_number(p, "elements"),
                cg_figure_within(cg_member_number(p, "value"), error).text, cg_figure_within(error, error).text,
                cg_figure_within(cg_member_number(p, "low"), error).text,
                cg_figure_within(cg_member_number(p, "high"), error).text);
        cg_page_element(stream, "<td>", cg_member_string(p, "identified"),
                        cJSON_IsTrue(cg_json_at(p, "at_bound")) ? ", at a bound\n" : "\n");
    }
    fputs("</table>\n", stream);
}

static void write_sensors(const cg_study_table *table, FILE *stream)
{
    fputs("<h2>Sensors</h2><p class=note>The error is the root mean square of modelled less observed, and the bias is "
          "its mean.",
          stream);
    cg_page_rows(table, stream);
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
    fputs(
        "<h2>Pipes</h2><p class=note>Factors on roughness, on top of the groups. Pipes that the readings cannot tell "
        "are left out.<table class=rows><thead><tr><th>Pipe<th class=n>Factor<th class=n>Error<th>Identified<tbody>\n",
        stream);
    link = link->child;
    known = known->child;
    for (size_t i = 0; status == CG_OK && i < count; i++, link = link->next, known = known->next) {
        if (!cJSON_IsString(known) || strcmp(known->valuestring, "no") == 0)
            continue;
        cg_page_element(stream, "<tr><td>", cJSON_GetStringValue(link), "");
        fprintf(stream, "<td class=n>%.3f<td class=n>%.3f", values.values[i], errors.values[i]);
        cg_page_element(stream, "<td>", known->valuestring, "\n");
    }
    fputs("</table>\n", stream);
    free(values.values);
    free(errors.values);
    return status;
}

cg_status cg_calibration_write_html(const cg_study_table *table, FILE *stream, cg_error *err)
{
    const cJSON *parameters = cg_json_at(table->reply->json, "parameters");
    cg_page_begin(table, style, stream);
    if (cJSON_GetArraySize(parameters) > 0)
        write_parameters(parameters, stream);
    CG_TRY(cg_calibration_write_plots(table, stream, err));
    write_sensors(table, stream);
    CG_TRY(write_pipes(table->reply, stream, err));
    cg_page_end(stream);
    return CG_OK;
}
