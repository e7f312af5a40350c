#version 450
// The kernel of water quality that takes a frame's flows, sorts the nodes and reports.
#define CG_TAKES_PHASE(phase) ((phase) == CG_RUN_TURNS || (phase) == CG_RUN_SORTS || (phase) == CG_RUN_REPORTS)
#include "shaders/water/quality/kernel.h"
