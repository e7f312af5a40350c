// The bindings of the kernels that work on the multigrid levels.
#ifndef CG_FLUID_LEVELS_H
#define CG_FLUID_LEVELS_H
#include "shaders/fluid/prelude.h"

// clang-format off
layout(std430, binding = CG_PCG_BIND_R) restrict readonly buffer Residual { double residual[]; };
layout(std430, binding = CG_PCG_BIND_Z) restrict writeonly buffer Answer { dvec2 answer_pairs[]; };
layout(std430, binding = CG_FLUID_BIND_WEIGHTS) restrict buffer Weights { float weights[]; };
layout(std430, binding = CG_FLUID_BIND_VECTORS) restrict buffer Vectors { float vectors[]; };
    // clang-format on

#include "shaders/fluid/multigrid.h"

#endif
