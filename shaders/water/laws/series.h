// The logarithm and the exponential to full double precision, without branches. GLSL has neither in doubles, and the
// C library's do not vectorise. The prelude supplies cg_exponent_of and cg_times_two_to, which work on the bits.
#ifndef CG_WATER_SERIES_H
#define CG_WATER_SERIES_H

#define CG_LN2 CG_DIGITS(0, 693147180, 559945309)

// For a normal x > 0. With x = m 2^e and m within a factor of sqrt 2 of 1, ln m = 2 atanh((m - 1) / (m + 1)).
CG_FN cg_wide cg_series_log(cg_wide x)
{
    cg_wide e = cg_exponent_of(x * 1.4140625);
    cg_wide m = cg_times_two_to(x, -e);
    cg_wide t = (m - 1.0) / (m + 1.0);
    cg_wide u = t * t;
    cg_wide v = u * u;
    // Even and odd powers apart, for two short chains of dependent operations.
    cg_wide even = (((CG_RATIO(2, 19) * v + CG_RATIO(2, 15)) * v + CG_RATIO(2, 11)) * v + CG_RATIO(2, 7)) * v;
    cg_wide odd = ((CG_RATIO(2, 17) * v + CG_RATIO(2, 13)) * v + CG_RATIO(2, 9)) * v + CG_RATIO(2, 5);
    return e * CG_LN2 + t * (2.0 + u * (CG_RATIO(2, 3) + even + odd * u));
}

// With x = k ln 2 + r and |r| <= ln 2 / 2, e^x = 2^k e^r. Saturates near the ends of the range of a double.
CG_FN cg_wide cg_series_exp(cg_wide x)
{
    cg_wide bounded = cg_clamp(x, -700.0, 700.0);
    cg_wide k = cg_nearest(bounded * (1.0 / CG_LN2));
    cg_wide r = bounded - k * CG_LN2;
    cg_wide u = r * r;
    cg_wide even = (CG_RATIO(1, 479001600) * u + CG_RATIO(1, 3628800)) * u + CG_RATIO(1, 40320);
    even = ((even * u + CG_RATIO(1, 720)) * u + CG_RATIO(1, 24)) * u + 0.5;
    cg_wide odd = (CG_RATIO(1, 39916800) * u + CG_RATIO(1, 362880)) * u + CG_RATIO(1, 5040);
    odd = (odd * u + CG_RATIO(1, 120)) * u + CG_RATIO(1, 6);
    return cg_times_two_to(1.0 + (r + u * (even + odd * r)), k);
}

// For x >= 0. Anything below 2^-120 counts as that, so 0 to a negative power is large but finite.
CG_FN cg_wide cg_series_pow(cg_wide x, cg_wide power)
{
    const double least = 1.0 / 1073741824.0;
    return cg_series_exp(power * cg_series_log(cg_max(x, least * least * least * least)));
}

#endif
