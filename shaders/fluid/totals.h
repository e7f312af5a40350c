// For a kernel whose invocations each take every CELL_STEP-th cell, and whose groups each leave the CPU two totals.
// The kernel defines COMBINE(a, b) first.
#ifndef CG_FLUID_TOTALS_H
#define CG_FLUID_TOTALS_H

// clang-format off
layout(std430, binding = CG_FLUID_BIND_TOTALS) restrict writeonly buffer Totals { dvec2 totals[]; };
    // clang-format on

#define CELL_STEP int(gl_NumWorkGroups.x * CG_FLUID_GROUP_SIZE)

const uint FAN = 16; // the square root of the group size
shared dvec2 lane_values[CG_FLUID_GROUP_SIZE];

// All invocations must call it.
void store_totals(dvec2 value)
{
    uint lane = gl_LocalInvocationID.x;
    lane_values[lane] = value;
    barrier(); // every value is written
    if (lane < FAN) {
        for (uint k = 1; k < FAN; k++)
            value = COMBINE(value, lane_values[lane + k * FAN]);
        lane_values[lane] = value;
    }
    barrier(); // every fan is combined
    if (lane == 0) {
        for (uint k = 1; k < FAN; k++)
            value = COMBINE(value, lane_values[k]);
        totals[gl_WorkGroupID.x] = value;
    }
}

#endif
