// What the laws need in GLSL; daemon/fluid/laws.h is the same for C. A law's first argument stands for the arrays,
// which here are globals.
#ifndef CG_FLUID_PRELUDE_H
#define CG_FLUID_PRELUDE_H
#include "shaders/fluid/layout.h"

#define CG_LAW
#define cg_fields int
#define FIELDS 0
#define IN(f, array) array
#define TO_INT(value) int(value)
#define TO_FLOAT(value) float(value)
#define TO_DOUBLE(value) double(value)
#define cg_abs abs
#define cg_min min
#define cg_max max

// clang-format off
layout(std140, binding = CG_FLUID_BIND_GRID) uniform Grid { cg_fluid_grid grid; };
layout(std430, binding = CG_FLUID_BIND_FLAGS) restrict buffer Flags { int flags[]; };
// clang-format on
#define GRID(f) grid

#endif
