#version 450
// One stage of the water kernel: tallies and results.
// device: hardware
#define CG_GROUP_SIZE CG_SMALL_GROUP
#define CG_ONLY_STAGE 4
#include "shaders/water/kernel.h"
