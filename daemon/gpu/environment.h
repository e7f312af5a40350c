// What the GL drivers read from the process's environment.
#pragma once
#include "gpu/gpu.h"

// To be called before any thread starts.
//
// It moves CUDA_VISIBLE_DEVICES into the options, because NVIDIA's EGL gives CUDA's own numbers for the cards only
// while that is unset. And where the program comes with a GL loader of its own, as in the wheel, it shows that loader
// the system's drivers, and those in ../egl_vendor.d for containers that have a driver but do not register it.
void cg_gpu_prepare_environment(cg_gpu_options *options);
