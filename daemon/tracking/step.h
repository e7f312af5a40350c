// The work on the pixels of one frame, which both backends do alike: its pyramid, the best corner of each region, and
// the motion of given blocks from the frame before.
#pragma once
#include "base/pool.h"
#include "base/task.h"
#include "gpu/gpu.h"
#include "shaders/tracking/layout.h"

typedef struct cg_track_options {
    int region;           // side of the squares that each give one corner, 8 to CG_TRACK_MAX_REGION
    int max_features;     // up to 65,535
    int block;            // side of what is matched: odd, 5 to CG_TRACK_MAX_BLOCK
    int search;           // pixels each way, at every level
    int levels;           // halvings of the frame
    double threshold;     // least response of a corner, over that of the frame's strongest
    double max_error;     // of a match, over the block's contrast; past it the feature is lost
    bool keeps_to_points; // follows the points that it was given, and adds no corners
} cg_track_options;

// The next two are also the kernels' records.
typedef struct cg_corner {
    float response; // 0 where the region has no corner
    int32_t index;  // y * width + x
} cg_corner;

typedef struct cg_match {
    int32_t x, y;   // given: the block's centre in the previous frame
    int32_t dx, dy; // in parts of CG_TRACK_SUBPIXELS
    int32_t error,
        contrast; // sums of squares: of the differences that exposure does not explain, and of the block about its mean
} cg_match;

typedef struct cg_track_stages {
    double pyramid_us, corners_us, match_us, select_us;
} cg_track_stages;

typedef struct cg_level {
    int width, height, first_byte;
} cg_level;

typedef struct cg_track_step {
    cg_track_options options;
    int width, height;    // sides up to 65,535, and at most CG_TRACK_MAX_PIXELS
    int columns, rows;    // of regions
    const uint8_t *frame; // [height][width]
    cg_corner *corners;   // [rows][columns]
    cg_match *matches;    // [options.max_features]
    int match_count;      // 0 for a first frame
    cg_pool *pool;
    cg_task *task;
    double frames_done, frames_total; // for the task's progress
    cg_track_stages *stages;          // added to
} cg_track_step;

enum { CG_TRACK_MAX_PIXELS = 1 << 26 };

// On the CPU the levels follow each other, so a pyramid of n halvings ends at the first byte of level n + 1.
static inline cg_level cg_track_level(const cg_track_step *step, int depth)
{
    cg_level level = {step->width, step->height, 0};
    for (int i = 0; i < depth; i++)
        level =
            (cg_level){(level.width + 1) / 2, (level.height + 1) / 2, level.first_byte + level.width * level.height};
    return level;
}

static inline size_t cg_track_pyramid_bytes(const cg_track_step *step)
{
    return (size_t)cg_track_level(step, step->options.levels + 1).first_byte;
}

// Corners keep this far from the edge: their block and its gradient lie inside the frame.
static inline int cg_track_margin(const cg_track_step *step)
{
    return step->options.block / 2 + 1;
}

// The reference. It fills `current`; both are pyramids.
cg_status cg_track_step_on_cpu(const cg_track_step *step, const uint8_t *previous, uint8_t *current, cg_error *err);

// Zeroed at first. The buffers come from the pool as they are needed, and each step swaps the two pyramids.
typedef struct cg_track_device {
    cg_gpu *gpu;
    cg_buffer *previous, *current; // textures
    cg_buffer *corners, *matches;
} cg_track_device;

cg_status cg_track_step_on_gpu(const cg_track_step *step, cg_track_device *device, cg_error *err);
void cg_track_device_release(cg_track_device *device, bool keep_previous);
