// What the kernels of a panel share. The columns' elements are interleaved and their number divides the group size, so
// an invocation stays in one pair of columns as it strides along. Binds the control block.
#ifndef CG_LINALG_PANEL_SUMS_H
#define CG_LINALG_PANEL_SUMS_H
#include "shaders/linalg/pcg_many.h"

layout(local_size_x = CG_PCG_GROUP_SIZE) in;

layout(std430, binding = CG_PCG_BIND_CONTROL) restrict buffer Control
{
    cg_pcg_many_control control;
    double history_rr[CG_PCG_MANY_HISTORY * CG_MAX_VECTORS];
    dvec2 group_sums[]; // [width][groups]
};

#define LANE int(gl_LocalInvocationID.x)
#define GROUP int(gl_WorkGroupID.x)
#define FIRST_PAIR int(gl_GlobalInvocationID.x)
#define PAIR_STEP (int(gl_NumWorkGroups.x) * CG_PCG_GROUP_SIZE)
#define PAIR_BITS (findLSB(control.width) - 1)

// Sweeps go up and down the rows by turns, so that each starts on what the last has left in the cache.
layout(location = CG_PCG_MANY_UNIFORM_BACKWARDS) uniform int backwards;

int swept_pair(int step, int pair_bits)
{
    int row = step >> pair_bits;
    return backwards != 0 ? ((control.n - 1 - row) << pair_bits) + step - (row << pair_bits) : step;
}

const int FAN = 16; // no fewer than the pairs of a panel
shared dvec4 lane_sums[CG_PCG_GROUP_SIZE];

// Adds up the invocations that lie `apart`, for each of the first of them. All must call it.
dvec4 fold(dvec4 sums, int apart)
{
    lane_sums[LANE] = sums;
    barrier(); // every invocation's sums are written
    if (LANE < FAN) {
        for (int other = LANE + FAN; other < CG_PCG_GROUP_SIZE; other += FAN)
            sums += lane_sums[other];
        lane_sums[LANE] = sums;
    }
    barrier(); // every fan is summed
    for (int other = LANE + apart; other < FAN; other += apart)
        sums += lane_sums[other];
    return sums;
}

// Takes the first sum of both of the invocation's columns, then the second of both. All must call it.
void store_group_sums(dvec4 sums)
{
    int pairs = control.width / 2;
    sums = fold(sums, pairs);
    if (LANE < pairs) {
        group_sums[2 * LANE * control.groups + GROUP] = sums.xz;
        group_sums[(2 * LANE + 1) * control.groups + GROUP] = sums.yw;
    }
}

#endif
