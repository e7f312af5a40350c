// How alike two blocks are once a change of exposure is allowed for: the later one may be any gain times the earlier,
// plus an offset. Compiled as C and as GLSL, with the same bits, since every sum that it takes is exact.
#pragma once
#include "shaders/tracking/layout.h"

#ifdef GL_core_profile
#define CG_TRACK_FN
#define CG_EXACT precise
#define CG_TRACK_INT(x) int(floor(x))
#else
#include <math.h>
#include <stdbool.h>
#define CG_TRACK_FN static inline
#define CG_EXACT
#define CG_TRACK_INT(x) ((int)floor(x))
typedef struct cg_fit cg_fit;
#endif

#define CG_TRACK_MOST_GAIN 4 // or its inverse
#define CG_TRACK_UNLIKE 2000000000

// Sums over a block. T is its pixel, X and Y are its gradient, and D is the difference from it after the motion, in
// 16ths of a grey level. The sum of D^2 is over 16.
#define CG_SUM_X 0
#define CG_SUM_Y 1
#define CG_SUM_T 2
#define CG_SUM_D 3
#define CG_SUM_XX 4
#define CG_SUM_XY 5
#define CG_SUM_YY 6
#define CG_SUM_XT 7
#define CG_SUM_YT 8
#define CG_SUM_TT 9
#define CG_SUM_XD 10
#define CG_SUM_YD 11
#define CG_SUM_TD 12
#define CG_SUM_DD 13
#define CG_SUMS 14

#define CG_ADD_TERMS(sums, x, y, t, d)                                                               \
    do {                                                                                             \
        const int terms[CG_SUMS] = {                                                                 \
            x,         y,         t,         d,         (x) * (x), (x) * (y), (y) * (y),             \
            (x) * (t), (y) * (t), (t) * (t), (x) * (d), (y) * (d), (t) * (d), ((d) * (d) + 8) >> 4}; \
        for (int term = 0; term < CG_SUMS; term++)                                                   \
            (sums)[term] += terms[term];                                                             \
    } while (false)

struct cg_fit {
    int step_x, step_y;  // towards the best motion, in subpixels
    int error, contrast; // as in cg_match
};

CG_TRACK_FN double cg_bounded(double x, double least, double most)
{
    return x < least ? least : x > most ? most : x;
}

// The sum of (a - mean a)(b - mean b), times the count.
CG_TRACK_FN double cg_centred(double count, double ab, double a, double b)
{
    CG_EXACT double centred = count * ab - a * b;
    return centred;
}

// The least sum of squares that a gain and an offset of the window W leave between it and the block T.
CG_TRACK_FN int cg_mismatch(int count, int t, int tt, int w, int ww, int wt)
{
    double spread = cg_centred(count, ww, w, w), shared_part = cg_centred(count, wt, w, t);
    CG_EXACT double gain = cg_bounded(shared_part / (spread + 1), 1.0 / CG_TRACK_MOST_GAIN, CG_TRACK_MOST_GAIN);
    CG_EXACT double left = (cg_centred(count, tt, t, t) + gain * (gain * spread - 2 * shared_part)) / count;
    return CG_TRACK_INT(left);
}

// A Gauss-Newton step on that sum: [xx xy; xy yy] step = -[xd; yd] / gain, where each term has lost the part that T
// and a constant account for.
CG_TRACK_FN cg_fit cg_fit_block(int count, const int sums[CG_SUMS])
{
    double x = sums[CG_SUM_X], y = sums[CG_SUM_Y], t = sums[CG_SUM_T], d = sums[CG_SUM_D];
    double xt = cg_centred(count, sums[CG_SUM_XT], x, t), yt = cg_centred(count, sums[CG_SUM_YT], y, t);
    double tt = cg_centred(count, sums[CG_SUM_TT], t, t), td = cg_centred(count, sums[CG_SUM_TD], t, d);
    cg_fit fit = {0, 0, CG_TRACK_UNLIKE, CG_TRACK_INT(tt / count)};
    CG_EXACT double gain = tt > 0 ? 1 + td / (16 * tt) : 0;
    if (gain * CG_TRACK_MOST_GAIN < 1 || gain > CG_TRACK_MOST_GAIN)
        return fit;
    CG_EXACT double xx = cg_centred(count, sums[CG_SUM_XX], x, x) - xt * xt / tt;
    CG_EXACT double xy = cg_centred(count, sums[CG_SUM_XY], x, y) - xt * yt / tt;
    CG_EXACT double yy = cg_centred(count, sums[CG_SUM_YY], y, y) - yt * yt / tt;
    CG_EXACT double xd = cg_centred(count, sums[CG_SUM_XD], x, d) - xt * td / tt;
    CG_EXACT double yd = cg_centred(count, sums[CG_SUM_YD], y, d) - yt * td / tt;
    CG_EXACT double dd = cg_centred(16 * count, sums[CG_SUM_DD], d, d) - td * td / tt;
    CG_EXACT double error = dd / (256 * count * gain * gain),
                    divisor = (xx * yy - xy * xy) * gain / CG_TRACK_STEP_SCALE;
    fit.error = CG_TRACK_INT(cg_bounded(error, 0, CG_TRACK_UNLIKE));
    if (divisor > 0) {
        CG_EXACT double across = (xy * yd - yy * xd) / divisor + 0.5, down = (xy * xd - xx * yd) / divisor + 0.5;
        fit.step_x = CG_TRACK_INT(cg_bounded(across, -CG_TRACK_SUBPIXELS, CG_TRACK_SUBPIXELS));
        fit.step_y = CG_TRACK_INT(cg_bounded(down, -CG_TRACK_SUBPIXELS, CG_TRACK_SUBPIXELS));
    }
    return fit;
}
