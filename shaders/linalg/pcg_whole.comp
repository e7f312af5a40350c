#version 450
#extension GL_ARB_shader_clock : enable
// Conjugate gradients on a small system, many iterations in one dispatch of one workgroup. An invocation keeps its rows
// of x and r in registers, and p is shared. Binds the block of pcg_whole.h, the inverse diagonal, and a matrix in one
// part that is dense or has no long row.
#include "shaders/linalg/group_sum.h"
#include "shaders/linalg/pcg_whole.h"

// clang-format off
layout(std430, binding = CG_PCG_BIND_CONTROL) restrict buffer Block { cg_whole_control control; double numbers[]; };
layout(std430, binding = CG_PCG_BIND_DIAGONAL) restrict readonly buffer D { double inverse_diagonal[]; };
layout(std430, binding = CG_MATRIX_BIND_VALUES) restrict readonly buffer Values { double values[]; };

// Only the driver knows whether it has a clock, so these directives are hidden from the build's preprocessor.
#define DIRECTIVE #
DIRECTIVE ifdef GL_ARB_shader_clock
uint read_clock() { return clock2x32ARB().x; }
DIRECTIVE else
uint read_clock() { return 0u; }
DIRECTIVE endif
    // clang-format on

    shared double p[CG_WHOLE_UNKNOWNS];

#define CG_BUNDLE double
#define CG_ELEMENT(j) p[j]
#include "shaders/linalg/sliced_row.h"

#define ROW (LANE + k * CG_PCG_GROUP_SIZE)
#define EACH_OWN_ROW                        \
    for (int k = 0; k < CG_WHOLE_ROWS; k++) \
        if (ROW < n)

shared double q[CG_WHOLE_UNKNOWNS]; // each element is used by one invocation alone
double x[CG_WHOLE_ROWS], r[CG_WHOLE_ROWS], scale[CG_WHOLE_ROWS];

// Sets q = A p, and returns this invocation's part of p'q. A dense matrix is read by columns, which lie side by side.
double multiply(int n, bool dense)
{
    double curvature = 0;
    for (int row = LANE; row < n; row += CG_PCG_GROUP_SIZE) {
        double sum = 0;
        if (dense) {
            for (int j = 0; j < n; j++)
                sum += values[j * n + row] * p[j];
        } else {
            sum = multiply_short_row(locate_short_row(row));
        }
        q[row] = sum;
        curvature += p[row] * sum;
    }
    return curvature;
}

// r'r and r'z. All invocations must call it.
dvec2 measure(int n)
{
    dvec2 sums = dvec2(0);
    EACH_OWN_ROW sums += r[k] * dvec2(r[k], scale[k] * r[k]);
    return group_sum(sums);
}

void main()
{
    cg_whole_control own = control;
    int n = own.n, history = 2 * n, kept_p = history + 2 * CG_WHOLE_HISTORY;
    EACH_OWN_ROW
    {
        r[k] = numbers[ROW];
        x[k] = own.rz != 0 ? numbers[n + ROW] : 0.0LF;
        p[ROW] = own.rz != 0 ? numbers[kept_p + ROW] : 0.0LF;
        scale[k] = own.jacobi != 0 ? inverse_diagonal[ROW] : 1.0LF;
    }
    dvec2 sums = measure(n);
    uint started = read_clock();
    for (int turn = 0; turn < own.allowed; turn++) {
        double beta = own.rz != 0 ? sums.y / own.rz : 0.0LF;
        own.rz = sums.y;
        EACH_OWN_ROW p[ROW] = scale[k] * r[k] + beta * p[ROW];
        barrier(); // p is whole; the sums below keep it so until every product is formed
        double pq = group_sum(dvec2(multiply(n, own.dense != 0), 0)).x;
        if (!is_finite(pq) || pq <= 0) {
            own.verdict = is_finite(pq) ? CG_PCG_INDEFINITE : CG_PCG_OVERFLOW;
            break;
        }
        double alpha = own.rz / pq;
        EACH_OWN_ROW
        {
            x[k] += alpha * p[ROW];
            r[k] -= alpha * q[ROW];
        }
        sums = measure(n);
        uint ended = read_clock();
        if (LANE == 0) {
            numbers[history + 2 * turn] = sums.x;
            numbers[history + 2 * turn + 1] = double(ended - started);
        }
        started = ended;
        own.taken = turn + 1;
        if (!is_finite(sums.x) || sums.x <= own.target_rr) {
            own.verdict = is_finite(sums.x) ? CG_PCG_CONVERGED : CG_PCG_OVERFLOW;
            break;
        }
    }
    EACH_OWN_ROW
    {
        numbers[ROW] = r[k];
        numbers[n + ROW] = x[k];
        numbers[kept_p + ROW] = p[ROW];
    }
    if (LANE == 0)
        control = own;
}
