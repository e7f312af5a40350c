#version 450
// The step of differentiating that writes the pumps and valves into a solved instant's frame.
#define CG_ONLY_STEP CG_DERIVE_DEVICES
#include "shaders/water/kernels/derive.h"
