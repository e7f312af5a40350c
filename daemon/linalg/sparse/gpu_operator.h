// An operator as the GPU solvers see it.
#pragma once
#include "gpu/gpu.h"
#include "shaders/linalg/pcg_layout.h"

// A kernel built on shaders/linalg/product.h.
typedef struct cg_gpu_operator {
    int n;
    const char *kernel;
    int groups; // at most cg_gpu_operator_groups allows
    // Binds its buffers, from CG_PCG_BIND_OPERATOR up, and sets its uniforms.
    void (*bind)(cg_gl *gl, const void *context);
    const void *context;
    // NULL if one dispatch of the kernel does it; otherwise this makes the dispatches, each of `groups` workgroups.
    void (*multiply)(cg_gl *gl, const cg_kernel *kernel, const void *context);
    // y = A x, for the methods other than conjugate gradients. May change any binding.
    void (*apply)(cg_gl *gl, const void *context, const cg_buffer *x, cg_buffer *y);
} cg_gpu_operator;

// The workgroups to launch for `useful` groups' worth of work.
int cg_gpu_operator_groups(const cg_device *device, size_t useful);
