// track.frames.
#include "base/clock.h"
#include "methods/table.h"
#include "methods/vision/pixels.h"
#include "rpc/handles.h"
#include "tracking/tracker.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { ROW_REPLY_BYTES = 100, COLUMNS = 6 };

// What a handle names.
typedef struct video {
    cg_tracker *tracker;
    cg_track_options options; // as the first call gave them
    int width, height, most_features;
    atomic_bool busy;
} video;

typedef struct row {
    int64_t frame;
    cg_feature feature;
} row;

typedef struct job {
    cg_call *call;
    cg_track_options options;
    int width, height;
    cg_track_run run;
    row *rows; // waiting to be written
    size_t row_count, rows_sent;
    void *column; // room for one field of every row
} job;

static void destroy_video(void *value)
{
    cg_tracker_destroy(((video *)value)->tracker);
    free(value);
}

static const cg_cache_kind video_kind = {"tracker", destroy_video};

static cg_status read_frames(const cg_params *params, job *work, cg_error *err)
{
    cg_array array;
    CG_TRY(cg_params_array(params, "frames", &array, err));
    const int rank = array.shape.rank;
    if (rank < 2 || rank > 3 || array.count == 0)
        return cg_params_fail(params, "frames", err,
                              "must be grey pixels of the shape [height, width] or [frames, height, width]");
    const size_t width = array.shape.size[rank - 1], height = array.shape.size[rank - 2];
    CG_TRY(cg_pixels_check_size(params, "frames", width, height, err));
    if (width * height > CG_TRACK_MAX_PIXELS)
        return cg_params_fail(params, "frames", err, "are %zu x %zu, past the limit of %d pixels", width, height,
                              CG_TRACK_MAX_PIXELS);
    const void *pixels = NULL;
    CG_TRY(cg_pixels_read(params, "frames", &array, 8, &pixels, err));
    work->width = (int)width;
    work->height = (int)height;
    work->run.frames = pixels;
    work->run.frame_count = array.count / (width * height);
    return CG_OK;
}

// A later call for the same video keeps the options that it leaves out, in place of the defaults.
static cg_status read_options(const cg_params *params, cg_track_options *options, cg_error *err)
{
    const bool is_first = !cg_params_get(params, "handle");
    const struct {
        const char *name;
        int *whole;
        double *number;
    } all[] = {{"region", .whole = &options->region},       {"max_features", .whole = &options->max_features},
               {"block", .whole = &options->block},         {"search", .whole = &options->search},
               {"levels", .whole = &options->levels},       {"threshold", .number = &options->threshold},
               {"max_error", .number = &options->max_error}};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (is_first || cg_params_get(params, all[i].name))
            CG_TRY(all[i].whole ? cg_params_whole(params, all[i].name, all[i].whole, err)
                                : cg_params_number(params, all[i].name, all[i].number, err));
    return options->block % 2 ? CG_OK : cg_params_fail(params, "block", err, "must be odd, so that it has a centre");
}

static cg_status read_points(job *work, cg_doubles *points, cg_error *err)
{
    const cg_params *params = &work->call->params;
    *points = (cg_doubles){0};
    if (!cg_params_get(params, "points"))
        return CG_OK;
    CG_TRY(cg_params_doubles(params, "points", points, err));
    const size_t count = points->count / 2;
    if (points->shape.rank != 2 || points->shape.size[1] != 2 || count == 0 || count > UINT16_MAX)
        return cg_params_fail(params, "points", err, "must be from 1 to %d pairs [x, y]", UINT16_MAX);
    for (size_t i = 0; i < count; i++) {
        const double x = points->values[2 * i], y = points->values[2 * i + 1];
        if (!(x >= 0 && y >= 0 && x <= work->width - 1 && y <= work->height - 1))
            return cg_params_fail(params, "points", err,
                                  "has (%g, %g) as number %zu, counting from 0, which is outside the frame of %d x %d",
                                  x, y, i, work->width, work->height);
    }
    bool adds_corners = false;
    CG_TRY(cg_params_bool(params, "add_corners", &adds_corners, err));
    work->options.keeps_to_points = !adds_corners;
    if (!adds_corners || work->options.max_features < (int)count)
        work->options.max_features = (int)count;
    return CG_OK;
}

static cg_status check_continuation(const cg_params *params, const job *work, const video *earlier, cg_error *err)
{
    const cg_track_options *a = &work->options, *b = &earlier->options;
    if (work->width != earlier->width || work->height != earlier->height)
        return cg_params_fail(params, "frames", err,
                              "must all be the same size: this one is %d x %d, and the first was %d x %d", work->width,
                              work->height, earlier->width, earlier->height);
    if (cg_params_get(params, "points"))
        return cg_params_fail(params, "points", err, "belong to the first frame, so only the first call takes them");
    if (a->region != b->region || a->max_features != b->max_features || a->block != b->block ||
        a->search != b->search || a->levels != b->levels || a->threshold != b->threshold ||
        a->max_error != b->max_error)
        return cg_params_fail(params, "handle", err, "keeps the settings of its first call, and these differ");
    return CG_OK;
}

// `first` and `end` choose among frame, id, x, y, dx and dy.
static void write_rows(job *work, cg_writer *writer, const char *key, int first, int end)
{
    static const char *const names[COLUMNS] = {"frame", "id", "x", "y", "dx", "dy"};
    cg_write_object(writer, key);
    for (int field = first; field < end; field++) {
        for (size_t i = 0; i < work->row_count; i++) {
            const cg_feature *f = &work->rows[i].feature;
            if (field < 2)
                ((int64_t *)work->column)[i] = field == 0 ? work->rows[i].frame : f->id;
            else
                ((double *)work->column)[i] = (const double[]){f->x, f->y, f->dx, f->dy}[field - 2];
        }
        cg_write_array(writer, names[field], field < 2 ? CG_I64 : CG_F64, work->column,
                       (cg_shape){1, {work->row_count}});
    }
    cg_write_end(writer);
    work->rows_sent += work->row_count;
    work->row_count = 0;
}

static void add_rows(job *work, int64_t frame, const cg_feature *features, int count)
{
    for (int i = 0; i < count; i++)
        work->rows[work->row_count++] = (row){frame, features[i]};
}

static cg_status report(void *context, int64_t frame, const cg_feature *features, int count, cg_error *err)
{
    job *work = context;
    add_rows(work, frame, features, count);
    if (!work->call->stream)
        return CG_OK;
    write_rows(work, cg_call_begin_chunk(work->call, work->rows_sent), "features", 0, COLUMNS);
    return cg_call_send_chunk(work->call, err);
}

static void write_result(job *work, const cg_feature_set *latest)
{
    cg_writer *result = work->call->result;
    const cg_track_run *run = &work->run;
    cg_call_write_verdict(work->call, true, run->gpu);
    cg_write_int(result, "width", work->width);
    cg_write_int(result, "height", work->height);
    cg_write_int(result, "frames", latest->frames_seen);
    cg_write_int(result, "found", run->found);
    cg_write_int(result, "lost", run->lost);
    if (!work->call->stream)
        write_rows(work, result, "features", 0, COLUMNS);
    add_rows(work, 0, latest->features, latest->count);
    write_rows(work, result, "latest", 1, 4);
    cg_write_object(result, "stages");
    cg_write_double(result, "pyramid", run->stages.pyramid_us);
    cg_write_double(result, "corners", run->stages.corners_us);
    cg_write_double(result, "match", run->stages.match_us);
    cg_write_double(result, "select", run->stages.select_us);
    cg_write_end(result);
}

static cg_status follow(job *work, cg_tracker *tracker, cg_error *err)
{
    cg_call *call = work->call;
    const size_t most_rows = (size_t)work->options.max_features * (call->stream ? 1 : work->run.frame_count);
    CG_TRY(cg_call_expect_reply(call, most_rows * ROW_REPLY_BYTES, err));
    if (!(work->rows = cg_call_alloc(call, most_rows, sizeof *work->rows, err)) ||
        !(work->column = cg_call_alloc(call, most_rows, sizeof(double), err)))
        return err->status;
    CG_TRY(cg_call_gpu_for(call, CG_WORK_TRACKED_FRAME, (double)work->width * work->height, &work->run.gpu, err));
    CG_TRY(cg_tracker_run(tracker, &work->run, err));
    write_result(work, cg_tracker_features(tracker));
    return CG_OK;
}

static cg_status continue_video(job *work, cg_error *err)
{
    const cg_params *params = &work->call->params;
    void *model = NULL;
    CG_TRY(cg_model_open(params, &video_kind, &model, err));
    video *earlier = model;
    work->options = earlier->options;
    CG_TRY(read_options(params, &work->options, err));
    CG_TRY(check_continuation(params, work, earlier, err));
    work->options.max_features = earlier->most_features;
    if (atomic_exchange(&earlier->busy, true))
        return cg_params_fail(params, "handle", err, "is in use: frames have an order, so wait for each reply");
    const cg_status status = follow(work, earlier->tracker, err);
    earlier->busy = false;
    return status;
}

static cg_status start_video(job *work, cg_error *err)
{
    cg_call *call = work->call;
    CG_TRY(read_options(&call->params, &work->options, err));
    const cg_track_options asked = work->options;
    cg_doubles points;
    CG_TRY(read_points(work, &points, err));
    const size_t size_bytes = cg_tracker_bytes(&work->options, work->width, work->height);
    CG_TRY(cg_task_reserve(&call->task, size_bytes, err));
    video *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for a tracker");
    *fresh = (video){
        .options = asked, .most_features = work->options.max_features, .width = work->width, .height = work->height};
    cg_status status = cg_tracker_create(&work->options, work->width, work->height, &fresh->tracker, err);
    if (status == CG_OK) {
        cg_tracker_give_points(fresh->tracker, points.values, (int)(points.count / 2));
        status = follow(work, fresh->tracker, err);
    }
    if (status != CG_OK || work->run.is_last) {
        destroy_video(fresh);
        return status;
    }
    // A tracker changes, so it is never shared by content. No other one in the cache has its address.
    void *model = fresh;
    CG_TRY(cg_model_store(call, &video_kind, cg_model_key(call, (const void *)&model, sizeof model), &model, size_bytes,
                          err));
    cg_model_mark_irreplaceable(call, model);
    return cg_model_write_handle(call, model, err);
}

cg_status cg_method_track_frames(cg_call *call, cg_error *err)
{
    job work = {.call = call, .run = {.pool = call->pool, .task = &call->task, .report = report, .context = &work}};
    const double start_us = cg_clock_us();
    CG_TRY(read_frames(&call->params, &work, err));
    call->task.timing.parse_us += cg_clock_us() - start_us;
    const bool continues = cg_params_get(&call->params, "handle") != NULL;
    bool keep = continues;
    CG_TRY(cg_params_bool(&call->params, "keep", &keep, err));
    work.run.is_last = !keep;
    return continues ? continue_video(&work, err) : start_video(&work, err);
}
