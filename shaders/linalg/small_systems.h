// What small_systems.comp and its driver agree on. Compiled as C and as GLSL.
#ifndef CG_LINALG_SMALL_H
#define CG_LINALG_SMALL_H

#define CG_SMALL_GROUP_SIZE 64
#define CG_SMALL_BIND_PROGRAM 0
#define CG_SMALL_BIND_SLOTS 1
#define CG_SMALL_UNIFORM_FIRST 0
#define CG_SMALL_UNIFORM_END 1

#ifdef __STDC_HOSTED__
typedef struct cg_small_step cg_small_step;
#endif

// Over a system's slots w: w[to] -= w[a] w[b], or, where b is negative, w[to] = w[a] / w[~b].
struct cg_small_step {
    int to, a, b;
};

#endif
