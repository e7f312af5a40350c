#version 450
// One stage of the water kernel: the Newton trial.
// device: hardware
#define CG_GROUP_SIZE CG_SMALL_GROUP
#define CG_ONLY_STAGE 2
#include "shaders/water/kernel.h"
