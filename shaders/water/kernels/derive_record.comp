#version 450
// The step of differentiating that writes the rest of that frame.
#define CG_ONLY_STEP CG_DERIVE_RECORD
#include "shaders/water/kernels/derive.h"
