#version 450
// row_operations_kernel.h, with an element of one vector to each team.
#define CG_BUNDLE double
#include "shaders/linalg/row_operations_kernel.h"
