// A line for each scenario, shaped like the result of network.solve.
#include "client/cli/json.h"
#include "client/cli/output/heading.h"
#include "client/cli/output/summary.h"
#include "client/formats/batch/results.h"
#include "client/formats/formats.h"

#include <math.h>
#include <string.h>

enum { MAX_WARNING_IDS = 1000 };

static void write_value(cg_writer *line, const char *key, const cg_chunk_column *column, size_t i)
{
    if (column->words)
        cg_write_string(line, key, cg_chunk_column_word(column, i));
    else
        cg_write_double(line, key, cg_chunk_column_value(column, i));
}

static void write_field(cg_writer *line, const cg_batch_results *results, const cg_chunk_column *column, size_t row)
{
    const size_t width = column->elements->count;
    size_t i = row * results->time_count * width;
    cg_dtype dtype = column->array.dtype;
    if (dtype != CG_U8) {
        cg_write_array(line, column->name, dtype, column->array.data + i * cg_dtype_bytes(dtype),
                       (cg_shape){2, {results->time_count, width}});
        return;
    }
    cg_write_list(line, column->name);
    for (size_t time = 0; time < results->time_count; time++) {
        cg_write_list(line, NULL);
        for (size_t element = 0; element < width; element++)
            write_value(line, NULL, column, i++);
        cg_write_end(line);
    }
    cg_write_end(line);
}

static void write_fields(cg_writer *line, const cg_batch_results *results, size_t row)
{
    for (size_t c = results->summary_count; c < results->column_count; c++) {
        const cg_chunk_column *column = &results->columns[c];
        if (column->elements != column[-1].elements) {
            cg_write_object(line, column->group);
            cg_write_list(line, "id");
            for (size_t i = 0; i < column->elements->count; i++)
                cg_write_string(line, NULL, column->elements->ids[i]);
            cg_write_end(line);
        }
        write_field(line, results, column, row);
        if (c + 1 == results->column_count || column->elements != column[1].elements)
            cg_write_end(line);
    }
}

static void begin_warning(cg_writer *line, const char *code, const char *message)
{
    cg_write_object(line, NULL);
    cg_write_string(line, "code", code);
    cg_write_string(line, "message", message);
}

// Those of the selected nodes that have no head at some time, and the first such time.
static void name_cut_off(cg_writer *line, const cg_batch_results *results, size_t row)
{
    const cg_chunk_column *heads =
        cg_batch_results_find(results, cg_batch_results_find(results, "head") ? "head" : "pressure");
    size_t listed = 0, earliest = results->time_count;
    for (size_t node = 0; heads && node < heads->elements->count; node++) {
        size_t time = 0, width = heads->elements->count;
        while (time < results->time_count &&
               !isnan(cg_chunk_column_value(heads, (row * results->time_count + time) * width + node)))
            time++;
        earliest = time < earliest ? time : earliest;
        if (time == results->time_count || listed == MAX_WARNING_IDS)
            continue;
        if (listed++ == 0)
            cg_write_list(line, "ids");
        cg_write_string(line, NULL, heads->elements->ids[node]);
    }
    if (listed == 0)
        return;
    cg_write_end(line);
    cg_write_int(line, "time", results->times_s[earliest]);
}

static void write_warnings(cg_writer *line, const cg_batch_results *results, size_t row, double verdict)
{
    cg_write_list(line, "warnings");
    if (verdict == CG_VERDICT_NOT_CONVERGED) {
        begin_warning(line, "unbalanced", "the flows did not converge, so the scenario has no values");
        cg_write_double(line, "time", cg_batch_results_number(results, "end_time", row));
        cg_write_end(line);
    }
    if (verdict == CG_VERDICT_CUT_OFF) {
        char message[128];
        double count = cg_batch_results_number(results, "nodes_cut_off", row);
        snprintf(message, sizeof message, "%.0f junction%s cut off from every source, and without water", count,
                 count == 1 ? "" : "s");
        begin_warning(line, "disconnected", message);
        name_cut_off(line, results, row);
        cg_write_end(line);
    }
    if (cg_batch_results_number(results, "min_pressure", row) < 0) {
        begin_warning(line, "negative_pressure", "the lowest pressure is negative");
        cg_write_double(line, "time", cg_batch_results_number(results, "min_pressure_time", row));
        cg_write_list(line, "ids");
        write_value(line, NULL, cg_batch_results_find(results, "min_pressure_node"), row);
        cg_write_end(line);
        cg_write_end(line);
    }
    if (cg_batch_results_number(results, "quirks", row) > 0) {
        begin_warning(line, "epanet_quirk", "a fault of EPANET's was kept here; --corrected gives the right answer");
        cg_write_end(line);
    }
    if (cg_batch_results_number(results, "departures", row) > 0) {
        begin_warning(line, "departure", "EPANET would differ here; cgctl submit --scenario says how");
        cg_write_end(line);
    }
    cg_write_end(line);
}

static void write_line(cg_writer *line, const cg_batch_results *results, size_t row)
{
    bool is_number = false;
    const char *id = cg_part_id(results->part, results->first + row, &is_number);
    const double verdict = cg_batch_results_number(results, "verdict", row);
    cg_write_object(line, NULL);
    (is_number ? cg_write_raw : cg_write_text)(line, "id", id, strlen(id));
    cg_heading_write(line, results->base_scenario);
    cg_write_string(line, "status", verdict == CG_VERDICT_NOT_CONVERGED ? "not_converged" : "solved");
    cg_write_string(line, "backend", cg_member_string(results->heading, "backend"));
    cg_write_string(line, "device", cg_member_string(results->heading, "device"));
    cg_write_object(line, "iterations");
    cg_write_double(line, "count", cg_batch_results_number(results, "trials", row));
    cg_write_end(line);
    write_warnings(line, results, row, verdict);
    cg_write_object(line, "summary");
    for (size_t c = 0; c < results->summary_count; c++)
        write_value(line, results->columns[c].name, &results->columns[c], row);
    cg_write_end(line);
    const cJSON *units = cg_json_at(results->heading, "units");
    if (units)
        cg_write_json(line, "units", units, (cg_payload){0});
    cg_write_array(line, "times", CG_I32, results->times_s, (cg_shape){1, {results->time_count}});
    write_fields(line, results, row);
    cg_write_finish(line);
}

cg_status cg_batch_write_json(const cg_batch_results *results, FILE *stream, cg_error *err)
{
    cg_writer line = {0};
    for (size_t row = 0; row < results->count && cg_writer_status(&line) == CG_OK; row++) {
        line = (cg_writer){.text = line.text};
        line.text.size = 0;
        write_line(&line, results, row);
        if (cg_writer_status(&line) == CG_OK)
            fwrite(line.text.data, 1, line.text.size, stream);
    }
    cg_status status = cg_writer_status(&line);
    cg_writer_free(&line);
    return status == CG_OK ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for a scenario's results");
}
