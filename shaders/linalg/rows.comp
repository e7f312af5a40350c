#version 450
// rows_kernel.h, with an element of one vector to each team.
#define CG_BUNDLE double
#include "shaders/linalg/rows_kernel.h"
