#version 450
// The water kernel in workgroups of 1024.
// device: hardware
#define CG_GROUP_SIZE 1024
#include "shaders/water/kernel.h"
