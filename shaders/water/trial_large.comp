#version 450
// The Newton trial of the water kernel in large workgroups, for few scenarios.
// device: hardware
#define CG_GROUP_SIZE CG_LARGE_GROUP
#define CG_ONLY_STAGE CG_TRIAL_STAGE
#include "shaders/water/kernel.h"
