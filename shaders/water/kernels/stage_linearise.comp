#version 450
// The stage of a round that sets up instants, and linearises the laws.
#define CG_ONLY_STAGE CG_STAGE_LINEARISE
#include "shaders/water/kernels/kernel.h"
