// The engine's prelude for GLSL. A workgroup holds `width` lanes, each with a team of CG_GROUP_SIZE / width threads.
// In memory `stride` lanes are interleaved; a dispatch may use a smaller width, to give the last scenarios of a batch
// larger teams. `s` is where the lane's state begins.
#ifndef CG_WATER_PRELUDE_H
#define CG_WATER_PRELUDE_H
#include "shaders/water/kernels/bindings.h"
#include "shaders/water/layout.h"

#define CG_FN
#define CG_STRUCT(name) struct name
#include "shaders/water/own.h"

#ifndef CG_GROUP_SIZE
#define CG_GROUP_SIZE (CG_ON_SOFTWARE != 0 ? CG_SOFTWARE_GROUP : CG_HARDWARE_GROUP)
#endif
layout(local_size_x = CG_GROUP_SIZE) in;
layout(location = CG_AT_WIDTH) uniform int dispatch_width;
layout(location = CG_AT_ZERO) uniform int zero_at_run_time; // never set: it keeps the compiler from folding a value
layout(location = CG_AT_LIMIT) uniform int scenario_limit;
layout(location = CG_AT_PAIRS) uniform int pairs_at; // in `under_way`, a list of the pairs of lanes to run; 0 runs all

// clang-format off
#define CG_DECLARE_NET_REAL(name) double net_##name;
#define CG_DECLARE_NET_INT(name) int net_##name;
#define CG_DECLARE_JOB_INT(name) int job_##name;
#define CG_DECLARE_TABLE(name, count) int table_at_##name;
#define CG_DECLARE_INPUT(name, count) int input_at_##name;
#define CG_DECLARE_STATE(name, count) int state_at_##name;
layout(std140, binding = CG_BIND_LAYOUT) uniform layout_block {
    CG_NET_REALS(CG_DECLARE_NET_REAL) CG_NET_INTS(CG_DECLARE_NET_INT) CG_JOB_INTS(CG_DECLARE_JOB_INT)
    CG_REAL_TABLES(CG_DECLARE_TABLE) CG_INT_TABLES(CG_DECLARE_TABLE)
    CG_REAL_INPUTS(CG_DECLARE_INPUT) CG_INT_INPUTS(CG_DECLARE_INPUT)
    CG_STATE(CG_DECLARE_STATE)
    int stride;
    int state_size;
};

layout(std430, binding = CG_BIND_REAL_TABLES) restrict readonly buffer real_table_block { double real_tables[]; };
layout(std430, binding = CG_BIND_INT_TABLES) restrict readonly buffer int_table_block { int int_tables[]; };
layout(std430, binding = CG_BIND_REAL_INPUTS) restrict readonly buffer real_input_block { double real_inputs[]; };
layout(std430, binding = CG_BIND_INT_INPUTS) restrict readonly buffer int_input_block { int int_inputs[]; };
layout(std430, binding = CG_BIND_CELLS) restrict readonly buffer cell_block { double cells[]; };
layout(std430, binding = CG_BIND_RESULTS) restrict writeonly buffer result_block { double results[]; };
// Within a dispatch a lane belongs to one workgroup.
layout(std430, binding = CG_BIND_STATE) restrict CG_GROUP_COHERENT buffer state_block { double states[]; };
layout(std430, binding = CG_BIND_PARENTS) restrict CG_GROUP_COHERENT buffer parent_block { int parents[]; };
layout(std430, binding = CG_BIND_KEPT) restrict buffer kept_block { double kept_rows[]; };
layout(std430, binding = CG_BIND_LANES) restrict CG_GROUP_COHERENT buffer lane_block { cg_own lanes[]; };
layout(std430, binding = CG_BIND_PROGRESS) restrict buffer progress_block { uvec4 stamps; int next_scenario, was_cut_short, under_way[]; };

#define CG_READ_REAL_TABLE(name, count) double table_##name(int i) { return real_tables[table_at_##name + i]; }
#define CG_READ_INT_TABLE(name, count) int table_##name(int i) { return int_tables[table_at_##name + i]; }
#define CG_READ_REAL_INPUT(name, count) double input_##name(int i) { return real_inputs[input_at_##name + i]; }
#define CG_READ_INT_INPUT(name, count) int input_##name(int i) { return int_inputs[input_at_##name + i]; }
CG_REAL_TABLES(CG_READ_REAL_TABLE) CG_INT_TABLES(CG_READ_INT_TABLE)
CG_REAL_INPUTS(CG_READ_REAL_INPUT) CG_INT_INPUTS(CG_READ_INT_INPUT)

#define CG_THREAD int(gl_LocalInvocationIndex)
#define CG_ACROSS width // teams in a workgroup
#define CG_RANK (CG_THREAD >> findLSB(CG_ACROSS))
#define CG_TEAM (CG_THREAD & (CG_ACROSS - 1))
#define CG_TEAM_SIZE (CG_GROUP_SIZE >> findLSB(CG_ACROSS))
#define CG_STATE_OF(lane) (((lane) & -stride) * state_size + ((lane) & (stride - 1)))
#define CG_PLACE (int(gl_WorkGroupID.x) * width + CG_TEAM)
#define CG_LEADS (CG_THREAD < width)

cg_own own;
int width = dispatch_width; // but see regroup.h
int lane_number = 0;
// clang-format on

int cg_lane_at(int place)
{
    return pairs_at == 0 ? place : under_way[pairs_at + place / 2] + (place & 1);
}

#define NET(name) net_##name
#define JOB(name) job_##name
#define TABLE(name, i) table_##name(i)
#define INPUT(name, i) input_##name(i)
#define STATE(name, i) states[s + state_at_##name + (i)*stride]
#define OWN(name) own.name
#define PLACE_OF(name) (state_at_##name >> findLSB(stride))
#define KEPT(i) kept_rows[i]
#define CELL(i) cells[i]
#define RESULT(i) results[i]
#define PARENT(i) parents[lane_number * (net_junction_slots + 1) + (i)]

// A thread has one lane, so vectors are scalars, and a lane that is not chosen skips the loop.
#define cg_lane int
#define cg_real double
#define cg_wide double
#define cg_mask bool
#define cg_lanes bool
#define LOAD(name, i) STATE(name, i)
#define STORE(name, i, value) STATE(name, i) = (value)
#define PUT(name, i, value, chosen) STATE(name, i) = (value)
#define WIDE(name, i) STATE(name, i)
#define WIDE_STORE(name, i, value) STATE(name, i) = (value)
#define WIDE_PUT(name, i, value, chosen) STATE(name, i) = (value)
#define WIDE_TABLE(name, i) TABLE(name, i)
#define WIDE_AT(name, table, i) STATE(name, TABLE(table, i))

#define CG_IS_CHOSEN(chosen) (chosen)
#define CG_EACH_OF(i, first, end, chosen) \
    for (int i = (first) + CG_RANK, i##_end = CG_IS_CHOSEN(chosen) ? (end) : 0; i < i##_end; i += CG_TEAM_SIZE)
#define CG_EACH(i, count, mine) CG_EACH_OF (i, 0, count, mine)
#define CG_EACH_WIDE_OF(i, first, end, chosen) CG_EACH_OF (i, first, end, chosen)
// A thread waits out the memory's latency once for several terms of a sum. Those past the end repeat the last.
#ifndef CG_AT_ONCE
#define CG_AT_ONCE 4
#endif
#define CG_GATHER_BY(at_once, i, first, end)                                                \
    for (int i##_at = (first), i##_last = (end)-1; i##_at <= i##_last; i##_at += (at_once)) \
        for (int i##_n = 0, i = i##_at; i##_n < (at_once); i##_n++, i = min(i + 1, i##_last))
#define CG_GATHER(i, first, end) CG_GATHER_BY (CG_AT_ONCE, i, first, end)
#define CG_ONCE(i, x) (i##_n > 0 && i##_at + i##_n > i##_last ? cg_uniform(0.0) : cg_uniform(x))
#define CG_EACH_LANE
#define CG_GROUP_LANES width
#define CG_LANES_HERE 1
#define CG_LANE_HERE 0
#define CG_LANES_WHERE(test) (test)
#define cg_has_any(chosen) (chosen) // among the lanes of this thread
#define CG_PER_LANE(value) (value)
#define cg_my_value(s, x) (x)
#define cg_my_sum(s, x) (x)
#define cg_my_max(s, x) (x)

#include "shaders/water/kernels/arithmetic.h"

// Returns the parent that the root has now, which is another if some other thread was quicker.
int cg_adopt(int s, int root, int parent)
{
    int found = atomicCompSwap(PARENT(root), root, parent);
    return found == root ? parent : found;
}

// A claim past the limit is void; the host takes it back before it raises the limit.
int cg_next_scenario(int s)
{
    if (atomicAdd(next_scenario, 0) >= scenario_limit)
        return CG_NONE;
    int scenario = atomicAdd(next_scenario, 1);
    return scenario < scenario_limit ? scenario : CG_NONE;
}

#include "shaders/water/kernels/team.h"

#include "shaders/water/kernels/regroup.h"

#endif
