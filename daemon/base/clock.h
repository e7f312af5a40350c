// The clock behind every time that is measured on the CPU.
#pragma once
#include <time.h>

// Microseconds since an arbitrary start; never goes back.
static inline double cg_clock_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}
