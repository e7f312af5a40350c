#version 450
// The water kernel in workgroups of 64.
// device: software
#define CG_GROUP_SIZE 64
#include "shaders/water/kernel.h"
