// The stage's prelude for GLSL. A workgroup is the team of one lane, and works on one scenario's slot at a time.
#ifndef CG_QUALITY_PRELUDE_H
#define CG_QUALITY_PRELUDE_H
#include "shaders/water/layout.h"
#include "shaders/water/quality/bindings.h"

#define CG_FN
#define CG_RARE_FN
#define CG_STRUCT(name) struct name
#include "shaders/water/quality/layout.h"

layout(local_size_x = CG_QUALITY_TEAM) in;
layout(location = CG_QUALITY_AT_ROOM) uniform int arena_room;
layout(location = CG_QUALITY_AT_ZERO) uniform
    int zero_at_run_time; // never set: it keeps the compiler from folding a value

// clang-format off
layout(std140, binding = CG_QUALITY_BIND_PLAN) uniform plan_block { cg_quality_plan plan; };
layout(std430, binding = CG_QUALITY_BIND_REAL_TABLES) restrict readonly buffer real_table_block { double real_tables[]; };
layout(std430, binding = CG_QUALITY_BIND_WHOLE_TABLES) restrict readonly buffer whole_table_block { int whole_tables[]; };
layout(std430, binding = CG_QUALITY_BIND_CELLS) restrict readonly buffer cell_block { double cells[]; };
layout(std430, binding = CG_QUALITY_BIND_FRAMES) restrict readonly buffer frame_block { int frames[]; };
layout(std430, binding = CG_QUALITY_BIND_RESULTS) restrict writeonly buffer result_block { double results[]; };
layout(std430, binding = CG_QUALITY_BIND_FEEDS) restrict buffer feed_block { cg_feed feeds[]; };
layout(std430, binding = CG_QUALITY_BIND_RUNS) restrict buffer run_block { cg_quality_run runs[]; };
// Four views of the slots, each of its own part of them.
layout(std430, binding = CG_QUALITY_BIND_SLOTS) restrict CG_GROUP_COHERENT buffer queue_block { cg_queue queues[]; };
layout(std430, binding = CG_QUALITY_BIND_SLOTS) restrict CG_GROUP_COHERENT buffer node_block { cg_quality_node nodes[]; };
layout(std430, binding = CG_QUALITY_BIND_SLOTS) restrict CG_GROUP_COHERENT buffer real_block { double reals[]; };
layout(std430, binding = CG_QUALITY_BIND_SLOTS) restrict CG_GROUP_COHERENT buffer whole_block { int wholes[]; };
layout(std430, binding = CG_QUALITY_BIND_ARENAS) restrict CG_GROUP_COHERENT buffer arena_block { cg_segment segments[]; } banks[CG_ARENA_BANKS];
// clang-format on

cg_quality_run run;
cg_feed feed;
int slot = CG_NONE, frame_at = 0;
int queues_at = 0, nodes_at = 0, reals_at = 0, wholes_at = 0;

#define cg_stage int
#define PLAN(name) plan.name
#define PLANNED_REAL(name, i) real_tables[plan.table_##name + (i)]
#define PLANNED_WHOLE(name, i) whole_tables[plan.table_##name + (i)]
#define RUN(name) run.name
#define FEED(name) feed.name
#define REAL(name, i) reals[reals_at + plan.array_##name + (i)]
#define WHOLE(name, i) wholes[wholes_at + plan.array_##name + (i)]
#define NODE(i) nodes[nodes_at + (i)]
#define QUEUE(i) queues[queues_at + (i)]
#define SEGMENT(place) \
    banks[slot & (CG_ARENA_BANKS - 1)].segments[(slot >> findLSB(CG_ARENA_BANKS)) * arena_room + (place)]
#define FED_WHOLE(name, i) frames[frame_at + plan.frame_##name + (i)]
#define FED_SINGLE(name, i) intBitsToFloat(FED_WHOLE(name, i))
#define FED_REAL(name, i) packDouble2x32(uvec2(FED_WHOLE(name, 2 * (i)), FED_WHOLE(name, 2 * (i) + 1)))
#define CELL(i) cells[i]
#define RESULT(i) results[i]
#define CG_ARENA_ROOM arena_room

#define CG_TEAM_SIZE CG_QUALITY_TEAM
#define CG_RANK int(gl_LocalInvocationIndex)
#define CG_LEADS (CG_RANK == 0)
#define CG_SHARED(i, count) for (int i = CG_RANK, i##_end = (count); i < i##_end; i += CG_TEAM_SIZE)

#define CG_BALANCE(part, mass)
#define cg_begin_balance(s)
#define cg_log_quirk(s, quirk, element) run.quirks |= 1 << (quirk)
#define cg_wants_quirk(s, quirk) ((run.quirks >> (quirk)&1) == 0)

#define cg_wide double
#define cg_if_above(a, b, x) ((a) > (b) ? (x) : 0.0)
#define cg_single(x) float(x)
#include "shaders/water/kernels/arithmetic.h"

#include "shaders/water/laws/series.h"

shared int tickets, ballot;

void cg_barrier()
{
    groupMemoryBarrier();
    barrier();
}

int cg_team_or(int s, int bits)
{
    if (CG_LEADS)
        ballot = 0;
    cg_barrier(); // before the first vote
    if (bits != 0)
        atomicOr(ballot, bits);
    cg_barrier(); // before the votes are counted
    int result = ballot;
    cg_barrier(); // before the box is emptied
    return result;
}

int cg_team_min(int s, int value)
{
    if (CG_LEADS)
        ballot = value;
    cg_barrier(); // before the first vote
    atomicMin(ballot, value);
    cg_barrier(); // before the votes are counted
    int result = ballot;
    cg_barrier(); // before the box is emptied
    return result;
}

#define cg_take_tickets(s, count) atomicAdd(tickets, count)

int cg_count_tickets(int s)
{
    cg_barrier(); // before they are counted
    int count = tickets;
    cg_barrier(); // before the count begins again
    if (CG_LEADS)
        tickets = 0;
    cg_barrier(); // before the next is taken
    return count;
}

// The leader has the whole of a sort, and each thread its own quirks. What the kernel's phases cannot have changed is
// read again, so that it takes no registers meanwhile: those limit how many teams a GPU runs at once.
void cg_close_slot()
{
    run.quirks = cg_team_or(0, run.quirks);
    if (slot == CG_NONE || !CG_LEADS)
        return;
    if (!CG_TAKES_PHASE(CG_RUN_TURNS) && !CG_TAKES_PHASE(CG_RUN_SORTS))
        run.sort = runs[slot].sort;
    if (!CG_TAKES_PHASE(CG_RUN_SETTLES)) {
        run.global_bulk_per_day = runs[slot].global_bulk_per_day;
        run.global_wall_per_day = runs[slot].global_wall_per_day;
        run.edits_from_s = runs[slot].edits_from_s;
    }
    runs[slot] = run;
}

// A scenario that is kept has a slot of its own, and any other takes its lane's.
void cg_open_frame(int s)
{
    int lane = int(gl_WorkGroupID.x);
    frame_at = (lane * plan.frame_count + feed.read % plan.frame_count) * plan.frame_size;
    int wanted = plan.is_kept != 0 ? FED_WHOLE(head, CG_FED_SCENARIO) : lane;
    if (wanted == slot)
        return;
    cg_close_slot();
    slot = wanted;
    run = runs[slot];
    queues_at = slot * plan.slot_bytes / 32;
    nodes_at = (slot * plan.slot_bytes + plan.nodes_at_bytes) / 16;
    reals_at = (slot * plan.slot_bytes + plan.reals_at_bytes) / 8;
    wholes_at = (slot * plan.slot_bytes + plan.wholes_at_bytes) / 4;
}

#endif
