// Conjugate gradients on up to CG_MAX_VECTORS right-hand sides, which share every pass over the matrix and the
// preconditioner. Vectors are [n][width]. One workspace serves any number of panels of its width.
#pragma once
#include "linalg/iterative/solve.h"
#include "shaders/linalg/pcg_many.h"

typedef struct cg_pcg_many {
    const cg_matrix *matrix;
    const cg_solve_options *options;
    int width; // on the GPU, a power of two from 2 up
    // The caller zeroes the columns and sets their target_rr and, in b_squares, each b'b.
    cg_pcg_many_control control;
    double b_squares[CG_MAX_VECTORS];
    cg_pcg_history *history; // gets each iteration's largest relative residual

    double *workspace;                        // on the CPU
    cg_buffer *buffers[CG_PCG_BIND_DIAGONAL]; // on the GPU, by binding
    cg_device_cycle cycle;
    bool backwards; // was the latest sweep
} cg_pcg_many;

// Each adds to x the solution for the residual r. With options->from_zero, x is not read.
cg_status cg_pcg_many_solve_cpu(cg_pcg_many *panel, const double *r, double *x, cg_task *task, cg_error *err);
cg_status cg_pcg_many_solve_gpu(cg_pcg_many *panel, const double *r, double *x, cg_task *task, cg_error *err);
void cg_pcg_many_release(cg_pcg_many *panel);

// Sets each column's a'b, with the same bits for any number of threads.
void cg_pcg_many_dots(const cg_pcg_many *panel, const double *a, const double *b, double *dots);
// Likewise the squares of each column's b - A x, and of its x.
void cg_pcg_many_verify(const cg_pcg_many *panel, const double *b, const double *x, double *rr, double *xx);

// For the backends: the iterations so far and whether any more are due, and a record of the latest.
int cg_pcg_many_iterations(const cg_pcg_many_control *control);
bool cg_pcg_many_runs(const cg_pcg_many *panel);
void cg_pcg_many_record(const cg_pcg_many *panel, const double *rr, double microseconds);
cg_status cg_pcg_many_poll(const cg_pcg_many *panel, int room, cg_task *task, cg_error *err); // reserves history too
