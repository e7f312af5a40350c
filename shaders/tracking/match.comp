#version 450
// Matching with any block and search.
#include "shaders/tracking/layout.h"

const int MAX_BLOCK = CG_TRACK_MAX_BLOCK, MAX_SEARCH = CG_TRACK_MAX_SEARCH;
layout(location = 4) uniform int block;
layout(location = 5) uniform int search;

#include "shaders/tracking/match.h"
