#version 450
// One stage of the water kernel: moving tanks and taking up scenarios.
// device: hardware
#define CG_GROUP_SIZE CG_SMALL_GROUP
#define CG_ONLY_STAGE 0
#include "shaders/water/kernel.h"
