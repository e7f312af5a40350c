#include "proto/study_failures.h"

#include <math.h>
#include <stdio.h>

enum { NAMED = 8, NAME_BYTES = 68 };

double cg_failure_badness(double value, bool worst_is_high)
{
    return isnan(value) ? INFINITY : worst_is_high ? value : -value;
}

static void write_ids(cg_writer *writer, const char *key, cg_id_list first, cg_id_list second)
{
    cg_write_list(writer, key);
    for (size_t i = 0; i < first.count + second.count; i++)
        cg_write_string(writer, NULL, i < first.count ? first.ids[i] : second.ids[i - first.count]);
    cg_write_end(writer);
}

void cg_failures_write_lists(cg_writer *writer, const cg_study_failures *failures)
{
    write_ids(writer, "failing", failures->failing, (cg_id_list){0});
    write_ids(writer, "missing", failures->missing, (cg_id_list){0});
}

void cg_failures_write_marks(cg_writer *writer, const cg_study_failures *failures)
{
    const bool has_failing = failures->failing.count > 0, has_missing = failures->missing.count > 0;
    if (!has_failing && !has_missing)
        return;
    cg_write_object(writer, "marked");
    cg_write_string(writer, "label", !has_missing ? "Fails" : has_failing ? "Fails, or no result" : "No result");
    write_ids(writer, failures->are_links ? "links" : "nodes", failures->failing, failures->missing);
    cg_write_end(writer);
}

void cg_summary_write_line(cg_writer *writer, const char *label, const char *text)
{
    cg_write_object(writer, NULL);
    cg_write_string(writer, "label", label);
    cg_write_string(writer, "text", text);
    cg_write_end(writer);
}

static void write_line(cg_writer *writer, const char *label, cg_id_list list)
{
    char text[(NAMED + 1) * NAME_BYTES], *end = text;
    for (size_t i = 0; i < list.count && i < NAMED; i++)
        end += snprintf(end, NAME_BYTES, "%s%.64s", i == 0 ? "" : ", ", list.ids[i]);
    if (list.count > NAMED)
        snprintf(end, NAME_BYTES, " and %zu more", list.count - NAMED);
    if (list.count > 0)
        cg_summary_write_line(writer, label, text);
}

void cg_failures_write_lines(cg_writer *writer, const cg_study_failures *failures)
{
    write_line(writer, "Failing", failures->failing);
    write_line(writer, "No result", failures->missing);
}
