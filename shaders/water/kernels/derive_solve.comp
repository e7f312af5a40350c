#version 450
// The step of differentiating that solves for the adjoint.
#define CG_ONLY_STEP CG_DERIVE_SOLVE
#include "shaders/water/kernels/derive.h"
