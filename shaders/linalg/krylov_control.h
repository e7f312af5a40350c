// The control block that the kernels of krylov.h share.
#ifndef CG_LINALG_KRYLOV_CONTROL_H
#define CG_LINALG_KRYLOV_CONTROL_H
#include "shaders/linalg/group_sum.h"
#include "shaders/linalg/krylov.h"

layout(std430, binding = CG_KRYLOV_BIND_CONTROL) restrict buffer Control
{
    cg_krylov_state state;
    double history_rr[CG_KRYLOV_HISTORY]; // by iteration, as a ring
    dvec2 group_sums[CG_PCG_MAX_GROUPS];
};

layout(location = CG_KRYLOV_UNIFORM_STAGE) uniform int stage;

#endif
