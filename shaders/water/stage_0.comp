#version 450
// One stage of the water kernel: moving tanks and taking up scenarios.
// device: software
#define CG_GROUP_SIZE 64
#define CG_ONLY_STAGE 0
#include "shaders/water/kernel.h"
