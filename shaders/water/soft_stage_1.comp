#version 450
// One stage of the water kernel: setting up instants.
// device: software
#define CG_GROUP_SIZE CG_SOFT_GROUP
#define CG_ONLY_STAGE 1
#include "shaders/water/kernel.h"
