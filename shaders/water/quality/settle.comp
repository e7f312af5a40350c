#version 450
// The kernel of water quality that makes a scenario's edits, and starts its water.
#define CG_TAKES_PHASE(phase) ((phase) == CG_RUN_SETTLES)
#include "shaders/water/quality/kernel.h"
