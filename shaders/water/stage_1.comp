#version 450
// One stage of the water kernel: setting up instants.
// device: software
#define CG_GROUP_SIZE 64
#define CG_ONLY_STAGE 1
#include "shaders/water/kernel.h"
