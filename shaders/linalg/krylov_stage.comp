#version 450
// One stage of krylov.h, which does nothing once the solve has ended. An invocation takes every ROW_STEP-th row. Binds
// the vectors, the inverse diagonal and the control block.
#include "shaders/linalg/krylov_control.h"

// clang-format off
layout(std430, binding = CG_KRYLOV_X) restrict buffer X { double x[]; };
layout(std430, binding = CG_KRYLOV_R) restrict buffer R { double r[]; };
layout(std430, binding = CG_KRYLOV_Z) restrict buffer Z { double z[]; };
layout(std430, binding = CG_KRYLOV_P) restrict buffer P { double p[]; };
layout(std430, binding = CG_KRYLOV_Q) restrict readonly buffer Q { double q[]; };
layout(std430, binding = CG_KRYLOV_V) restrict buffer V { double v[]; };
layout(std430, binding = CG_KRYLOV_U) restrict buffer U { double u[]; };
layout(std430, binding = CG_KRYLOV_W) restrict buffer W { double w[]; };
layout(std430, binding = CG_KRYLOV_OLD_W) restrict buffer OldW { double old_w[]; };
layout(std430, binding = CG_KRYLOV_BIND_DIAGONAL) restrict readonly buffer D { double inverse_diagonal[]; };
    // clang-format on

#define CG_EACH_ROW for (int row = FIRST_ROW; row < rows; row += ROW_STEP)

void main()
{
    cg_krylov_state k = state;
    int rows = k.verdict == CG_PCG_RUNNING ? k.n : 0;
    double first = 0, second = 0;
#include "shaders/linalg/krylov_rows.h"
    if (CG_KRYLOV_SUMS(stage)) {
        dvec2 sums = group_sum(dvec2(first, second));
        if (LANE == 0)
            group_sums[GROUP] = sums;
    }
}
