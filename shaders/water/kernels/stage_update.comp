#version 450
// The stage of a round that moves the flows to the new heads, and measures the trial.
#define CG_ONLY_STAGE CG_STAGE_UPDATE
#include "shaders/water/kernels/kernel.h"
