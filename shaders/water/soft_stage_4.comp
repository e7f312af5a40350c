#version 450
// One stage of the water kernel: tallies and results.
// device: software
#define CG_GROUP_SIZE CG_SOFT_GROUP
#define CG_ONLY_STAGE 4
#include "shaders/water/kernel.h"
