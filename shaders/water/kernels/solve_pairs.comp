#version 450
// The stage of a round that finds the heads, where an invocation works on two neighbouring lanes.
#define CG_PACK 2
#define CG_AT_ONCE 1 // in a batch, other threads hide the wait
#include "shaders/water/factor/solve.h"
