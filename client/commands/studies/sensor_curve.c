// What each further sensor brings, as a table for the terminal.
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/commands/studies/study.h"
#include "proto/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_SENSORS = 25, LIKELIHOOD = 0, TIME, VOLUME, COLUMN_COUNT };

static bool read_curve(const cg_reply *reply, size_t count, double *values)
{
    static const char *const paths[COLUMN_COUNT] = {"curve.likelihood", "curve.penalised_time", "curve.volume"};
    for (size_t c = 0; c < COLUMN_COUNT; c++) {
        cg_array array;
        cg_error err;
        if (cg_array_open(cg_json_at(reply->json, paths[c]), reply->payload, paths[c], &array, &err) != CG_OK ||
            array.count != count || cg_array_to_doubles(&array, paths[c], values + c * count, &err) != CG_OK)
            return false;
    }
    return true;
}

void cg_print_sensor_curve(const cg_reply *reply)
{
    const cJSON *sensors = cg_json_at(reply->json, "sensors"), *id = NULL;
    const size_t count = (size_t)cJSON_GetArraySize(sensors) + 1;
    double *values = calloc(COLUMN_COUNT * count, sizeof *values);
    if (!values || !sensors || !read_curve(reply, count, values)) {
        free(values);
        return;
    }
    printf("\n  sensors  detected  penalised_time  %14s  with\n", "volume");
    for (size_t n = 0; n < count && n <= SHOWN_SENSORS; n++, id = id ? id->next : sensors->child) {
        char line[200];
        snprintf(line, sizeof line, "  %7zu  %7.1f%%  %14s  %10.5g %3s  %s", n, 100 * values[LIKELIHOOD * count + n],
                 cg_clock_text(60 * round(values[TIME * count + n] / 60)).text, values[VOLUME * count + n],
                 cg_member_string(cg_json_at(reply->json, "unit_of"), "volume"),
                 id && cJSON_IsString(id) ? id->valuestring : "-");
        cg_print_harmless_line(stdout, line);
    }
    free(values);
}
