#version 450
// After a round, an invocation writes its share of its lane's frame, if the lane has solved an instant. It binds what
// the hydraulics do, and the feeds of bindings.h.
#include "shaders/water/kernels/prelude.h"

#include "shaders/water/engine.h"
#include "shaders/water/quality/bindings.h"
#include "shaders/water/quality/layout.h"

// clang-format off
layout(std140, binding = CG_QUALITY_BIND_PLAN) uniform plan_block { cg_quality_plan plan; };
layout(std430, binding = CG_QUALITY_BIND_WHOLE_TABLES) restrict readonly buffer whole_table_block { int whole_tables[]; };
layout(std430, binding = CG_QUALITY_BIND_FRAMES) restrict writeonly buffer frame_block { int frames[]; };
layout(std430, binding = CG_QUALITY_BIND_FEEDS) restrict buffer feed_block { cg_feed feeds[]; };
// clang-format on

void cg_feed_real(int at, double value)
{
    uvec2 words = unpackDouble2x32(value);
    frames[at] = int(words.x);
    frames[at + 1] = int(words.y);
}

#define cg_frame int
#define PLAN(name) plan.name
#define PLANNED_WHOLE(name, i) whole_tables[plan.table_##name + (i)]
#define FEED_WHOLE(name, i, value) frames[frame + plan.frame_##name + (i)] = (value)
#define FEED_SINGLE(name, i, value) FEED_WHOLE(name, i, floatBitsToInt(float(value)))
#define FEED_REAL(name, i, value) cg_feed_real(frame + plan.frame_##name + 2 * (i), value)
#include "shaders/water/quality/feed.h"

void main()
{
    lane_number = CG_PLACE;
    own = lanes[lane_number];
    int s = CG_STATE_OF(lane_number);
    int written = feeds[lane_number].written;
    bool is_new = cg_has_unfed_instant(s, feeds[lane_number].ended);
    cg_barrier(); // before the leader moves the feed on
    cg_write_frame(s, (lane_number * plan.frame_count + written % plan.frame_count) * plan.frame_size, is_new);
    if (is_new && CG_LEADS) {
        feeds[lane_number].written = written + 1;
        if (own.phase == CG_PHASE_IDLE)
            feeds[lane_number].ended = own.scenario + 1;
    }
    if (cg_was_cut_short())
        was_cut_short = 1;
}
