#version 450
// One stage of panel.h. The columns' elements are interleaved and their number divides the group size, so an
// invocation stays in one column as it strides along. Binds the control block, the vectors and the inverse diagonal.
#include "shaders/linalg/panel.h"

layout(local_size_x = CG_PCG_GROUP_SIZE) in;

layout(std430, binding = CG_PCG_BIND_CONTROL) restrict buffer Control
{
    cg_panel_control control;
    dvec2 group_sums[];
};
// Without a preconditioner that has kernels of its own, z is bound to r.
// clang-format off
layout(std430, binding = CG_PCG_BIND_X) restrict buffer X { double x[]; };
layout(std430, binding = CG_PCG_BIND_R) buffer R { double r[]; };
layout(std430, binding = CG_PCG_BIND_Z) readonly buffer Z { double z[]; };
layout(std430, binding = CG_PCG_BIND_P) restrict buffer P { double p[]; };
layout(std430, binding = CG_PCG_BIND_Q) restrict readonly buffer Q { double q[]; };
layout(std430, binding = CG_PCG_BIND_DIAGONAL) restrict readonly buffer D { double inverse_diagonal[]; };
// clang-format on

layout(location = CG_PANEL_UNIFORM_STAGE) uniform int stage;

shared dvec2 lane_sums[CG_PCG_GROUP_SIZE];

dvec2 sweep(int column)
{
    double alpha = control.columns[column].alpha, beta = control.columns[column].beta;
    int width_bits = findLSB(control.width), end = control.n << width_bits;
    bool jacobi = control.jacobi != 0;
    dvec2 sums = dvec2(0);
    for (int at = int(gl_GlobalInvocationID.x); at < end; at += int(gl_NumWorkGroups.x) * CG_PCG_GROUP_SIZE) {
        double scale = jacobi ? inverse_diagonal[at >> width_bits] : 1.0LF;
        if (stage == CG_PANEL_DIRECTION) {
            p[at] = scale * z[at] + beta * p[at];
        } else if (stage == CG_PANEL_CURVATURE) {
            sums.x += p[at] * q[at];
        } else if (stage == CG_PANEL_UPDATE) {
            double solution = x[at] + alpha * p[at], residual = r[at] - alpha * q[at];
            x[at] = solution;
            r[at] = residual;
            sums += residual * dvec2(residual, scale * residual);
        } else {
            sums += r[at] * dvec2(r[at], scale * z[at]);
        }
    }
    return sums;
}

dvec2 gather(int lane)
{
    const int G = CG_PCG_GROUP_SIZE;
    int at = lane, end = control.groups * control.width;
    dvec2 sums = dvec2(0);
    for (; at + 3 * G < end; at += 4 * G)
        sums += (group_sums[at] + group_sums[at + G]) + (group_sums[at + 2 * G] + group_sums[at + 3 * G]);
    for (; at < end; at += G)
        sums += group_sums[at];
    return sums;
}

void main()
{
    int lane = int(gl_LocalInvocationID.x), width = control.width;
    dvec2 sums = stage < CG_PANEL_STEP ? sweep(lane & (width - 1)) : gather(lane);
    lane_sums[lane] = sums;
    barrier(); // every invocation's sums are written
    if (lane >= width || stage == CG_PANEL_DIRECTION)
        return;
    for (int other = lane + width; other < CG_PCG_GROUP_SIZE; other += width)
        sums += lane_sums[other];
    if (stage == CG_PANEL_STEP)
        control.columns[lane] = cg_panel_step(control.columns[lane], sums.x);
    else if (stage == CG_PANEL_TURN)
        control.columns[lane] = cg_panel_turn(control.columns[lane], sums.x, sums.y);
    else
        group_sums[int(gl_WorkGroupID.x) * width + lane] = sums;
}
