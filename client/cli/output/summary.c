#include "client/cli/output/summary.h"
#include "client/cli/output/output.h"

#include "client/cli/json.h"
#include "client/cli/output/heading.h"
#include "proto/array.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_WARNINGS_SHOWN = 10 };

double cg_member_number(const cJSON *object, const char *key)
{
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

const char *cg_member_string(const cJSON *object, const char *key)
{
    const char *string = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return string ? string : "";
}

cg_short_text cg_elapsed_text(double microseconds)
{
    const bool in_us = microseconds < 999.5, in_ms = microseconds < 999.5e3;
    const double value = in_us ? microseconds : microseconds / (in_ms ? 1e3 : 1e6);
    const char *unit = in_ms ? "ms" : "s";
    cg_short_text out;
    snprintf(out.text, sizeof out.text, value < 999.5 ? "%.3g %s" : "%.0f %s", value, in_us ? "µs" : unit);
    return out;
}

cg_short_text cg_clock_text(double seconds)
{
    const double whole_s = round(seconds), hours = floor(whole_s / 3600), minutes = floor(fmod(whole_s, 3600) / 60);
    cg_short_text out;
    if (fmod(whole_s, 60) == 0)
        snprintf(out.text, sizeof out.text, "%.0f:%02.0f", hours, minutes);
    else
        snprintf(out.text, sizeof out.text, "%.0f:%02.0f:%02.0f", hours, minutes, fmod(whole_s, 60));
    return out;
}

cg_short_text cg_date_text(void)
{
    cg_short_text text = {""};
    const time_t now = time(NULL);
    struct tm local;
    if (localtime_r(&now, &local))
        strftime(text.text, sizeof text.text, "%Y-%m-%d %H:%M %Z", &local);
    return text;
}

cg_short_text cg_size_text(double size_bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; size_bytes >= 1024 && unit + 1 < sizeof units / sizeof *units; unit++)
        size_bytes /= 1024;
    cg_short_text result;
    snprintf(result.text, sizeof result.text, "%.4g %s", size_bytes, units[unit]);
    return result;
}

cg_short_text cg_count_text(double count)
{
    char digits[22];
    snprintf(digits, sizeof digits, "%.0f", count);
    cg_short_text out = {0};
    char *end = out.text;
    for (size_t i = 0, length = strlen(digits); i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0 && isdigit((unsigned char)digits[i - 1]))
            *end++ = ',';
        *end++ = digits[i];
    }
    return out;
}

void cg_print_harmless_line(FILE *stream, const char *text)
{
    for (; *text; text++)
        fputc(iscntrl((unsigned char)*text) && *text != '\t' ? '?' : *text, stream);
    fputc('\n', stream);
}

void cg_print_row(const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) >= 0) {
        printf("  %-11s ", label);
        cg_print_harmless_line(stdout, text);
        free(text);
    }
    va_end(arguments);
}

void cg_print_scenario(const cJSON *result)
{
    const cg_heading_text name = cg_heading_scenario(result);
    if (*name.text)
        cg_print_row("Scenario", "%s", name.text);
}

void cg_print_outputs(const cg_arguments *arguments)
{
    for (size_t i = 0; cg_output_path(arguments, i); i++)
        cg_print_row("Output", "%s", cg_output_path(arguments, i));
}

void cg_print_verdict(const char *subject, const cJSON *result, const char *detail)
{
    const bool solved = strcmp(cg_member_string(result, "status"), "solved") == 0;
    const bool breaks_limits = cJSON_IsFalse(cg_json_at(result, "search.feasible"));
    const char *verdict = breaks_limits ? "NOTHING FEASIBLE FOUND" : solved ? "solved" : "NOT CONVERGED";
    printf("%s: %s%s", subject, verdict, detail ? " " : "");
    cg_print_harmless_line(stdout, detail ? detail : "");
    cg_print_scenario(result);

    const cJSON *timing = cJSON_GetObjectItemCaseSensitive(result, "timing");
    cg_print_row("Time", "%s, of which solving %s", cg_elapsed_text(cg_member_number(timing, "total")).text,
                 cg_elapsed_text(cg_member_number(timing, "solve")).text);
    const char *backend = cg_member_string(result, "backend"), *device = cg_member_string(result, "device");
    cg_print_row("Backend", *device && strcmp(device, backend) != 0 ? "%s: %s" : "%s", backend, device);
}

void cg_print_warnings(const cJSON *result)
{
    int count = 0;
    const cJSON *warning;
    cJSON_ArrayForEach (warning, cJSON_GetObjectItemCaseSensitive(result, "warnings"))
        if (++count <= MAX_WARNINGS_SHOWN)
            cg_print_row("Warning", "%s", cg_member_string(warning, "message"));
    if (count > MAX_WARNINGS_SHOWN)
        cg_print_row("", "and %d more; --json lists them all", count - MAX_WARNINGS_SHOWN);
}

void cg_tell_warnings(const cJSON *result)
{
    const cJSON *warning;
    cJSON_ArrayForEach (warning, cJSON_GetObjectItemCaseSensitive(result, "warnings")) {
        fputs("cgctl: warning: ", stderr);
        cg_print_harmless_line(stderr, cg_member_string(warning, "message"));
    }
}

// An array of result.iterations, from malloc; NULL when there is none.
static double *read_history(const cg_reply *reply, const char *key, size_t *count)
{
    const cJSON *iterations = cJSON_GetObjectItemCaseSensitive(reply->json, "iterations");
    const cJSON *json = cJSON_GetObjectItemCaseSensitive(iterations, key);
    cg_array array;
    cg_error err;
    if (!json || cg_array_open(json, reply->payload, key, &array, &err) != CG_OK || array.count == 0)
        return NULL;
    double *values = malloc(array.count * sizeof *values);
    if (values && cg_array_to_doubles(&array, key, values, &err) == CG_OK) {
        *count = array.count;
        return values;
    }
    free(values);
    return NULL;
}

void cg_print_timings(const cg_reply *reply, const char *iteration_name)
{
    printf("\n  %-11s %14s\n", "Stage", "Microseconds");
    const cJSON *stage;
    cJSON_ArrayForEach (stage, cJSON_GetObjectItemCaseSensitive(reply->json, "timing"))
        if (stage->string && cJSON_IsNumber(stage))
            cg_print_row(stage->string, "%14.1f", stage->valuedouble);

    size_t residual_count = 0, time_count = 0;
    double *residual = read_history(reply, "residual", &residual_count);
    double *time_us = read_history(reply, "microseconds", &time_count);
    if (residual && time_us)
        printf("\n  %-11s %14s %12s\n", iteration_name, "Microseconds", "Residual");
    for (size_t i = 0; i < residual_count && i < time_count; i++)
        printf("  %-11zu %14.1f %12.3e\n", i + 1, time_us[i], residual[i]);
    free(residual);
    free(time_us);
}

void cg_print_json(const cg_reply *reply)
{
    fwrite(reply->text, 1, reply->text_size, stdout);
    putchar('\n');
}
