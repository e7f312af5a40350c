#version 450
// rows_kernel.h, with an element of two vectors to each team: more bytes are in flight for each index that is read.
#define CG_BUNDLE dvec2
#include "shaders/linalg/rows_kernel.h"
