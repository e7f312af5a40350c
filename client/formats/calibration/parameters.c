#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/formats/calibration/calibration.h"
#include "client/formats/formats.h"

#include <math.h>
#include <string.h>

cg_figure cg_figure_within(double value, double error)
{
    cg_figure figure;
    const double decimals = error > 0 ? 1 - floor(log10(error)) : 4;
    snprintf(figure.text, sizeof figure.text, "%.*f", (int)fmin(fmax(decimals, 0), 9), value);
    return figure;
}

void cg_calibration_print_parameters(const cg_reply *reply)
{
    const cJSON *parameters = cg_json_at(reply->json, "parameters"), *p = NULL;
    int width = (int)strlen("parameter");
    cJSON_ArrayForEach (p, parameters)
        width = (int)fmin(fmax(width, (double)strlen(p->string)), 40);
    if (cJSON_GetArraySize(parameters) > 0)
        printf("\n  %-*s  %9s  %9s  %-22s  %s\n", width, "parameter", "value", "error", "95% range", "identified");
    cJSON_ArrayForEach (p, parameters) {
        const double error = cg_member_number(p, "error");
        char range[80], line[256];
        snprintf(range, sizeof range, "%s to %s", cg_figure_within(cg_member_number(p, "low"), error).text,
                 cg_figure_within(cg_member_number(p, "high"), error).text);
        snprintf(line, sizeof line, "  %-*.40s  %9s  %9s  %-22s  %s%s", width, p->string,
                 cg_figure_within(cg_member_number(p, "value"), error).text, cg_figure_within(error, error).text, range,
                 cg_member_string(p, "identified"), cJSON_IsTrue(cg_json_at(p, "at_bound")) ? ", at a bound" : "");
        cg_print_harmless_line(stdout, line);
    }
}

cg_status cg_calibration_write_inp(const cg_study_table *table, FILE *stream, cg_error *err)
{
    cg_array file;
    CG_TRY(cg_array_open(cg_json_at(table->reply->json, "inp"), table->reply->payload, "inp", &file, err));
    fwrite(file.data, 1, file.count, stream);
    return CG_OK;
}
