#version 450
// The stage of a round that finds the heads, where each lane has its own invocations.
#define CG_PACK 1
#include "shaders/water/factor/solve.h"
