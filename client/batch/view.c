#include "client/batch/view.h"

#include "client/failure.h"
#include "client/summary.h"

cg_status cg_batch_view_open(cg_batch_view *view, cg_error *err)
{
    const cg_arguments *arguments = &view->client->arguments;
    const char *path = cg_option_text(arguments, "output");
    if (!path)
        return CG_OK;
    view->write = cg_path_has_extension(path, ".csv")     ? cg_sheet_write_csv
                  : cg_path_has_extension(path, ".npy")   ? cg_sheet_write_npy
                  : cg_path_has_extension(path, ".jsonl") ? cg_sheet_write_json
                                                          : NULL;
    if (!view->write)
        return cg_fail(err, CG_ERR_INPUT, "--output for a batch must end in .csv, .npy or .jsonl: '%s'", path);
    for (size_t i = 0; i <= arguments->operand_count; i++) {
        const char *input =
            i < arguments->operand_count ? arguments->operands[i] : cg_option_text(arguments, "scenario");
        if (input && cg_is_same_file(input, path))
            return cg_fail(err, CG_ERR_INPUT, "--output would overwrite the input, %s", input);
    }
    return cg_output_open(&view->output, path, err);
}

void cg_batch_view_release(cg_batch_view *view)
{
    cg_overview_free(&view->overview);
    cg_sheet_free(&view->sheet);
    cg_output_discard(&view->output);
}

cg_status cg_batch_view_take(cg_batch_view *view, const cg_part *part, const cg_reply *chunk, cg_error *err)
{
    CG_TRY(cg_sheet_read(&view->sheet, part, chunk, err));
    if (cg_option_given(&view->client->arguments, "json"))
        CG_TRY(cg_sheet_write_json(&view->sheet, stdout, err));
    else
        cg_overview_observe(&view->overview, &view->sheet, !view->write);
    if (view->write)
        CG_TRY(view->write(&view->sheet, view->output.stream, err));
    if (view->write && ferror(view->output.stream))
        return cg_fail_path(err, "write", view->output.path);
    return ferror(stdout) ? cg_fail_path(err, "write", "standard output") : CG_OK;
}

cg_status cg_batch_view_finish(cg_batch_view *view, const char *subject, const cJSON *result, const cJSON *network,
                               cg_error *err)
{
    const cg_arguments *arguments = &view->client->arguments;
    if (view->write)
        CG_TRY(cg_output_commit(&view->output, err));
    if (cg_option_given(arguments, "json"))
        return CG_OK;
    cg_overview_print(&view->overview, &view->sheet, subject, result, network, cg_option_text(arguments, "output"));
    if (!cg_option_given(arguments, "timings"))
        return CG_OK;
    printf("\n  %-11s %14s\n", "Stage", "Microseconds");
    const cJSON *stage = NULL;
    cJSON_ArrayForEach (stage, view->overview.timing)
        cg_print_row(stage->string, "%14.1f", stage->valuedouble);
    return CG_OK;
}
