#version 450
// One stage of the water kernel: the Newton trial.
// device: software
#define CG_GROUP_SIZE CG_SOFT_GROUP
#define CG_ONLY_STAGE 2
#include "shaders/water/kernel.h"
