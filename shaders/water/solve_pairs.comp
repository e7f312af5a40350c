#version 450
// The stage of a round that finds the heads, where an invocation works on two neighbouring lanes.
#define CG_PACK 2
#include "shaders/water/solve.h"
