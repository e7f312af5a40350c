// What the conjugate gradient kernels and their driver agree on. Compiled as C and as GLSL.
#ifndef CG_LINALG_LAYOUT_H
#define CG_LINALG_LAYOUT_H

#define CG_PCG_GROUP_SIZE 256
#define CG_PCG_MAX_GROUPS 1024 // enough to fill a large card; each has to add up the partial sums of all
#define CG_PCG_HISTORY 512     // residuals that the device keeps between two looks from the CPU

#define CG_PCG_BIND_CONTROL 0
#define CG_PCG_BIND_X 1
#define CG_PCG_BIND_R 2
#define CG_PCG_BIND_Z 3
#define CG_PCG_BIND_P 4
#define CG_PCG_BIND_Q 5
#define CG_PCG_BIND_DIAGONAL 6
#define CG_PCG_BIND_OPERATOR 7 // and up: the operator's own

#define CG_PCG_UNIFORM_STARTING 0

#define CG_MATRIX_BIND_VALUES CG_PCG_BIND_OPERATOR
#define CG_MATRIX_BIND_COLUMNS (CG_PCG_BIND_OPERATOR + 1)
#define CG_MATRIX_BIND_SLICES (CG_PCG_BIND_OPERATOR + 2)
#define CG_SLICE_ROWS 32
#define CG_DENSE_ROWS 4 // that a workgroup multiplies together, sharing each read of the vector

// Verdicts.
#define CG_PCG_RUNNING 0
#define CG_PCG_CONVERGED 1
#define CG_PCG_INDEFINITE 2 // a direction p had p'Ap <= 0
#define CG_PCG_OVERFLOW 3
#define CG_PCG_BROKEN 4 // MINRES or BiCGSTAB can go no further

#ifdef __STDC_HOSTED__
typedef struct cg_pcg_state cg_pcg_state;
typedef struct cg_pcg_control cg_pcg_control;
#endif

struct cg_pcg_state {
    double rz;     // r'z when the present direction was chosen
    int iteration; // completed so far
    int verdict;
};

// Each of an iteration's two kernels reads one state and writes the other, so no workgroup races with another.
struct cg_pcg_control {
    cg_pcg_state before_product, before_update;
    double target_rr; // converged once r'r is at most this
    int n;
    int product_groups, vector_groups;
    int jacobi;    // the vector kernels apply the inverse diagonal
    int two;       // a loop count that the compiler cannot see
    int cut_short; // the device ended a loop early
};

// The control block is followed by the history, then by two sums from each workgroup of a vector kernel and one from
// each of a product.
#define CG_PCG_CONTROL_TAIL_DOUBLES (CG_PCG_HISTORY + 3 * CG_PCG_MAX_GROUPS)

#endif
