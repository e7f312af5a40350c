#include "client/summary.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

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

void cg_print_verdict(const char *subject, const cJSON *result, const char *detail)
{
    const bool solved = strcmp(cg_member_string(result, "status"), "solved") == 0;
    printf("%s: %s%s", subject, solved ? "solved" : "NOT CONVERGED", detail ? " " : "");
    cg_print_harmless_line(stdout, detail ? detail : "");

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

// The first element of a list in the JSON; NULL for one in the payload.
static const cJSON *first_of(const cJSON *object, const char *key)
{
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsArray(list) ? list->child : NULL;
}

void cg_print_timings(const cJSON *result, const char *iteration_name)
{
    printf("\n  %-11s %14s\n", "Stage", "Microseconds");
    const cJSON *stage;
    cJSON_ArrayForEach (stage, cJSON_GetObjectItemCaseSensitive(result, "timing"))
        if (cJSON_IsNumber(stage))
            cg_print_row(stage->string ? stage->string : "", "%14.1f", stage->valuedouble);

    const cJSON *iterations = cJSON_GetObjectItemCaseSensitive(result, "iterations");
    const cJSON *residual = first_of(iterations, "residual"), *time = first_of(iterations, "microseconds");
    if (residual && time)
        printf("\n  %-11s %14s %12s\n", iteration_name, "Microseconds", "Residual");
    for (int number = 1; residual && time; residual = residual->next, time = time->next, number++)
        printf("  %-11d %14.1f %12.3e\n", number, cJSON_GetNumberValue(time), cJSON_GetNumberValue(residual));
}

void cg_print_json(const cg_reply *reply)
{
    fwrite(reply->text, 1, reply->text_size, stdout);
    putchar('\n');
}
