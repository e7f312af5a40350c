// MINRES and BiCGSTAB, cut into stages at each product, preconditioning and dot product. A stage is a pass along the
// vectors (krylov_rows.h) that may leave two sums, from which cg_krylov_advance then finds the scalars for the next.
// Compiled as C and as GLSL, so both backends do the same arithmetic. Each solves A x = r from x = 0, and keeps r as
// the residual.
//
// MINRES is Paige and Saunders's, for a symmetric A and a positive definite M. Lanczos's vectors v, with z = M v, have
//
//     gamma = sqrt(v'z),   p = z / gamma,   delta = p'Ap,
//     the next v = A p - (delta / gamma) v - (gamma / the previous gamma) the previous v
//
// and a Givens rotation (c, s) each iteration keeps their tridiagonal matrix in triangular form.
//
// BiCGSTAB is van der Vorst's, preconditioned from the right, with a fixed shadow vector u:
//
//     p = r + beta (p - omega v),   v = A M p,   alpha = u'r / u'v,   x += alpha M p,   r -= alpha v,
//     q = A M r,   omega = q'r / q'q,   x += omega M r,   r -= omega q
#ifndef CG_LINALG_KRYLOV_H
#define CG_LINALG_KRYLOV_H
#include "shaders/linalg/pcg_layout.h"

#define CG_MINRES_START 0
#define CG_MINRES_FIRST_NORM 1
#define CG_MINRES_FIRST_DIRECTION 2
#define CG_MINRES_CURVATURE 3
#define CG_MINRES_LANCZOS 4
#define CG_MINRES_ROTATE 5
#define CG_MINRES_UPDATE 6
#define CG_BICGSTAB_START 7
#define CG_BICGSTAB_DIRECTION 8
#define CG_BICGSTAB_ALPHA 9
#define CG_BICGSTAB_HALF 10
#define CG_BICGSTAB_OMEGA 11
#define CG_BICGSTAB_UPDATE 12

// The vectors, each numbered as its binding. u is MINRES's previous v; w and the one before it are the directions along
// which its x moves.
#define CG_KRYLOV_X 0
#define CG_KRYLOV_R 1
#define CG_KRYLOV_Z 2
#define CG_KRYLOV_P 3
#define CG_KRYLOV_Q 4
#define CG_KRYLOV_V 5
#define CG_KRYLOV_U 6
#define CG_KRYLOV_W 7
#define CG_KRYLOV_OLD_W 8
#define CG_KRYLOV_VECTORS 9
#define CG_KRYLOV_BIND_DIAGONAL 9
#define CG_KRYLOV_BIND_CONTROL 10

#define CG_KRYLOV_UNIFORM_STAGE 0
#define CG_KRYLOV_HISTORY 128 // residuals that the device keeps between two looks from the CPU

#ifdef __STDC_HOSTED__
#include <math.h>
typedef struct cg_krylov_state cg_krylov_state;
#define CG_KRYLOV_FN static inline
#define CG_KRYLOV_REAL(whole) ((double)(whole))
#else
#define CG_KRYLOV_FN
#define CG_KRYLOV_REAL(whole) double(whole)
#endif

struct cg_krylov_state {
    double target_rr, first_rr, rr;
    double rho, alpha, beta, omega;                // of BiCGSTAB
    double gamma, old_gamma, delta, eta;           // of MINRES
    double c, old_c, s, old_s;                     // its last two rotations
    double pivot, above, far_above, step, r_shift; // the new column of its triangle, and how x and r move
    int n, groups;
    int iteration, verdict;
    int jacobi;      // the stages apply the inverse diagonal
    int makes_own_z; // because there is no preconditioner with kernels of its own
    int unused[2];   // keeps what follows aligned to 16 bytes
};

// Whether the stage leaves sums.
#define CG_KRYLOV_SUMS(stage)                                                                                    \
    ((stage) != CG_MINRES_FIRST_DIRECTION && (stage) != CG_MINRES_LANCZOS && (stage) != CG_BICGSTAB_DIRECTION && \
     (stage) != CG_BICGSTAB_HALF)

// Zero in place of a breakdown, which makes BiCGSTAB start afresh from its residual.
CG_KRYLOV_FN double cg_krylov_quotient(double a, double b)
{
    return b == 0 ? b : a / b;
}

CG_KRYLOV_FN cg_krylov_state cg_krylov_judge(cg_krylov_state k, double rr)
{
    k.rr = rr;
    if (isnan(rr) || isinf(rr))
        k.verdict = CG_PCG_OVERFLOW;
    else if (rr <= k.target_rr)
        k.verdict = CG_PCG_CONVERGED;
    else if (rr > 1e28 * k.first_rr) // rounding at this size already passes the first residual
        k.verdict = CG_PCG_BROKEN;
    return k;
}

CG_KRYLOV_FN cg_krylov_state cg_minres_rotate(cg_krylov_state k, double vz)
{
    double gamma = vz > 0 ? sqrt(vz) : 0 * vz, turned = k.c * k.delta - k.old_c * k.s * k.gamma;
    k.pivot = sqrt(turned * turned + gamma * gamma);
    k.above = k.s * k.delta + k.old_c * k.c * k.gamma;
    k.far_above = k.old_s * k.gamma;
    k.old_c = k.c;
    k.old_s = k.s;
    k.c = turned / k.pivot;
    k.s = gamma / k.pivot;
    k.step = k.c * k.eta;
    k.r_shift = k.step / k.pivot;
    k.eta *= -k.s;
    k.old_gamma = k.gamma;
    k.gamma = gamma;
    if (k.pivot == 0)
        k.verdict = CG_PCG_BROKEN;
    return k;
}

CG_KRYLOV_FN cg_krylov_state cg_krylov_advance(cg_krylov_state k, int stage, double first, double second)
{
    if (stage == CG_MINRES_START || stage == CG_BICGSTAB_START) {
        k.first_rr = first;
        k.rho = second;
    } else if (stage == CG_MINRES_FIRST_NORM) {
        k.gamma = k.old_gamma = k.eta = sqrt(first);
        k.c = k.old_c = 1;
    } else if (stage == CG_MINRES_CURVATURE) {
        k.delta = first;
    } else if (stage == CG_MINRES_ROTATE) {
        k = cg_minres_rotate(k, first);
    } else if (stage == CG_BICGSTAB_ALPHA) {
        k.alpha = cg_krylov_quotient(k.rho, first);
    } else if (stage == CG_BICGSTAB_OMEGA) {
        k.omega = cg_krylov_quotient(first, second);
    } else if (stage == CG_BICGSTAB_UPDATE) {
        k.beta = cg_krylov_quotient(second, k.rho) * cg_krylov_quotient(k.alpha, k.omega);
        k.rho = second;
    }
    bool ends = stage == CG_MINRES_UPDATE || stage == CG_BICGSTAB_UPDATE;
    k.iteration += ends ? 1 : 0;
    return ends || stage == CG_MINRES_START || stage == CG_BICGSTAB_START ? cg_krylov_judge(k, first) : k;
}

// Scattered between -1/2 and 1/2. The usual shadow, the first residual, breaks down when b is zero but at a boundary.
CG_KRYLOV_FN double cg_krylov_scatter(int row)
{
    int hash = row % 32749;
    hash = (hash * (hash + 12345) + 7 * (row / 32749) + 9973) % 32749;
    hash = hash * (hash + 4099) % 32749;
    return (CG_KRYLOV_REAL(hash) - 16374.5) / 32749;
}

#endif
