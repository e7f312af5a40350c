// A workgroup follows one feature: a search for the least mismatch (likeness.h) at each level, coarse to fine, then
// Gauss-Newton steps between pixels. Every sum is of integers, so its order does not matter. Binds both pyramids and a
// cg_match for each feature, which it completes.
//
// The kernel defines `block` and `search`, and their upper bounds MAX_BLOCK and MAX_SEARCH.
#pragma once
#include "shaders/tracking/likeness.h"
#include "shaders/tracking/pyramid.h"

struct match {
    int x, y, dx, dy, error, contrast;
};

// clang-format off
layout(local_size_x = CG_TRACK_MATCH_GROUP) in;
layout(binding = CG_TRACK_BIND_CURRENT) uniform usampler2DArray current;
layout(binding = CG_TRACK_BIND_PREVIOUS) uniform usampler2DArray previous;
layout(std430, binding = CG_TRACK_BIND_RESULTS) restrict buffer Matches { match matches[]; };

layout(location = 0) uniform int width;
layout(location = 1) uniform int height;
layout(location = 2) uniform int levels;
layout(location = 3) uniform int first_feature;
// clang-format on

#define LANE int(gl_LocalInvocationIndex)
#define CG_EACH(k, side) for (int k = LANE; k < (side) * (side); k += CG_TRACK_MATCH_GROUP)
#define PLACE(k, side) ivec2((k) % (side), (k) / (side))

// With rows this far apart, neighbouring invocations read from different banks of shared memory.
#define WINDOW_PITCH(search) (2 * (search) + 1 + 32)

const int NONE = 0x7fffffff;
shared int pattern[MAX_BLOCK * MAX_BLOCK], window[(MAX_BLOCK + 2 * MAX_SEARCH) * WINDOW_PITCH(MAX_SEARCH)];
shared int best_error, best_rank, sums[CG_SUMS];
shared cg_fit shared_fit;

// The best whole motion within `search` of the guess; among equals, the nearest to it. Its error is in z.
ivec3 search_level(ivec3 level, ivec2 corner, ivec2 guess)
{
    int side = block + 2 * search, choices = 2 * search + 1, pitch = WINDOW_PITCH(search);
    CG_EACH (k, block)
        pattern[k] = pixel(previous, level, corner + PLACE(k, block));
    CG_EACH (k, side)
        window[k / side * pitch + k % side] = pixel(current, level, corner + guess - search + PLACE(k, side));
    if (LANE == 0)
        best_error = best_rank = NONE;
    barrier(); // the pixels are loaded

    int own_error = NONE, own_rank = NONE;
    CG_EACH (k, choices) {
        ivec2 at = PLACE(k, choices), offset = at - search;
        int t = 0, tt = 0, w = 0, ww = 0, wt = 0, rank = (offset.x * offset.x + offset.y * offset.y) << 16 | k;
        for (int y = 0; y < block; y++) {
            for (int x = 0; x < block; x++) {
                int later = window[(at.y + y) * pitch + at.x + x], earlier = pattern[y * block + x];
                t += earlier;
                tt += earlier * earlier;
                w += later;
                ww += later * later;
                wt += later * earlier;
            }
        }
        int error = cg_mismatch(block * block, t, tt, w, ww, wt);
        if (error < own_error || (error == own_error && rank < own_rank)) {
            own_error = error;
            own_rank = rank;
        }
    }
    atomicMin(best_error, own_error);
    barrier(); // the least error is known
    if (own_error == best_error)
        atomicMin(best_rank, own_rank);
    barrier(); // and where it is
    ivec3 motion = ivec3(guess - search + PLACE(best_rank & 0xffff, choices), best_error);
    barrier(); // everyone has read it
    return motion;
}

// Fills `sums` for a motion in subpixels.
void compare(ivec2 corner, ivec2 motion)
{
    const int ONE = CG_TRACK_SUBPIXELS;
    ivec3 frame = ivec3(width, height, 0);
    ivec2 part = motion & (ONE - 1), whole = (motion - part) / ONE;
    barrier(); // the last sums have been read
    if (LANE < CG_SUMS)
        sums[LANE] = 0;
    barrier(); // and are cleared

    int own[CG_SUMS];
    for (int i = 0; i < CG_SUMS; i++)
        own[i] = 0;
    CG_EACH (k, block) {
        ivec2 at = corner + PLACE(k, block), to = at + whole;
        int t = pixel(previous, frame, at);
        int gx = pixel(previous, frame, at + ivec2(1, 0)) - pixel(previous, frame, at - ivec2(1, 0));
        int gy = pixel(previous, frame, at + ivec2(0, 1)) - pixel(previous, frame, at - ivec2(0, 1));
        ivec2 left = ivec2(pixel(current, frame, to), pixel(current, frame, to + ivec2(0, 1)));
        ivec2 right = ivec2(pixel(current, frame, to + ivec2(1, 0)), pixel(current, frame, to + 1));
        ivec2 rows = (ONE - part.x) * left + part.x * right;
        int d = ((ONE - part.y) * rows[0] + part.y * rows[1] - t * ONE * ONE) >> CG_TRACK_DROPPED_BITS;
        CG_ADD_TERMS(own, gx, gy, t, d);
    }
    for (int i = 0; i < CG_SUMS; i++)
        atomicAdd(sums[i], own[i]);
    barrier(); // the sums are complete
}

void main()
{
    int feature = first_feature + int(gl_WorkGroupID.x);
    ivec2 centre = ivec2(matches[feature].x, matches[feature].y), motion = ivec2(0);
    int error = 0;
    // The pass at depth -1 searches the frame itself around no motion: see match_block in daemon/tracking.
    for (int depth = levels; depth >= (levels > 0 ? -1 : 0); depth--) {
        ivec3 level = level_of(width, height, max(depth, 0));
        ivec3 found = search_level(level, (centre >> level.z) - block / 2, depth < 0 ? ivec2(0) : 2 * motion);
        if (depth >= 0 || found.z < error) {
            motion = found.xy;
            error = found.z;
        }
    }

    ivec2 nearest = motion * CG_TRACK_SUBPIXELS;
    motion = nearest;
    cg_fit fit;
    for (int turn = 0; turn <= CG_TRACK_REFINEMENTS; turn++) {
        compare(centre - block / 2, motion);
        if (LANE == 0)
            shared_fit = cg_fit_block(block * block, sums);
        barrier(); // one thread has taken the step, since doubles are dear
        fit = shared_fit;
        if (turn < CG_TRACK_REFINEMENTS)
            motion = clamp(motion + ivec2(fit.step_x, fit.step_y), nearest - CG_TRACK_SUBPIXELS,
                           nearest + CG_TRACK_SUBPIXELS);
    }
    if (LANE == 0) {
        matches[feature].dx = motion.x;
        matches[feature].dy = motion.y;
        matches[feature].error = fit.error;
        matches[feature].contrast = fit.contrast;
    }
}
