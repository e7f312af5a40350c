#version 450
// One stage of the water kernel: moving tanks and taking up scenarios.
// device: software
#define CG_GROUP_SIZE CG_SOFT_GROUP
#define CG_ONLY_STAGE 0
#include "shaders/water/kernel.h"
