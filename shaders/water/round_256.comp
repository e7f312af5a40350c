#version 450
// The water kernel in workgroups of 256.
// device: hardware
#define CG_GROUP_SIZE 256
#include "shaders/water/kernel.h"
