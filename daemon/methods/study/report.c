#include "methods/network/describe.h"
#include "methods/study/study.h"
#include "proto/clock_time.h"
#include "proto/study_failures.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct ranked_row {
    double badness;
    int row;
} ranked_row;

void cg_study_say(cg_study_report *report, const char *label, const char *format, ...)
{
    if (report->line_count == CG_STUDY_LINES)
        return;
    va_list arguments;
    va_start(arguments, format);
    report->lines[report->line_count].label = label;
    vsnprintf(report->lines[report->line_count++].text, sizeof report->lines->text, format, arguments);
    va_end(arguments);
}

cg_status cg_study_standings(cg_study *study, cg_study_report *report, cg_error *err)
{
    report->standings = cg_study_alloc(study, (size_t)report->row_count, sizeof *report->standings, err);
    return report->standings ? CG_OK : err->status;
}

void cg_study_end_tallies(const cg_call *call, cg_study_report *report)
{
    if (cg_params_get(&call->params, "shard"))
        report->line_count = 0;
}

static const void *cell(const cg_study_column *column, int row)
{
    return (const char *)column->first + (size_t)row * column->stride_bytes;
}

static double number_at(const cg_study_column *column, int row)
{
    if (column->kind == CG_COLUMN_NUMBER)
        return *(const double *)cell(column, row) * column->scale;
    const int count = *(const int *)cell(column, row);
    return count == CG_NONE ? NAN : (double)count;
}

static const char *text_at(const cg_model *model, const cg_study_column *column, int row)
{
    if (column->kind == CG_COLUMN_TEXT)
        return *(const char *const *)cell(column, row);
    const int index = *(const int *)cell(column, row);
    if (index == CG_NONE)
        return NULL;
    if (column->kind == CG_COLUMN_WORD)
        return column->words[index];
    return cg_element_id(model, column->kind == CG_COLUMN_NODE ? CG_NODES : CG_LINKS, index);
}

static int compare_worst_first(const void *left, const void *right)
{
    const ranked_row *a = left, *b = right;
    return a->badness == b->badness ? a->row - b->row : a->badness > b->badness ? -1 : 1;
}

static void order_rows(const cg_study_report *report, ranked_row *order)
{
    for (int row = 0; row < report->row_count; row++) {
        const double value = number_at(&report->columns[report->rank_column], row);
        order[row] = (ranked_row){isnan(value) ? -INFINITY : report->worst_is_high ? value : -value, row};
    }
    if (report->sorts)
        qsort(order, (size_t)report->row_count, sizeof *order, compare_worst_first);
}

// Lists the IDs of the rows of one standing: the worst first, and those that are equal as the table has them.
static cg_status list_rows(cg_call *call, const cg_model *model, const cg_study_report *report, cg_standing standing,
                           cg_id_list *out, cg_error *err)
{
    ranked_row *order = cg_call_alloc(call, (size_t)report->row_count + 1, sizeof *order, err);
    const char **ids = (const char **)cg_call_alloc(call, (size_t)report->row_count + 1, sizeof *ids, err);
    if (!order || !ids)
        return err->status;
    size_t count = 0;
    for (int row = 0; report->standings && row < report->row_count; row++) {
        if (report->standings[row] != standing)
            continue;
        const double value = number_at(&report->columns[report->rank_column], row);
        const double limit = report->limit_column ? number_at(&report->columns[report->limit_column], row) : 0;
        order[count++] = (ranked_row){cg_failure_badness(value - limit, report->worst_is_high), row};
    }
    qsort(order, count, sizeof *order, compare_worst_first);
    for (size_t i = 0; i < count; i++)
        ids[i] = text_at(model, report->columns, order[i].row);
    *out = (cg_id_list){ids, count};
    return CG_OK;
}

static cg_status list_causes(cg_call *call, const cg_model *model, const cg_study_report *report, cg_id_list *out,
                             cg_error *err)
{
    const cg_study_column *column = report->columns;
    while (column->name && strcmp(column->name, CG_CAUSE_COLUMN) != 0)
        column++;
    if (!column->name || !column->first)
        return CG_OK;
    out->ids = (const char **)cg_call_alloc(call, (size_t)report->row_count + 1, sizeof *out->ids, err);
    if (!out->ids)
        return err->status;
    for (int row = 0; row < report->row_count; row++)
        if (text_at(model, column, row))
            out->ids[out->count++] = text_at(model, column, row);
    return cg_failures_sort_causes(*out) ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory to rank the links to fix");
}

static cg_status write_table(cg_call *call, const cg_model *model, const cg_study_report *report, cg_error *err)
{
    const size_t count = (size_t)report->row_count;
    ranked_row *order = cg_call_alloc(call, count + 1, sizeof *order, err);
    double *numbers = cg_call_alloc(call, count + 1, sizeof *numbers, err);
    if (!order || !numbers)
        return err->status;
    order_rows(report, order);
    cg_writer *writer = call->result;
    cg_write_object(writer, "table");
    for (const cg_study_column *column = report->columns; column->name; column++) {
        if (!column->first)
            continue;
        if (column->kind <= CG_COLUMN_COUNT) {
            for (size_t i = 0; i < count; i++)
                numbers[i] = number_at(column, order[i].row);
            cg_write_doubles(writer, column->name, numbers, count);
            continue;
        }
        cg_write_list(writer, column->name);
        for (size_t i = 0; i < count; i++)
            cg_write_string(writer, NULL, text_at(model, column, order[i].row));
        cg_write_end(writer);
    }
    cg_write_end(writer);
    return CG_OK;
}

double cg_study_tidied(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.14g", value);
    return strtod(text, NULL);
}

static void write_conditions(cg_writer *writer, const cg_study *study, const cg_study_report *report)
{
    cg_write_object(writer, "conditions");
    cg_write_int(writer, "time", study->time_s);
    cg_write_string(writer, "at", study->request.at_s == CG_AT_PEAK ? "peak" : "time");
    cg_write_string(writer, "tank_levels", study->request.takes_file_levels ? "file" : "simulated");
    cg_write_int(writer, "duration", study->request.duration_s);
    cg_write_double(writer, "demand_multiplier", study->request.demand_multiplier);
    cg_write_double(writer, "total_demand", study->total_demand_cfs * study->model->units.flow_per_cfs);
    for (const cg_study_condition *c = report->conditions; c && c->name; c++)
        if (!isnan(c->value))
            cg_write_double(writer, c->name, cg_study_tidied(c->value));
    cg_write_end(writer);
}

static void write_legend(cg_writer *writer, const cg_model *model, const cg_study_report *report)
{
    cg_write_object(writer, "unit_of");
    cg_write_string(writer, "total_demand", model->units.flow_name);
    for (const cg_study_condition *c = report->conditions; c && c->name; c++)
        if (c->unit && !isnan(c->value))
            cg_write_string(writer, c->name, c->unit);
    for (const cg_study_column *column = report->columns; column->name; column++)
        if (column->unit && column->first)
            cg_write_string(writer, column->name, column->unit);
    cg_write_end(writer);
    cg_write_object(writer, "rank");
    cg_write_string(writer, "column", report->columns[report->rank_column].name);
    cg_write_string(writer, "worst", report->worst_is_high ? "high" : "low");
    if (report->rank_limit)
        cg_write_double(writer, "limit", *report->rank_limit);
    if (report->limit_column)
        cg_write_string(writer, "limit_column", report->columns[report->limit_column].name);
    cg_write_end(writer);
}

static cg_status write_summary(cg_call *call, const cg_study *study, const cg_study_report *report, cg_error *err)
{
    cg_writer *writer = call->result;
    cg_study_failures failures = {.are_links = report->columns->kind == CG_COLUMN_LINK};
    CG_TRY(list_rows(call, study->model, report, CG_ROW_FAILS, &failures.failing, err));
    CG_TRY(list_rows(call, study->model, report, CG_ROW_MISSING, &failures.missing, err));
    CG_TRY(list_causes(call, study->model, report, &failures.causes, err));
    cg_failures_write_lists(writer, &failures);
    if (!report->has_own_marks)
        cg_failures_write_marks(writer, &failures);
    cg_write_list(writer, "summary");
    if (!cg_params_get(&call->params, "shard"))
        cg_failures_write_lines(writer, &failures);
    for (int i = 0; i < report->line_count; i++)
        cg_summary_write_line(writer, report->lines[i].label, report->lines[i].text);
    if (study->request.takes_file_levels)
        cg_summary_write_line(writer, "Tanks",
                              "at their initial levels, in place of those that the simulation reaches");
    cg_write_end(writer);
    return CG_OK;
}

static void warn_of_missing(cg_call *call, const cg_study *study, long long count)
{
    char message[200];
    snprintf(message, sizeof message, "results missing because the flows did not converge, at %s: %lld",
             cg_clock_time(study->time_s).text, count);
    cg_call_warn(call,
                 &(cg_call_warning){.code = "unbalanced", .message = message, .timed = true, .time_s = study->time_s});
}

cg_status cg_study_write(cg_call *call, const cg_study *study, const cg_study_report *report, cg_error *err)
{
    cg_writer *writer = call->result;
    cg_call_write_verdict(call, report->failed_count == 0, study->gpu);
    cg_write_string(writer, "study", report->study);
    cg_network_write_units(writer, study->model);
    write_conditions(writer, study, report);
    write_legend(writer, study->model, report);
    if (!report->has_own_table) {
        CG_TRY(write_summary(call, study, report, err));
        CG_TRY(write_table(call, study->model, report, err));
        if (cg_params_get(&call->params, "shard"))
            cg_write_bool(writer, "sorted", report->sorts);
    }

    cg_call_begin_iterations(call, (size_t)study->trial_count, study->trial_error, study->trial_us);
    cg_write_int(writer, "batches", study->batch_count);
    cg_write_int(writer, "solves", study->solve_count);
    cg_write_int(writer, "trials", study->total_trial_count);
    cg_write_end(writer);

    if (report->failed_count > 0)
        warn_of_missing(call, study, report->failed_count);
    CG_TRY(cg_study_warn(call, study, err));
    int parts = 0;
    CG_TRY(cg_network_include_param(&call->params, &parts, err));
    return cg_network_describe(call, &study->edited.model, parts, err);
}
