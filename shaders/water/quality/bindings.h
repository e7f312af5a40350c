// What the kernels of water quality bind, for C and GLSL alike.
#ifndef CG_QUALITY_BINDINGS_H
#define CG_QUALITY_BINDINGS_H
#include "shaders/water/kernels/bindings.h"

#define CG_QUALITY_BIND_PLAN 1 // a uniform block; the rest are storage blocks

// The feed binds these beside those of the hydraulics, and so does the stage.
#define CG_QUALITY_BIND_WHOLE_TABLES CG_BINDINGS
#define CG_QUALITY_BIND_FEEDS (CG_BINDINGS + 1)
#define CG_QUALITY_BIND_FRAMES (CG_BINDINGS + 2)

// The stage binds these in their place.
#define CG_QUALITY_BIND_ARENAS 0 // and the next three: the slots' arenas are dealt out among that many buffers
#define CG_ARENA_BANKS 4
#define CG_QUALITY_BIND_CELLS 4
#define CG_QUALITY_BIND_RESULTS 5
#define CG_QUALITY_BIND_SLOTS 6
#define CG_QUALITY_BIND_RUNS 7
#define CG_QUALITY_BIND_REAL_TABLES 8

#define CG_QUALITY_AT_ROOM 0 // of an arena, in segments
#define CG_QUALITY_AT_BUDGET 1
#define CG_QUALITY_AT_ZERO 2
#define CG_QUALITY_AT_OLD_ROOM 3
#define CG_MOVE_GROUP 256

#endif
