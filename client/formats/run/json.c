#include "client/cli/json.h"
#include "client/formats/formats.h"
#include "client/formats/run/results.h"

#include <stdlib.h>
#include <string.h>

enum { FLUSH_BYTES = 64 * 1024 };

typedef struct printer {
    cg_writer writer;
    FILE *stream;
} printer;

static void flush(printer *p, size_t threshold_bytes)
{
    if (p->writer.text.size < threshold_bytes || cg_writer_status(&p->writer) != CG_OK)
        return;
    fwrite(p->writer.text.data, 1, p->writer.text.size, p->stream);
    p->writer.text.size = 0;
}

static void write_statuses(cg_writer *writer, const cg_run_column *column)
{
    cg_write_list(writer, NULL);
    for (size_t i = 0; i < column->width; i++)
        cg_write_string(writer, NULL, cg_link_status_name(column->row[i]));
    cg_write_end(writer);
}

static cg_status write_column(printer *p, const char *key, cg_run_column *column, bool is_table, cg_error *err)
{
    bool is_status = strcmp(key, "status") == 0;
    cg_write_list(&p->writer, key);
    for (size_t row = 0; row < column->row_count; row++) {
        CG_TRY(cg_run_column_read_row(column, err));
        if (is_status)
            write_statuses(&p->writer, column);
        else if (is_table)
            cg_write_doubles(&p->writer, NULL, column->row, column->width);
        else
            cg_write_double(&p->writer, NULL, column->row[0]);
        flush(p, FLUSH_BYTES);
    }
    cg_write_end(&p->writer);
    return CG_OK;
}

static cg_status write_group(printer *p, cg_results *results, cg_run_group group, cg_error *err)
{
    const cJSON *ids = cg_json_at(cg_results_item(results, cg_run_group_names[group]), "id");
    bool is_present = ids != NULL;
    for (size_t i = 0; i < results->column_count; i++)
        is_present = is_present || results->columns[i].group == group;
    if (!is_present)
        return CG_OK;
    cg_write_object(&p->writer, cg_run_group_names[group]);
    if (ids)
        cg_write_json(&p->writer, "id", ids, results->reply.payload);
    for (size_t i = 0; i < results->column_count; i++) {
        cg_run_column *column = &results->columns[i];
        if (column->group == group)
            CG_TRY(write_column(p, column->name, column, group <= CG_RUN_LINKS, err));
    }
    cg_write_end(&p->writer);
    return CG_OK;
}

static void write_events(printer *p, FILE *events)
{
    char *line = NULL;
    size_t capacity = 0;
    cg_write_list(&p->writer, "events");
    for (ssize_t length = 0; events && (length = getline(&line, &capacity, events)) > 0;) {
        cg_write_raw(&p->writer, NULL, line, (size_t)length - 1);
        flush(p, FLUSH_BYTES);
    }
    cg_write_end(&p->writer);
    free(line);
}

static cg_status write_result(printer *p, cg_results *results, cg_error *err)
{
    cg_write_object(&p->writer, NULL);
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, results->reply.json)
        if (strcmp(member->string, "nodes") != 0 && strcmp(member->string, "links") != 0)
            cg_write_json(&p->writer, member->string, member, results->reply.payload);
    CG_TRY(write_column(p, "times", &results->times, false, err));
    for (cg_run_group group = 0; group < CG_RUN_COUNT; group++)
        CG_TRY(write_group(p, results, group, err));
    write_events(p, results->events);
    cg_write_finish(&p->writer);
    flush(p, 1);
    return cg_writer_status(&p->writer) == CG_OK ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory to write JSON");
}

cg_status cg_results_write_json(cg_results *results, FILE *stream, cg_error *err)
{
    printer p = {.stream = stream};
    cg_results_rewind(results);
    cg_status status = write_result(&p, results, err);
    cg_writer_free(&p.writer);
    return status;
}
