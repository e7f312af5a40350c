// What row_operations_kernel.h, its driver and its twin on the CPU agree on. Compiled as C and as GLSL.
#ifndef CG_LINALG_ROWS_H
#define CG_LINALG_ROWS_H

// Operations, for a matrix A and a diagonal of weights W.
#define CG_ROWS_PRODUCT 0  // y = A x
#define CG_ROWS_RESIDUAL 1 // y = b - A x
#define CG_ROWS_ADD 2      // y += A x
#define CG_ROWS_SMOOTH 3   // y = x + W (b - A x)
#define CG_ROWS_RESTRICT 4 // b = A x and y = W b
#define CG_ROWS_SCALE 5    // y = W b

// Layouts.
#define CG_ROWS_COMPRESSED 0
#define CG_ROWS_SLICED 1
#define CG_ROWS_DENSE 2
#define CG_ROWS_SHORT 3 // sliced, and known to have no long row

#define CG_ROWS_BIND_X 1
#define CG_ROWS_BIND_B 2
#define CG_ROWS_BIND_Y 3
#define CG_ROWS_BIND_WEIGHTS 4

// The product kernels share the first two.
#define CG_ROWS_UNIFORM_FIRST 0 // row of this part of the matrix
#define CG_ROWS_UNIFORM_COUNT 1
#define CG_ROWS_UNIFORM_FORM 2   // four bits each: operation, layout, log2 of the bundles in a row, log2 of the team
#define CG_ROWS_UNIFORM_LENGTH 3 // of a dense row

#define CG_MAX_VECTORS 32 // vectors that share a pass over a matrix

#endif
