// What the two kernels between packed samples and coefficients share.
#pragma once
#include "shaders/wavelet/layout.h"

// clang-format off
layout(local_size_x = CG_WAVELET_LINEAR_GROUP) in;
layout(std430, binding = CG_WAVELET_BIND_FROM) restrict readonly buffer From { int source[]; };
layout(std430, binding = CG_WAVELET_BIND_TO) restrict writeonly buffer To { int target[]; };
// clang-format on

layout(location = 0) uniform int sample_count;
layout(location = 1) uniform int bits;
layout(location = 2) uniform int colour_transform;
layout(location = 3) uniform int reversible;

#define INVOCATION int(gl_GlobalInvocationID.y * gl_NumWorkGroups.x * CG_WAVELET_LINEAR_GROUP + gl_GlobalInvocationID.x)
#define IS_REAL (bits == CG_WAVELET_REAL_BITS)
#define STORED_BITS (IS_REAL ? 32 : bits > 8 ? 16 : 8)
#define LEVEL_SHIFT (1 << (bits - 1))
