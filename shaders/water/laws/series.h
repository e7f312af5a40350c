// The logarithm and the exponential to full double precision, without branches. GLSL has neither in doubles, and the
// C library's do not vectorise. The prelude supplies cg_exponent_of, cg_mantissa_of and cg_times_two_to, which work on
// the bits.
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

// With u = t^2. A polynomial made of these is a tree of short chains of dependent operations (Estrin's scheme).
#define CG_CUBIC(t, u, c0, c1, c2, c3) ((c0) + (c1) * (t) + (u) * ((c2) + (c3) * (t)))

// Of |x| < 1000. With x = k + t and |t| <= 1/2, 2^t is interpolated at 11 Chebyshev points.
CG_FN cg_wide cg_series_exp2(cg_wide x)
{
    cg_wide k = cg_nearest(x);
    cg_wide t = x - k;
    cg_wide u = t * t;
    cg_wide v = u * u;
    cg_wide low = CG_CUBIC(t, u, 1.0, CG_DIGITS(0, 693147180, 559949983), CG_DIGITS(0, 240226506, 959100982),
                           CG_DIGITS(0, 55504108, 664447719));
    cg_wide middle = CG_CUBIC(t, u, CG_DIGITS(0, 9618129, 107606889), CG_DIGITS(0, 1333355, 823016497),
                              CG_DIGITS(0, 154035, 304417361), CG_DIGITS(0, 15252, 657260201));
    cg_wide high = CG_DIGITS(0, 1321, 544258792) + CG_DIGITS(0, 102, 86903000) * t + CG_DIGITS(0, 7, 72585949) * u;
    return cg_times_two_to(low + v * (middle + v * high), k);
}

// Saturates near the ends of the range of a double.
CG_FN cg_wide cg_series_exp(cg_wide x)
{
    return cg_series_exp2(cg_clamp(x, -690.0, 690.0) * (1.0 / CG_LN2));
}

// For x >= 0. Anything below 2^-120 counts as that, so 0 to a negative power is large but finite.
CG_FN cg_wide cg_series_pow(cg_wide x, cg_wide power)
{
    return cg_series_exp(power * cg_series_log(cg_max(x, 1.0 / CG_HUGE)));
}

// The same for the power 0.852, which every Hazen-Williams pipe takes in every trial, to 2e-15. With x = m 2^e, it is
// m^0.852 2^(0.852 e): neither factor waits for the other, or divides. The first is interpolated at 16 Chebyshev
// points.
CG_HOT_FN cg_wide cg_hazen_williams_pow(cg_wide x)
{
    cg_wide bounded = cg_max(x, 1.0 / CG_HUGE);
    cg_wide t = cg_mantissa_of(bounded) - 1.5;
    cg_wide u = t * t;
    cg_wide v = u * u;
    cg_wide a = CG_CUBIC(t, u, CG_DIGITS(1, 412634318, 284380350), CG_DIGITS(0, 802376292, 785526626),
                         -CG_DIGITS(0, 39583897, 111373137), CG_DIGITS(0, 10098291, 974402338));
    cg_wide b = CG_CUBIC(t, u, -CG_DIGITS(0, 3615188, 474771173), CG_DIGITS(0, 1517415, 99947033),
                         -CG_DIGITS(0, 699361, 424018094), CG_DIGITS(0, 342887, 91066386));
    cg_wide c = CG_CUBIC(t, u, -CG_DIGITS(0, 175646, 346850345), CG_DIGITS(0, 92999, 764946839),
                         -CG_DIGITS(0, 50740, 394364253), CG_DIGITS(0, 28140, 747043423));
    cg_wide d = CG_CUBIC(t, u, -CG_DIGITS(0, 14811, 856229704), CG_DIGITS(0, 8443, 665855733),
                         -CG_DIGITS(0, 7475, 980780402), CG_DIGITS(0, 4394, 441642032));
    return (a + v * b + v * v * (c + v * d)) * cg_series_exp2((CG_HW_POWER - 1.0) * cg_exponent_of(bounded));
}

// Likewise x^-0.9 for Darcy-Weisbach pipes, of a normal x > 0, to 1e-12.
CG_FN cg_wide cg_swamee_jain_pow(cg_wide x)
{
    cg_wide t = cg_mantissa_of(x) - 1.5;
    cg_wide u = t * t;
    cg_wide v = u * u;
    cg_wide a = CG_CUBIC(t, u, CG_DIGITS(0, 694253162, 661056325), -CG_DIGITS(0, 416551897, 596599136),
                         CG_DIGITS(0, 263816202, 93143763), -CG_DIGITS(0, 170014885, 798568023));
    cg_wide b = CG_CUBIC(t, u, CG_DIGITS(0, 110509652, 85605871), -CG_DIGITS(0, 72199639, 136457726),
                         CG_DIGITS(0, 47331632, 376006086), -CG_DIGITS(0, 31103648, 457469071));
    cg_wide c = CG_CUBIC(t, u, CG_DIGITS(0, 20464660, 311669243), -CG_DIGITS(0, 13491474, 373147037),
                         CG_DIGITS(0, 9005986, 505999471), -CG_DIGITS(0, 5949632, 31719243));
    cg_wide d = CG_CUBIC(t, u, CG_DIGITS(0, 3453028, 379119321), -CG_DIGITS(0, 2283715, 655989619),
                         CG_DIGITS(0, 2693944, 778353334), -CG_DIGITS(0, 1784626, 492922271));
    return (a + v * b + v * v * (c + v * d)) * cg_series_exp2(-CG_RATIO(9, 10) * cg_exponent_of(x));
}

#endif
