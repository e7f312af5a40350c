#version 450
// The stage of a round that checks statuses, and looks for parts that are cut off.
#define CG_ONLY_STAGE CG_STAGE_JUDGE
#include "shaders/water/kernels/kernel.h"
