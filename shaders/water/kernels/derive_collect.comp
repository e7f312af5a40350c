#version 450
// The step of differentiating that adds up the slopes, and moves the sweep on.
#define CG_ONLY_STEP CG_DERIVE_COLLECT
#include "shaders/water/kernels/derive.h"
