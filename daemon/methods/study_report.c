#include "methods/network_describe.h"
#include "methods/network_findings.h"
#include "methods/study.h"
#include "proto/clock_time.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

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

// Without the last bits that a change of units leaves, so that 20 psi reads 20.
static double tidied(double value)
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
    cg_write_int(writer, "duration", study->request.duration_s);
    cg_write_double(writer, "demand_multiplier", study->request.demand_multiplier);
    cg_write_double(writer, "total_demand", study->total_demand_cfs * study->model->units.flow_per_cfs);
    for (const cg_study_condition *c = report->conditions; c && c->name; c++)
        if (!isnan(c->value))
            cg_write_double(writer, c->name, tidied(c->value));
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
    cg_write_end(writer);
    cg_write_list(writer, "summary");
    for (int i = 0; i < report->line_count; i++) {
        cg_write_object(writer, NULL);
        cg_write_string(writer, "label", report->lines[i].label);
        cg_write_string(writer, "text", report->lines[i].text);
        cg_write_end(writer);
    }
    cg_write_end(writer);
}

static void warn(cg_call *call, const char *code, long long count, const char *text, const cg_study *study)
{
    char message[200];
    snprintf(message, sizeof message, "%s %s: %lld", text, cg_clock_time(study->time_s).text, count);
    if (count > 0)
        cg_call_warn(call,
                     &(cg_call_warning){.code = code, .message = message, .timed = true, .time_s = study->time_s});
}

cg_status cg_study_write(cg_call *call, const cg_study *study, const cg_study_report *report, cg_error *err)
{
    cg_writer *writer = call->result;
    cg_call_write_verdict(call, report->failed_count == 0, study->gpu);
    cg_write_string(writer, "study", report->study);
    cg_network_write_units(writer, study->model);
    write_conditions(writer, study, report);
    write_legend(writer, study->model, report);
    CG_TRY(write_table(call, study->model, report, err));
    if (cg_params_get(&call->params, "shard"))
        cg_write_bool(writer, "sorted", report->sorts);

    cg_call_begin_iterations(call, (size_t)study->trial_count, study->trial_error, study->trial_us);
    cg_write_int(writer, "batches", study->batch_count);
    cg_write_int(writer, "solves", study->solve_count);
    cg_write_int(writer, "trials", study->total_trial_count);
    cg_write_end(writer);

    warn(call, "unbalanced", report->failed_count, "results missing because the flows did not converge, at", study);
    warn(call, "unbalanced", study->unsettled_count, "steps that did not converge on the way to", study);
    warn(call, "disconnected", study->cut_off_count, "junctions already cut off from every source at", study);
    cg_network_warn_notices(call, study->model);
    int parts = 0;
    CG_TRY(cg_network_include_param(&call->params, &parts, err));
    return cg_network_describe(call, study->model, parts, err);
}
