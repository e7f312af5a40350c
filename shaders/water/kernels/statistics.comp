#version 450
// An invocation adds the finished scenarios [first, end) of one strand (y) to the statistics of one item (x). Binds
// the ring of results, the picks' centres, the strands' sums and the histograms.
#include "shaders/water/sampling/running_statistics.h"

layout(local_size_x = CG_STATISTICS_GROUP_SIZE) in;
layout(std430, binding = CG_STATISTICS_BIND_RESULTS) restrict readonly buffer result_block { double results[]; };
layout(std430, binding = CG_STATISTICS_BIND_CENTRES) restrict readonly buffer centre_block { double centres[]; };
layout(std430, binding = CG_STATISTICS_BIND_SUMS) restrict buffer sum_block { double sums[]; };
layout(std430, binding = CG_STATISTICS_BIND_BINS) restrict buffer bin_block { int bins[]; };
layout(location = CG_STATISTICS_AT_FIRST) uniform int first;
layout(location = CG_STATISTICS_AT_END) uniform int end;
layout(location = CG_STATISTICS_AT_RING) uniform int ring_size;
layout(location = CG_STATISTICS_AT_STRIDE) uniform int stride;
layout(location = CG_STATISTICS_AT_PICKS) uniform int PICKS;
layout(location = CG_STATISTICS_AT_TIMES) uniform int TIMES;
layout(location = CG_STATISTICS_AT_LIMIT) uniform double LIMIT;

double slots[CG_STATISTICS_SLOTS];

#define CG_FN
#define cg_strand int
#define cg_int(x) int(x)
#define cg_high_bits(x) int(unpackDouble2x32(x).y)
#define cg_is_nan(x) ((cg_high_bits(x) & 0x7FF00000) == 0x7FF00000)
#define SLOT(which) slots[which]
#define RESULT(i) results[i]
#define CENTRE(pick) centres[pick]
#define COUNT_IN(bin) atomicAdd(bins[bin], 1)
#include "shaders/water/sampling/statistics_steps.h"

void main()
{
    int item = int(gl_GlobalInvocationID.x);
    int strand = int(gl_WorkGroupID.y);
    int strands = int(gl_NumWorkGroups.y);
    if (item > PICKS)
        return;
    int at = (strand * (PICKS + 1) + item) * CG_STATISTICS_SLOTS;
    for (int i = 0; i < CG_STATISTICS_SLOTS; i++)
        slots[i] = sums[at + i];
    for (int i = first + (strand + strands - first % strands) % strands; i < end; i += strands)
        cg_statistics_row(0, item, i % ring_size * stride);
    for (int i = 0; i < CG_STATISTICS_SLOTS; i++)
        sums[at + i] = slots[i];
}
