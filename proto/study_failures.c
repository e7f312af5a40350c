#include "proto/study_failures.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAMED = 8, NAMED_CAUSES = 5, NAME_BYTES = 68 };

double cg_failure_badness(double value, bool worst_is_high)
{
    return isnan(value) ? INFINITY : worst_is_high ? value : -value;
}

typedef struct tally {
    const char *id;
    size_t count;
} tally;

static int compare_tallies(const void *left, const void *right)
{
    const tally *a = left, *b = right;
    return a->count == b->count ? strcmp(a->id, b->id) : a->count > b->count ? -1 : 1;
}

static size_t run_length(cg_id_list list, size_t first)
{
    size_t end = first;
    while (end < list.count && strcmp(list.ids[end], list.ids[first]) == 0)
        end++;
    return end - first;
}

static void sort_by_tally(cg_id_list causes, tally *tallies)
{
    qsort(tallies, causes.count, sizeof *tallies, compare_tallies);
    for (size_t i = 0; i < causes.count; i++)
        causes.ids[i] = tallies[i].id;
}

bool cg_failures_sort_causes(cg_id_list causes)
{
    tally *tallies = calloc(causes.count + 1, sizeof *tallies);
    if (!tallies)
        return false;
    for (size_t i = 0; i < causes.count; i++)
        tallies[i].id = causes.ids[i];
    sort_by_tally(causes, tallies);
    for (size_t i = 0; i < causes.count;)
        for (size_t count = run_length(causes, i), end = i + count; i < end; i++)
            tallies[i].count = count;
    sort_by_tally(causes, tallies);
    free(tallies);
    return true;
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
    if (!failures->causes.ids)
        return;
    cg_write_list(writer, "to_fix");
    for (size_t i = 0; i < failures->causes.count; i += run_length(failures->causes, i)) {
        cg_write_object(writer, NULL);
        cg_write_string(writer, "link", failures->causes.ids[i]);
        cg_write_int(writer, "failures", (int64_t)run_length(failures->causes, i));
        cg_write_end(writer);
    }
    cg_write_end(writer);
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

static void write_causes(cg_writer *writer, cg_id_list causes)
{
    enum { ITEM_BYTES = NAME_BYTES + 40 };
    char text[(NAMED_CAUSES + 1) * ITEM_BYTES], *end = text;
    size_t named = 0;
    for (size_t i = 0; i < causes.count; i += run_length(causes, i), named++) {
        const size_t count = run_length(causes, i);
        if (i == 0)
            end += snprintf(end, ITEM_BYTES, "%.64s causes %zu failure%s", causes.ids[i], count, count > 1 ? "s" : "");
        else if (named < NAMED_CAUSES)
            end += snprintf(end, ITEM_BYTES, "%s%.64s (%zu)", named == 1 ? ", then " : ", ", causes.ids[i], count);
    }
    if (named > NAMED_CAUSES)
        snprintf(end, ITEM_BYTES, " and %zu more", named - NAMED_CAUSES);
    if (causes.count > 0)
        cg_summary_write_line(writer, "To fix", text);
}

void cg_failures_write_lines(cg_writer *writer, const cg_study_failures *failures)
{
    write_line(writer, "Failing", failures->failing);
    write_causes(writer, failures->causes);
    write_line(writer, "No result", failures->missing);
}
