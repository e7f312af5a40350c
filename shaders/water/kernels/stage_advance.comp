#version 450
// The stage of a round that moves the tanks on, and takes up scenarios.
#define CG_ONLY_STAGE CG_STAGE_ADVANCE
#include "shaders/water/kernels/kernel.h"
