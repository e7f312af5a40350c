#version 450
// Matching with the default block and search, whose loops unroll and which need a quarter of the shared memory.
#include "shaders/tracking/layout.h"

const int block = CG_TRACK_DEFAULT_BLOCK, search = CG_TRACK_DEFAULT_SEARCH, MAX_BLOCK = block, MAX_SEARCH = search;

#include "shaders/tracking/match.h"
