#version 450
// One stage of the water kernel: judging the trial.
// device: software
#define CG_GROUP_SIZE CG_SOFT_GROUP
#define CG_ONLY_STAGE 3
#include "shaders/water/kernel.h"
