#version 450
// The step of differentiating that seeds an adjoint.
#define CG_ONLY_STEP CG_DERIVE_SEED
#include "shaders/water/kernels/derive.h"
