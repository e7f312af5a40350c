#version 450
// The kernel of water quality that lets the water react, and moves it.
#define CG_TAKES_PHASE(phase) ((phase) == CG_RUN_MOVES)
#include "shaders/water/quality/kernel.h"
