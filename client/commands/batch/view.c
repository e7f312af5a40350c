#include "client/commands/batch/view.h"

#include "client/cli/output/failure.h"
#include "client/cli/output/stream.h"
#include "client/cli/output/summary.h"

static cg_batch_writer *format_of(const char *path)
{
    if (cg_path_has_extension(path, ".csv"))
        return cg_batch_write_csv;
    if (cg_path_has_extension(path, ".npy"))
        return cg_batch_write_npy;
    return cg_path_has_extension(path, ".jsonl") ? cg_batch_write_json : NULL;
}

cg_status cg_batch_view_open(cg_batch_view *view, cg_error *err)
{
    CG_TRY(cg_output_add_given(&view->output, &view->client->arguments, err));
    CG_FOR_EACH_OUTPUT (file, &view->output)
        if (!format_of(file->path))
            return cg_fail(err, CG_ERR_INPUT, "--output for a batch must end in .csv, .npy or .jsonl: '%s'",
                           file->path);
    return CG_OK;
}

bool cg_batch_view_writes(const cg_batch_view *view, cg_batch_writer *format)
{
    CG_FOR_EACH_OUTPUT (file, &view->output)
        if (format_of(file->path) == format)
            return true;
    return false;
}

void cg_batch_view_release(cg_batch_view *view)
{
    cg_overview_free(&view->overview);
    cg_batch_results_free(&view->results);
    cg_output_discard(&view->output);
}

cg_status cg_batch_view_take(cg_batch_view *view, const cg_part *part, const cg_reply *chunk, cg_error *err)
{
    CG_TRY(cg_batch_results_read(&view->results, part, chunk, err));
    if (cg_option_given(&view->client->arguments, "json"))
        CG_TRY(cg_batch_write_json(&view->results, stdout, err));
    cg_overview_observe(&view->overview, &view->results, !view->output.stream);
    CG_FOR_EACH_OUTPUT (file, &view->output) {
        cg_batch_writer *write = format_of(file->path);
        cg_batch_results results = view->results;
        if (write == cg_batch_write_csv && view->csv_has_no_values)
            results.column_count = results.summary_count;
        if (write)
            CG_TRY(write(&results, file->stream, err));
    }
    CG_TRY(cg_output_check(&view->output, err));
    return cg_stream_flush(stdout) ? CG_OK : cg_fail_path(err, "write", "standard output");
}

cg_status cg_batch_view_finish(cg_batch_view *view, const char *subject, const cJSON *result, cg_error *err)
{
    const cg_arguments *arguments = &view->client->arguments;
    CG_TRY(cg_output_commit(&view->output, err));
    if (cg_option_given(arguments, "json")) {
        cg_overview_tell_warnings(&view->overview);
        return CG_OK;
    }
    cg_overview_print(&view->overview, &view->results, subject, result, arguments);
    if (!cg_option_given(arguments, "timings"))
        return CG_OK;
    printf("\n  %-11s %14s\n", "Stage", "Microseconds");
    const cJSON *stage = NULL;
    cJSON_ArrayForEach (stage, view->overview.timing)
        cg_print_row(stage->string, "%14.1f", stage->valuedouble);
    return CG_OK;
}
