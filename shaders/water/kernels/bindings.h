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
#define CG_BIND_PROGRESS 9
#define CG_BIND_KEPT 10
#define CG_BINDINGS 11
#define CG_BIND_TAPES CG_BINDINGS // and on; only the kernels that differentiate have them
#define CG_MAX_TAPE_BUFFERS 5     // which makes the 16 blocks that a kernel may have

#define CG_AT_WIDTH 0
#define CG_AT_ZERO 1
#define CG_AT_LIMIT 2
#define CG_AT_PAIRS 3
#define CG_AT_LANES_PER_TAPE_BUFFER 7

// One large workgroup to a multiprocessor measured quicker than several smaller ones. On a software renderer barriers
// are slow.
#define CG_HARDWARE_GROUP 1024
#define CG_SOFTWARE_GROUP 64
#define CG_MAX_WIDTH 512

#endif
