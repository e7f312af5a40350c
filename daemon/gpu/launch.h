// For kernels whose settings are a list of integers, and for jobs that time only their kernels on the device.
#pragma once
#include "base/clock.h"
#include "base/task.h"
#include "gpu/gpu.h"

static inline int cg_groups_for(int count, int group_size)
{
    return (count + group_size - 1) / group_size;
}

// Dispatches with values[i] in the uniform at location i. The kernel must use every one of them.
static inline void cg_gl_launch(cg_gl *gl, const char *name, const int *values, size_t count, int groups_x,
                                int groups_y)
{
    const cg_kernel *kernel = cg_gl_kernel(gl, name);
    for (size_t i = 0; i < count; i++)
        cg_gl_set_int(gl, kernel, (int)i, values[i]);
    cg_gl_dispatch(gl, kernel, groups_x, groups_y);
}

// Shares out the time since `start_us`. What was neither uploading nor kernels went on fetching the results.
static inline void cg_timing_add_slice(cg_timing *timing, double start_us, double upload_us, double kernels_us)
{
    const double rest_us = cg_clock_us() - start_us - upload_us;
    const double solve_us = kernels_us < rest_us ? kernels_us : rest_us;
    timing->upload_us += upload_us;
    timing->solve_us += solve_us;
    timing->download_us += rest_us - solve_us;
}
