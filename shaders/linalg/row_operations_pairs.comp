#version 450
// row_operations_kernel.h, with an element of two vectors to each team: more bytes are in flight for each index that is read.
#define CG_BUNDLE dvec2
#include "shaders/linalg/row_operations_kernel.h"
