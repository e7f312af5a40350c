#version 450
// One stage of the water kernel: judging the trial.
// device: hardware
#define CG_GROUP_SIZE CG_SMALL_GROUP
#define CG_ONLY_STAGE 3
#include "shaders/water/kernel.h"
