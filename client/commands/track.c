// `cgctl track`: one call for each frame, so that live video is followed as it comes.
#include "base/clock.h"
#include "client/cli/json.h"
#include "client/cli/output/output.h"
#include "client/cli/output/summary.h"
#include "client/commands/command.h"
#include "client/formats/formats.h"
#include "client/formats/image/footage.h"
#include "client/formats/tracks/points.h"
#include "client/formats/tracks/tracks.h"
#include "proto/array.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static const char *const COLUMNS[CG_TRACK_COLUMNS] = {"frame", "id", "x", "y", "dx", "dy"};

typedef struct session {
    cg_footage footage;
    cg_output output;
    char handle[64];
    cg_reply reply;  // the latest, with counts and times added up over every call
    cg_bytes rows;   // of cg_track_row: all for --json, otherwise enough for the trails
    cg_bytes column; // of double
    cg_bytes points; // of double: x and y of those given
    size_t frames;
    double calls_us;
} session;

static cg_track_row *rows_of(const session *run, size_t *count)
{
    *count = run->rows.size / sizeof(cg_track_row);
    return (cg_track_row *)(void *)run->rows.data;
}

static double *column_room(session *run, size_t count, cg_error *err)
{
    void *room = cg_bytes_room(&run->column, count * sizeof(double));
    if (!room)
        cg_fail(err, CG_ERR_MEMORY, "no memory for the tracks");
    return room;
}

static void drop_old_rows(session *run)
{
    size_t count = 0, old = 0;
    cg_track_row *rows = rows_of(run, &count);
    while (old < count && rows[old].frame + CG_TRAIL_FRAMES < (double)run->frames)
        old++;
    if (old > count / 2) {
        run->rows.size -= old * sizeof *rows;
        memmove(rows, rows + old, run->rows.size);
    }
}

static cg_status take_rows(session *run, cg_error *err)
{
    const cJSON *features = cg_json_at(run->reply.json, "features");
    cg_track_row *rows = NULL;
    size_t count = 0;
    for (int field = 0; field < CG_TRACK_COLUMNS; field++) {
        cg_array array;
        CG_TRY(cg_array_open(cg_json_at(features, COLUMNS[field]), run->reply.payload, COLUMNS[field], &array, err));
        if (field == 0)
            rows = (void *)cg_bytes_room(&run->rows, (count = array.count) * sizeof *rows);
        double *values = column_room(run, array.count, err);
        if (!rows || !values)
            return cg_fail(err, CG_ERR_MEMORY, "no memory for the tracks");
        CG_TRY(cg_array_to_doubles(&array, COLUMNS[field], values, err));
        for (size_t i = 0; i < count && i < array.count; i++)
            rows[i].columns[field] = values[i];
    }
    run->rows.size += count * sizeof *rows;
    const cg_tracks tracks = {&run->footage.frame, run->frames - 1, rows, count};
    CG_FOR_EACH_OUTPUT (file, &run->output)
        if (file->format->needs & CG_NEEDS_EACH_FRAME)
            CG_TRY(file->format->write.tracks(&tracks, file->stream, err));
    return cg_output_check(&run->output, err);
}

static void add_member(cJSON *total, const cJSON *part)
{
    if (cJSON_IsNumber(total))
        cJSON_SetNumberValue(total, total->valuedouble + cJSON_GetNumberValue(part));
    for (cJSON *member = cJSON_IsObject(total) ? total->child : NULL; member; member = member->next)
        add_member(member, cg_json_at(part, member->string));
}

static void carry_totals(const cg_reply *earlier, cg_reply *latest)
{
    static const char *const summed[] = {"found", "lost", "timing", "stages"};
    for (size_t i = 0; i < sizeof summed / sizeof *summed; i++)
        add_member(cJSON_GetObjectItemCaseSensitive(latest->json, summed[i]), cg_json_at(earlier->json, summed[i]));
}

static cg_status send_frame(cg_client *client, session *run)
{
    const cg_image *frame = &run->footage.frame;
    const double start_us = cg_clock_us();
    cg_writer *params = cg_client_begin_job(client, "track.frames");
    cg_write_bool(params, "binary", true);
    cg_write_bool(params, "keep", cg_footage_may_go_on(&run->footage));
    if (run->frames == 0)
        cg_write_bool(params, "temporary", true);
    else
        cg_write_string(params, "handle", run->handle);
    if (run->frames == 0 && run->points.size > 0)
        cg_write_array(params, "points", CG_F64, run->points.data,
                       (cg_shape){2, {run->points.size / sizeof(double[2]), 2}});
    cg_write_array(params, "frames", CG_U8, frame->samples,
                   (cg_shape){2, {(size_t)frame->height, (size_t)frame->width}});
    cg_reply reply;
    CG_TRY(cg_client_call(client, NULL, &reply));
    run->calls_us += cg_clock_us() - start_us;
    if (run->frames++ == 0)
        snprintf(run->handle, sizeof run->handle, "%s", cg_member_string(reply.json, "handle"));
    else
        carry_totals(&run->reply, &reply);
    cg_reply_release(&run->reply);
    run->reply = reply;
    return take_rows(run, &client->err);
}

static cg_status print_json(session *run, cg_error *err)
{
    size_t count = 0;
    const cg_track_row *rows = rows_of(run, &count);
    double *values = column_room(run, count, err);
    if (!values)
        return err->status;
    cg_writer writer = {0};
    cg_write_object(&writer, NULL);
    for (const cJSON *member = run->reply.json->child; member; member = member->next)
        if (strcmp(member->string, "features") != 0)
            cg_write_json(&writer, member->string, member, run->reply.payload);
    cg_write_object(&writer, "features");
    for (int field = 0; field < CG_TRACK_COLUMNS; field++) {
        for (size_t i = 0; i < count; i++)
            values[i] = rows[i].columns[field];
        cg_write_doubles(&writer, COLUMNS[field], values, count);
    }
    cg_write_finish(&writer);
    const cg_status status = cg_writer_status(&writer);
    if (status == CG_OK)
        fwrite(writer.text.data, 1, writer.text.size, stdout);
    cg_writer_free(&writer);
    return status == CG_OK ? CG_OK : cg_fail(err, status, "no memory for the result");
}

static void print_summary(const cg_client *client, const session *run)
{
    const cJSON *result = run->reply.json;
    const double found = cg_member_number(result, "found"), lost = cg_member_number(result, "lost");
    cg_print_verdict(run->footage.path, result, NULL);
    cg_print_warnings(result);
    cg_print_row("Frames", "%s of %d x %d, at %s a second through the socket", cg_count_text((double)run->frames).text,
                 run->footage.frame.width, run->footage.frame.height,
                 cg_count_text(round((double)run->frames * 1e6 / run->calls_us)).text);
    cg_print_row("Features", "%s found, %s lost, %s in the last frame", cg_count_text(found).text,
                 cg_count_text(lost).text, cg_count_text(found - lost).text);
    if (!cg_option_given(&client->arguments, "timings"))
        return;
    cg_print_timings(&run->reply, "");
    printf("\n  Within solve\n");
    const cJSON *stage;
    cJSON_ArrayForEach (stage, cg_json_at(result, "stages"))
        cg_print_row(stage->string, "%14.1f", stage->valuedouble);
}

static cg_status open_outputs(const cg_arguments *arguments, cg_output *output, cg_error *err)
{
    const char *overlay = cg_option_text(arguments, "overlay");
    if (overlay && !cg_path_has_extension(overlay, ".png"))
        return cg_fail(err, CG_ERR_INPUT, "--overlay must end in .png");
    if (overlay)
        CG_TRY(cg_format_add_output(output, arguments, CG_SUBJECT_tracks, "overlay", overlay, NULL, err));
    CG_TRY(cg_format_add_outputs(output, arguments, CG_SUBJECT_tracks, ".csv", err));
    CG_FOR_EACH_OUTPUT (file, output)
        if (strcmp(file->path, "-") == 0 && cg_option_given(arguments, "json"))
            return cg_fail(err, CG_ERR_INPUT, "--output can be - only without --json");
    return CG_OK;
}

static cg_status track(cg_client *client, session *run)
{
    cg_error *err = &client->err;
    const bool json = cg_option_given(&client->arguments, "json");
    if (client->arguments.operand_count == 0 && isatty(STDIN_FILENO))
        return cg_fail(err, CG_ERR_INPUT, "track needs two or more images, or Y4M video on standard input");
    run->footage.pages.orients = cg_option_given(&client->arguments, "orient");
    CG_TRY(cg_points_read(client, &run->points));
    CG_TRY(open_outputs(&client->arguments, &run->output, err));
    for (bool more = true; more;) {
        CG_TRY(cg_footage_next(&run->footage, &more, err));
        if (more && !json)
            drop_old_rows(run);
        if (more)
            CG_TRY(send_frame(client, run));
    }
    if (run->frames < 2)
        return cg_fail(err, CG_ERR_INPUT, "tracking needs at least two frames, and %s gave %zu", run->footage.path,
                       run->frames);
    bool piped = false;
    cg_tracks tracks = {.frame = &run->footage.frame, .frame_number = run->frames - 1};
    tracks.rows = rows_of(run, &tracks.row_count);
    CG_FOR_EACH_OUTPUT (file, &run->output) {
        piped = piped || file->stream == stdout;
        if (!(file->format->needs & CG_NEEDS_EACH_FRAME))
            CG_TRY(file->format->write.tracks(&tracks, file->stream, err));
    }
    CG_TRY(cg_output_commit(&run->output, err));
    if (json)
        return print_json(run, err);
    if (!piped)
        print_summary(client, run);
    return CG_OK;
}

static cg_status run_track(cg_client *client)
{
    static const char *const standard_input[] = {"-"};
    const cg_arguments *arguments = &client->arguments;
    session run = {.footage = {.paths = arguments->operands, .path_count = arguments->operand_count}};
    if (arguments->operand_count == 0)
        run.footage = (cg_footage){.paths = standard_input, .path_count = 1};
    const cg_status status = track(client, &run);
    cg_footage_release(&run.footage);
    cg_output_discard(&run.output);
    cg_reply_release(&run.reply);
    cg_bytes_free(&run.rows);
    cg_bytes_free(&run.column);
    cg_bytes_free(&run.points);
    return status;
}

static const cg_option track_options[] = {
    {"output", CG_OPTION_REPEATED, "FILE", "write the tracks as CSV; - for standard output", NULL},
    {"overlay", CG_OPTION_TEXT, "FILE", "draw the tracks over the last frame, as PNG", NULL},
    {"points", CG_OPTION_TEXT, "FILE", "follow these in place of corners: a CSV table with the columns x and y", NULL},
    {"add-corners", CG_OPTION_FLAG, NULL, "with --points, find corners too", "add_corners"},
    {"orient", CG_OPTION_FLAG, NULL, "turn each image upright, as its EXIF orientation says", NULL},
    {"max-features", CG_OPTION_COUNT, "N", "follow at most this many (default: 1,000)", "max_features"},
    {"region", CG_OPTION_COUNT, "PIXELS", "each square of this side gives one corner (default: 24)", "region"},
    {"threshold", CG_OPTION_NUMBER, "RATIO", "of a corner's response to the strongest (default: 0.0001)", "threshold"},
    {"block", CG_OPTION_COUNT, "PIXELS", "the side of what is matched, odd (default: 15)", "block"},
    {"search", CG_OPTION_COUNT, "PIXELS", "how far to look at each level (default: 4)", "search"},
    {"levels", CG_OPTION_COUNT, "N", "halvings of the frame; each doubles the reach (default: 3)", "levels"},
    {"max-error", CG_OPTION_NUMBER, "RATIO", "mismatch over contrast that loses a feature (default: 0.4)", "max_error"},
    {0},
};

static const cg_option_group groups[] = {
    {"Options", track_options}, {"", cg_job_options}, {"", cg_connection_options}, {0}};

const cg_command cg_track_command = {
    .name = "track",
    .operands = "[FILE...]",
    .min_operands = 0,
    .max_operands = SIZE_MAX,
    .summary = "find corners and follow them through images or video",
    .description = "Finds Harris corners and follows them from frame to frame by block matching. Lost features are\n"
                   "reported and replaced. Frames come from PNG, JPEG, TIFF, PNM or .y4m files, or as Y4M on\n"
                   "standard input.\n",
    .groups = groups,
    .examples = "cgctl track a.png b.png --overlay motion.png\n"
                "ffmpeg -i clip.mp4 -f yuv4mpegpipe - | cgctl track --output tracks.csv\n",
    .run = run_track,
};
