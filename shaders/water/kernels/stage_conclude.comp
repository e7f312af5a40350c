#version 450
// The stage of a round that tallies solved instants, and writes results.
#define CG_ONLY_STAGE CG_STAGE_CONCLUDE
#include "shaders/water/kernels/kernel.h"
