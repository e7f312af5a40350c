// The transform's constants and geometry, compiled as C and as GLSL.
//
// A frame is [height][width][channels]. Along either axis it is cut into tiles from 0, and after `level` halvings the
// low band of a tile lies at the start of the tile's own cells.
#pragma once

#ifdef GL_core_profile
#define CG_WAVELET_FN
#else
#define CG_WAVELET_FN static inline
#endif

#define CG_WAVELET_BIND_FROM 0
#define CG_WAVELET_BIND_TO 1
#define CG_WAVELET_GROUP_X 64
#define CG_WAVELET_GROUP_Y 4
#define CG_WAVELET_LINEAR_GROUP 256
#define CG_WAVELET_REAL_BITS 32 // samples are floats, which are neither shifted nor rounded
#define CG_WAVELET_RUN 8        // coefficients that one invocation lifts

#define CG_WAVELET_ALPHA (-1.586134342059924F)
#define CG_WAVELET_BETA (-0.052980118572961F)
#define CG_WAVELET_GAMMA 0.882911075530934F
#define CG_WAVELET_DELTA 0.443506852043971F
#define CG_WAVELET_K 1.230174104914001F

// The irreversible colour transform, row by row. The way back is the exact inverse of these rounded figures, so that
// 16-bit samples also return unchanged.
#define CG_WAVELET_TO_YCC 0.299F, 0.587F, 0.114F, -0.16875F, -0.33126F, 0.5F, 0.5F, -0.41869F, -0.08131F
#define CG_WAVELET_TO_RGB                                                                                              \
    1.000000000F, -0.000007153F, 1.401997586F, 0.999996559F, -0.344133129F, -0.714142873F, 1.000017720F, 1.772002505F, \
        0.000040249F

// A coordinate after so many halvings, each rounded up. Its parity decides the band: even is low, odd is high.
CG_WAVELET_FN int cg_wavelet_reduce(int coordinate, int level)
{
    return (coordinate + (1 << level) - 1) >> level;
}

// The end of the span that the tile at `origin` covers at this level. It starts at cg_wavelet_reduce(origin, level).
CG_WAVELET_FN int cg_wavelet_span_end(int origin, int tile, int size, int level)
{
    return cg_wavelet_reduce(origin + tile < size ? origin + tile : size, level);
}

// A level works on at most this many lines across an axis, counted tile after tile.
CG_WAVELET_FN int cg_wavelet_line_count(int tile, int size, int level)
{
    return (size + tile - 1) / tile * cg_wavelet_reduce(tile, level);
}

// Where one of those lines lies, or -1 if its tile has fewer.
CG_WAVELET_FN int cg_wavelet_line_place(int line, int tile, int size, int level)
{
    int most = cg_wavelet_reduce(tile, level), origin = line / most * tile, offset = line % most;
    return offset < cg_wavelet_span_end(origin, tile, size, level) - cg_wavelet_reduce(origin, level) ? origin + offset
                                                                                                      : -1;
}

// Where coordinate i of the span [first, end) lies once the low band has been put ahead of the high one.
CG_WAVELET_FN int cg_wavelet_band_place(int i, int first, int end)
{
    int low_first = (first + 1) >> 1;
    return (i & 1) == 0 ? (i >> 1) - low_first : ((end + 1) >> 1) - low_first + (i >> 1) - (first >> 1);
}

// Runs start at even coordinates, so a span that starts at an odd one may need one more.
CG_WAVELET_FN int cg_wavelet_runs_per_tile(int tile, int level)
{
    return cg_wavelet_reduce(tile, level) / CG_WAVELET_RUN + 1;
}
