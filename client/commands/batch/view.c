#include "client/commands/batch/view.h"

#include "client/cli/output/failure.h"
#include "client/cli/output/stream.h"
#include "client/cli/output/summary.h"

cg_status cg_batch_view_open(cg_batch_view *view, cg_error *err)
{
    return cg_format_add_outputs(&view->output, &view->client->arguments, CG_SUBJECT_batch, NULL, err);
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
        cg_batch_results results = view->results;
        if (!(file->format->needs & CG_NEEDS_VALUES) && view->omits_values)
            results.column_count = results.summary_count;
        CG_TRY(file->format->write.batch(&results, file->stream, err));
    }
    CG_TRY(cg_output_check(&view->output, err));
    return cg_stream_flush(stdout) ? CG_OK : cg_fail_path(err, "write", "standard output");
}

cg_status cg_batch_view_finish(cg_batch_view *view, const char *subject, const cJSON *result, cg_error *err)
{
    const cg_arguments *arguments = &view->client->arguments;
    CG_TRY(cg_output_commit(&view->output, err));
    if (cg_option_given(arguments, "json")) {
        cg_tell_warnings(view->overview.said);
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
