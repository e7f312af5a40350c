// Numbers that the laws share. The prelude supplies cg_double.
#ifndef CG_WATER_CONSTANTS_H
#define CG_WATER_CONSTANTS_H

// GLSL reads 1.852 as a float, so every constant that a float cannot hold is built from integers.
#define CG_RATIO(a, b) (cg_double(a) / cg_double(b))
#define CG_DIGITS(whole, first_nine, next_nine) \
    (cg_double(whole) + (cg_double(first_nine) + CG_RATIO(next_nine, 1000000000)) / cg_double(1000000000))

#define CG_PI CG_DIGITS(3, 141592653, 589793238)
#define CG_HUGE (cg_double(1073741824) * 1073741824.0 * 1073741824.0 * 1073741824.0)
#define CG_TINY CG_RATIO(1, 1000000)              // the flow, in cfs, below which EPANET sees none
#define CG_STIFF 100000000.0                      // the conductance that pins a head
#define CG_SHUT CG_RATIO(1, 100000000)            // the conductance of a closed link
#define CG_HW_POWER CG_RATIO(1852, 1000)          // of the flow, in the Hazen-Williams law
#define CG_FT_CFS_PER_HP CG_RATIO(8814, 1000)     // head times flow that one horsepower lifts
#define CG_DRAINED_FT (-1048576.0)                // the head given to a junction that is cut off
#define CG_ABSENT_FT (CG_TINY * CG_TINY / 1000.0) // the diameter that stands for 0, and keeps the laws finite
#define CG_ROOT_2G CG_RATIO(80230966, 10000000)   // sqrt(2 g) in feet and seconds, for g = 9.81 m/s^2
#define CG_SECONDS_PER_DAY 86400

#endif
