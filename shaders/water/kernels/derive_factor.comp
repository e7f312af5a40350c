#version 450
// The step of differentiating that linearises and factors a frame.
#define CG_ONLY_STEP CG_DERIVE_FACTOR
#include "shaders/water/kernels/derive.h"
