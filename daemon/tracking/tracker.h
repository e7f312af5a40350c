// Features followed from frame to frame. A tracker is used by one thread at a time, in runs of frames. A run that
// fails leaves it as the last good run did, and each run may use either backend.
#pragma once
#include "tracking/step.h"

typedef struct cg_tracker cg_tracker;

typedef struct cg_feature {
    int64_t id;    // from 0, never used again
    double x, y;   // pixel centres are whole numbers; y is down
    double dx, dy; // to the next frame; NaN if it was lost there
} cg_feature;

typedef struct cg_track_run {
    const uint8_t *frames; // [frame_count][height][width]
    size_t frame_count;    // at least 1
    cg_gpu *gpu;           // NULL for the CPU
    bool is_last;          // no frames are expected after these, so nothing stays on the device
    cg_pool *pool;
    cg_task *task;
    // Takes the features of frame `frame`, counted over every run, once the one after it has been seen.
    cg_status (*report)(void *context, int64_t frame, const cg_feature *features, int count, cg_error *err);
    void *context;

    cg_track_stages stages; // the run adds to these three
    int64_t found, lost;
} cg_track_run;

// The most memory that such a tracker holds, on the host and the device together.
size_t cg_tracker_bytes(const cg_track_options *options, int width, int height);

// Levels that would be smaller than two blocks are left out. Fails with CG_ERR_MEMORY.
cg_status cg_tracker_create(const cg_track_options *options, int width, int height, cg_tracker **out, cg_error *err);
void cg_tracker_destroy(cg_tracker *tracker); // accepts NULL

// Before the first run: at most max_features points, [count][2] as x and y within the first frame. Their ids count from
// 0.
void cg_tracker_give_points(cg_tracker *tracker, const double *points, int count);

cg_status cg_tracker_run(cg_tracker *tracker, cg_track_run *run, cg_error *err);

// The features of the last frame, which have no motion yet. Valid until the next run.
typedef struct cg_feature_set {
    cg_feature *features; // [count]
    int count;
    int64_t next_id, frames_seen;
} cg_feature_set;
const cg_feature_set *cg_tracker_features(const cg_tracker *tracker);
