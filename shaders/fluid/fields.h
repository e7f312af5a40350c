// The bindings of the kernels that work on cells and markers. daemon/fluid/laws.h describes the arrays.
#ifndef CG_FLUID_FIELDS_H
#define CG_FLUID_FIELDS_H
#include "shaders/fluid/prelude.h"

layout(local_size_x = CG_FLUID_GROUP_SIZE) in;

// clang-format off
layout(std430, binding = CG_FLUID_BIND_GROUND) restrict readonly buffer Ground { int ground[]; };
layout(std430, binding = CG_FLUID_BIND_COUNTS) restrict buffer Counts { int counts[]; };
layout(std430, binding = CG_FLUID_BIND_MARKERS) restrict buffer Markers { float markers[]; };
layout(std430, binding = CG_FLUID_BIND_VELOCITY) restrict buffer Velocity { double velocity[]; };
layout(std430, binding = CG_FLUID_BIND_EARLIER) readonly buffer Earlier { double earlier[]; };
layout(std430, binding = CG_FLUID_BIND_NEXT) writeonly buffer Next { double next[]; };
layout(std430, binding = CG_FLUID_BIND_PRESSURE) restrict buffer Pressure { double pressure[]; };
layout(std430, binding = CG_PCG_BIND_X) restrict readonly buffer Impulse { double impulse[]; };
layout(std430, binding = CG_PCG_BIND_R) restrict writeonly buffer Inflow { double inflow[]; };
// clang-format on

// The groups form rows, since one axis may not hold them all.
#define INVOCATION int(gl_GlobalInvocationID.y * gl_NumWorkGroups.x * CG_FLUID_GROUP_SIZE + gl_GlobalInvocationID.x)

#endif
