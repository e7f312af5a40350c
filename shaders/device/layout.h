// What the kernels that measure a device bind, for C and GLSL alike.
#ifndef CG_DEVICE_LAYOUT_H
#define CG_DEVICE_LAYOUT_H

#define CG_PROBE_BIND 0
#define CG_PROBE_AT_COUNT 0
#define CG_PROBE_GROUP 256
#define CG_PROBE_FLOPS 8 // in each turn of arithmetic.comp

#endif
