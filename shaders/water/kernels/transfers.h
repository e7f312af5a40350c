// What take_cells.comp and put_picks.comp bind, for C and GLSL alike. Places and strides count values.
#ifndef CG_WATER_TRANSFERS_H
#define CG_WATER_TRANSFERS_H

#define CG_TRANSFER_GROUP 256
#define CG_TRANSFER_BIND_RING 0
#define CG_TRANSFER_BIND_ARRAY 1 // the caller's, of doubles or of floats

#define CG_TRANSFER_AT_COUNT 0 // of values
#define CG_TRANSFER_AT_WIDTH 1
#define CG_TRANSFER_AT_ARRAY_FIRST 2
#define CG_TRANSFER_AT_IS_SINGLE 3
#define CG_TRANSFER_AT_RING_FIRST 4
#define CG_TRANSFER_AT_RING_STRIDE 5

#define CG_TAKE_AT_ARRAY_STRIDE 6
#define CG_TAKE_AT_ONLY_CHECKS 7
#define CG_TAKE_AT_LEAST 8
#define CG_TAKE_AT_MOST 9

#define CG_PUT_AT_TIMES 6
#define CG_PUT_AT_TIME_STRIDE 7
#define CG_PUT_AT_PICK 8
#define CG_PUT_AT_STOP 9

#endif
