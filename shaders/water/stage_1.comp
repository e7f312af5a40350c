#version 450
// One stage of the water kernel: setting up instants.
// device: hardware
#define CG_GROUP_SIZE CG_SMALL_GROUP
#define CG_ONLY_STAGE 1
#include "shaders/water/kernel.h"
