// The arithmetic of a prelude for GLSL, which must have a uniform int zero_at_run_time.
#ifndef CG_WATER_ARITHMETIC_H
#define CG_WATER_ARITHMETIC_H

#define CG_HOT_FN
#define cg_int(x) int(x)
#define cg_double(x) double(x)
#define cg_splat(x) double(x)
#define cg_uniform(x) double(x)
#define cg_is_positive(x) ((x) > 0.0)
#define cg_select(mask, a, b) ((mask) ? double(a) : double(b))
#define cg_and(a, b) ((a) && (b))
#define cg_or(a, b) ((a) || (b))
#define cg_any_set(mask) (mask)
#define cg_in_any_lane(test) (test)
#define cg_abs(x) abs(x)
#define cg_min(a, b) min(double(a), double(b))
#define cg_max(a, b) max(double(a), double(b))
#define cg_clamp(x, low, high) cg_min(cg_max(x, low), high)
#define cg_sqrt(x) sqrt(x)
#define cg_nearest(x) roundEven(x)
#define cg_real_log(x) cg_series_log(x)
#define cg_real_exp(x) cg_series_exp(x)
#define cg_log(x) cg_series_log(x)
#define cg_pow(x, power) cg_series_pow(x, power)

// By the bits, because GLSL need not keep NaNs in arithmetic.
#define CG_NAN packDouble2x32(uvec2(0u, 0x7FF80000u + uint(zero_at_run_time < 0)))
#define cg_is_nan(x) ((unpackDouble2x32(x).y & 0x7FF00000u) == 0x7FF00000u)
#define cg_is_number(x) (!cg_is_nan(x))

double cg_exponent_of(double x)
{
    return double(int(unpackDouble2x32(x).y >> 20) - 1023);
}

double cg_mantissa_of(double x)
{
    return packDouble2x32(unpackDouble2x32(x) & uvec2(~0u, 0xFFFFFu) | uvec2(0u, 0x3FF00000u));
}

double cg_times_two_to(double x, double power)
{
    return packDouble2x32(unpackDouble2x32(x) + uvec2(0u, uint(int(power) << 20)));
}

// llvmpipe cuts every loop short once an invocation has made too many turns. This one shows whether it did.
bool cg_was_cut_short()
{
    if (CG_ON_SOFTWARE == 0)
        return false;
    int proof = 0;
    for (int turns = zero_at_run_time + 2; turns > 0; turns /= 2)
        proof++;
    return proof != findMSB(zero_at_run_time + 2) + 1;
}

#endif
