// What the water kernels bind, for C and GLSL alike.
#ifndef CG_WATER_BINDINGS_H
#define CG_WATER_BINDINGS_H

#define CG_BIND_LAYOUT 0 // a uniform block; the rest are storage blocks
#define CG_BIND_REAL_TABLES 0
#define CG_BIND_INT_TABLES 1
#define CG_BIND_REAL_INPUTS 2
#define CG_BIND_INT_INPUTS 3
#define CG_BIND_CELLS 4
#define CG_BIND_RESULTS 5
#define CG_BIND_STATE 6
#define CG_BIND_PARENTS 7
#define CG_BIND_LANES 8
#define CG_BINDINGS 9

#define CG_AT_WIDTH 0
#define CG_AT_ZERO 1
#define CG_AT_LIMIT 2

#define CG_STAGES 5 // of a round
#define CG_MAX_WIDTH 32
#define CG_SOFT_GROUP 64 // barriers are slow on a software renderer
#define CG_SMALL_GROUP 256
#define CG_LARGE_GROUP 1024
#define CG_TRIAL_STAGE 2

#endif
