// A workgroup of CG_PCG_GROUP_SIZE invocations, and its sums.
#ifndef CG_LINALG_GROUP_SUM_H
#define CG_LINALG_GROUP_SUM_H
#include "shaders/linalg/pcg_layout.h"

layout(local_size_x = CG_PCG_GROUP_SIZE) in;

#define LANE int(gl_LocalInvocationID.x)
#define GROUP int(gl_WorkGroupID.x)
#define GROUPS int(gl_NumWorkGroups.x)
#define FIRST_ROW int(gl_GlobalInvocationID.x)
#define ROW_STEP (GROUPS * CG_PCG_GROUP_SIZE)

const int FAN = 16; // the square root of the group size
shared dvec2 lane_values[CG_PCG_GROUP_SIZE];
shared dvec2 fan_sums[FAN];
shared dvec2 group_total;

// The sum over the workgroup, in a fixed order, for every invocation. All must call it.
dvec2 group_sum(dvec2 value)
{
    lane_values[LANE] = value;
    barrier(); // every value is written
    if (LANE < FAN) {
        dvec2 sum = dvec2(0);
        for (int k = 0; k < FAN; k++)
            sum += lane_values[LANE + k * FAN];
        fan_sums[LANE] = sum;
    }
    barrier(); // every fan is summed
    if (LANE == 0) {
        dvec2 sum = dvec2(0);
        for (int k = 0; k < FAN; k++)
            sum += fan_sums[k];
        group_total = sum;
    }
    barrier(); // the total is written, and cannot be replaced before the next call's barriers
    return group_total;
}

bool is_finite(double value)
{
    return !isnan(value) && !isinf(value);
}

#endif
