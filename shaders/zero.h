// What zero.comp binds, for C and GLSL alike. No other kernel uses its binding, so it may run between any two.
#ifndef CG_ZERO_H
#define CG_ZERO_H

#define CG_ZERO_BIND 15
#define CG_ZERO_AT_FIRST 0
#define CG_ZERO_AT_END 1
#define CG_ZERO_GROUP 256

#endif
