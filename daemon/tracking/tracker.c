#include "tracking/tracker.h"

#include "base/clock.h"
#include "base/copy.h"
#include "gpu/kept.h"
#include "gpu/textures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// About what noise of one grey level gives, so that a blank frame has no corners.
static const double LEAST_RESPONSE = 1e5;

struct cg_tracker {
    cg_track_step step;
    cg_feature_set kept, working; // after the last good run, and during this one
    int *occupant;                // [rows][columns]: a feature in the region, or -1
    uint8_t *last_frame;          // of the last good run, from which either backend can rebuild its pyramid
    uint8_t *pyramids[2];         // the CPU's: previous, current
    bool cpu_has_previous;
    cg_kept kept_device;
    cg_track_device *device; // that, during a run on the GPU
};

static cg_track_step plan(const cg_track_options *options, int width, int height)
{
    const int side = options->region, shortest = width < height ? width : height;
    cg_track_step step = {.options = *options,
                          .width = width,
                          .height = height,
                          .columns = (width + side - 1) / side,
                          .rows = (height + side - 1) / side};
    while (step.options.levels > 0 && shortest >> step.options.levels < 2 * options->block)
        step.options.levels--;
    return step;
}

size_t cg_tracker_bytes(const cg_track_options *options, int width, int height)
{
    const cg_track_step step = plan(options, width, height);
    return 3 * cg_track_pyramid_bytes(&step) + 2 * cg_texture_bytes(width, height, step.options.levels) +
           (size_t)(step.columns * step.rows) * (sizeof(cg_corner) + sizeof(int)) +
           (size_t)options->max_features * (2 * sizeof(cg_feature) + sizeof(cg_match));
}

cg_status cg_tracker_create(const cg_track_options *options, int width, int height, cg_tracker **out, cg_error *err)
{
    *out = NULL;
    cg_tracker *tracker = calloc(1, sizeof *tracker);
    if (!tracker)
        goto no_memory;
    cg_track_step *step = &tracker->step;
    *step = plan(options, width, height);
    const size_t regions = (size_t)step->columns * (size_t)step->rows, most = (size_t)options->max_features;
    step->corners = malloc(regions * sizeof *step->corners);
    step->matches = malloc(most * sizeof *step->matches);
    tracker->occupant = malloc(regions * sizeof *tracker->occupant);
    tracker->kept.features = malloc(most * sizeof(cg_feature));
    tracker->working.features = malloc(most * sizeof(cg_feature));
    tracker->last_frame = malloc((size_t)width * (size_t)height);
    for (int i = 0; i < 2; i++)
        tracker->pyramids[i] = malloc(cg_track_pyramid_bytes(step));
    if (!step->corners || !step->matches || !tracker->occupant || !tracker->kept.features ||
        !tracker->working.features || !tracker->last_frame || !tracker->pyramids[0] || !tracker->pyramids[1])
        goto no_memory;
    *out = tracker;
    return CG_OK;

no_memory:
    cg_tracker_destroy(tracker);
    return cg_fail(err, CG_ERR_MEMORY, "no memory to track frames of %d x %d", width, height);
}

void cg_tracker_destroy(cg_tracker *tracker)
{
    if (!tracker)
        return;
    cg_kept_free(&tracker->kept_device);
    free(tracker->step.corners);
    free(tracker->step.matches);
    free(tracker->occupant);
    free(tracker->kept.features);
    free(tracker->working.features);
    free(tracker->last_frame);
    free(tracker->pyramids[0]);
    free(tracker->pyramids[1]);
    free(tracker);
}

const cg_feature_set *cg_tracker_features(const cg_tracker *tracker)
{
    return &tracker->kept;
}

void cg_tracker_give_points(cg_tracker *tracker, const double *points, int count)
{
    cg_feature_set *set = &tracker->kept;
    for (; set->count < count; points += 2)
        set->features[set->count++] = (cg_feature){set->next_id++, points[0], points[1], NAN, NAN};
}

static cg_status take_frame(cg_tracker *tracker, const cg_track_run *run, const uint8_t *frame, int match_count,
                            cg_error *err)
{
    tracker->step.frame = frame;
    tracker->step.match_count = match_count;
    if (run->gpu)
        return cg_track_step_on_gpu(&tracker->step, tracker->device, err);
    uint8_t *previous = tracker->pyramids[0], *current = tracker->pyramids[1];
    tracker->pyramids[0] = current;
    tracker->pyramids[1] = previous;
    return cg_track_step_on_cpu(&tracker->step, previous, current, err);
}

// Gives each feature its motion. One is lost if its block no longer looks alike, or has reached the edge.
static void judge_matches(cg_tracker *tracker)
{
    const cg_track_step *step = &tracker->step;
    const int half = step->options.block / 2;
    for (int i = 0; i < tracker->working.count; i++) {
        cg_feature *feature = &tracker->working.features[i];
        const cg_match *match = &step->matches[i];
        const double dx = (double)match->dx / CG_TRACK_SUBPIXELS, dy = (double)match->dy / CG_TRACK_SUBPIXELS;
        const double x = feature->x + dx, y = feature->y + dy;
        const bool followed = match->error < step->options.max_error * match->contrast && x >= half && y >= half &&
                              x <= step->width - 1 - half && y <= step->height - 1 - half;
        feature->dx = followed ? dx : NAN;
        feature->dy = followed ? dy : NAN;
    }
}

// Returns how many were lost.
static int move_features(cg_feature_set *set)
{
    const int before = set->count;
    set->count = 0;
    for (const cg_feature *old = set->features; old < set->features + before; old++)
        if (!isnan(old->dx))
            set->features[set->count++] = (cg_feature){old->id, old->x + old->dx, old->y + old->dy, NAN, NAN};
    return before - set->count;
}

static int region_of(const cg_track_step *step, int x, int y)
{
    return y / step->options.region * step->columns + x / step->options.region;
}

// One corner can be the best of two regions, from either side of their border.
static bool is_crowded(const cg_tracker *tracker, int x, int y)
{
    const cg_track_step *step = &tracker->step;
    const int side = step->options.region, column = x / side, row = y / side;
    for (int j = row > 0 ? row - 1 : 0; j <= row + 1 && j < step->rows; j++) {
        for (int i = column > 0 ? column - 1 : 0; i <= column + 1 && i < step->columns; i++) {
            const int other = tracker->occupant[j * step->columns + i];
            if (other >= 0 && 3 * fabs(tracker->working.features[other].x - x) < side &&
                3 * fabs(tracker->working.features[other].y - y) < side)
                return true;
        }
    }
    return false;
}

static bool is_stronger(cg_corner a, cg_corner b)
{
    return a.response > b.response || (a.response == b.response && a.index < b.index);
}

// Puts `corner` into a heap that has a hole at `place`. Most frames need only a few corners, so none are sorted.
static void sift_down(cg_corner *heap, size_t count, size_t place, cg_corner corner)
{
    for (size_t child = 2 * place + 1; child < count; place = child, child = 2 * place + 1) {
        child += child + 1 < count && is_stronger(heap[child + 1], heap[child]);
        if (!is_stronger(heap[child], corner))
            break;
        heap[place] = heap[child];
    }
    heap[place] = corner;
}

// Fills the set from the strongest corners of the regions that have no feature. Returns how many it added.
static int replenish(cg_tracker *tracker)
{
    const cg_track_step *step = &tracker->step;
    cg_feature_set *set = &tracker->working;
    const int regions = step->columns * step->rows, before = set->count;
    if (before == step->options.max_features || step->options.keeps_to_points)
        return 0;
    float strongest = 0;
    for (int i = 0; i < regions; i++) {
        tracker->occupant[i] = -1;
        strongest = step->corners[i].response > strongest ? step->corners[i].response : strongest;
    }
    for (int i = 0; i < set->count; i++)
        tracker->occupant[region_of(step, (int)set->features[i].x, (int)set->features[i].y)] = i;

    const double least = fmax(LEAST_RESPONSE, step->options.threshold * strongest);
    size_t candidates = 0;
    for (int i = 0; i < regions; i++)
        if (tracker->occupant[i] < 0 && step->corners[i].response >= least)
            step->corners[candidates++] = step->corners[i];
    for (size_t i = candidates / 2; i > 0; i--)
        sift_down(step->corners, candidates, i - 1, step->corners[i - 1]);
    while (candidates > 0 && set->count < step->options.max_features) {
        const int x = step->corners[0].index % step->width, y = step->corners[0].index / step->width;
        candidates--;
        sift_down(step->corners, candidates, 0, step->corners[candidates]);
        if (is_crowded(tracker, x, y))
            continue;
        tracker->occupant[region_of(step, x, y)] = set->count;
        set->features[set->count++] = (cg_feature){set->next_id++, x, y, NAN, NAN};
    }
    return set->count - before;
}

static cg_status advance(cg_tracker *tracker, cg_track_run *run, const uint8_t *frame, cg_error *err)
{
    cg_feature_set *set = &tracker->working;
    // The block at the nearest pixel stands for a feature between pixels, so no frame is ever resampled twice.
    for (int i = 0; i < set->count; i++)
        tracker->step.matches[i] = (cg_match){.x = (int)lrint(set->features[i].x), .y = (int)lrint(set->features[i].y)};
    const bool is_first = set->frames_seen == 0;
    CG_TRY(take_frame(tracker, run, frame, is_first ? 0 : set->count, err));
    if (!is_first) {
        judge_matches(tracker);
        CG_TRY(run->report(run->context, set->frames_seen - 1, set->features, set->count, err));
    }
    set->frames_seen++;

    const double start_us = cg_clock_us();
    if (is_first)
        run->found += set->count;
    else
        run->lost += move_features(set);
    run->found += replenish(tracker);
    const double select_us = cg_clock_us() - start_us;
    run->stages.select_us += select_us;
    run->task->timing.solve_us += select_us;
    return CG_OK;
}

static void copy_set(cg_feature_set *to, const cg_feature_set *from)
{
    memcpy(to->features, from->features, (size_t)from->count * sizeof *from->features);
    *to = (cg_feature_set){to->features, from->count, from->next_id, from->frames_seen};
}

static cg_status run_frames(cg_tracker *tracker, cg_track_run *run, cg_error *err)
{
    cg_track_step *step = &tracker->step;
    const size_t frame_bytes = (size_t)step->width * (size_t)step->height;
    const bool has_previous = run->gpu ? tracker->device->previous != NULL : tracker->cpu_has_previous;
    if (tracker->kept.frames_seen > 0 && !has_previous)
        CG_TRY(take_frame(tracker, run, tracker->last_frame, 0, err));
    copy_set(&tracker->working, &tracker->kept);
    for (size_t i = 0; i < run->frame_count; i++) {
        step->frames_done = (double)i;
        CG_TRY(cg_task_poll(run->task, step->frames_done, step->frames_total, err));
        CG_TRY(advance(tracker, run, run->frames + i * frame_bytes, err));
    }
    copy_set(&tracker->kept, &tracker->working);
    cg_copy_shared(run->pool, tracker->last_frame, step->frame, frame_bytes);
    return CG_OK;
}

static cg_status create_device(cg_gpu *gpu, void *context, void **out, cg_error *err)
{
    (void)context;
    cg_track_device *device = *out = malloc(sizeof *device);
    if (!device)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to track frames");
    *device = (cg_track_device){.gpu = gpu};
    return CG_OK;
}

static void destroy_device(void *device)
{
    cg_track_device_release(device, false);
    free(device);
}

cg_status cg_tracker_run(cg_tracker *tracker, cg_track_run *run, cg_error *err)
{
    static const cg_kept_recipe recipe = {create_device, destroy_device};
    void *device = NULL;
    if (run->gpu)
        CG_TRY(cg_kept_get(&tracker->kept_device, run->gpu, &recipe, NULL, false, &device, err));
    else
        cg_kept_free(&tracker->kept_device); // its frame would fall behind
    tracker->device = device;
    tracker->step.pool = run->pool;
    tracker->step.task = run->task;
    tracker->step.stages = &run->stages;
    tracker->step.frames_done = 0;
    tracker->step.frames_total = (double)run->frame_count;
    const cg_status status = run_frames(tracker, run, err);
    if (run->gpu)
        cg_track_device_release(tracker->device, status == CG_OK && !run->is_last);
    tracker->cpu_has_previous = status == CG_OK && !run->gpu;
    return status;
}
