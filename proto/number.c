#include "proto/number.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXACT_DIGITS = 19,    // fit 64 bits
    EXACT_TENS = 22,      // 10^22 is the last power of ten that is a double
    EXACT_FIVES = 27,     // 5^27 is the last power of five that fits 63 bits
    DECIDING_DIGITS = 768 // no midpoint between two doubles has more
};

static bool is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

static const char *scan_digits(const char *at, const char *end, uint64_t *sum)
{
    uint64_t value = *sum;
    for (; at < end && is_digit(*at); at++)
        value = value * 10 + (uint64_t)(*at - '0');
    *sum = value;
    return at;
}

static const char *scan_exponent(const char *start, const char *end, int64_t *exponent)
{
    if (end - start < 2 || ((*start | 0x20) != 'e' && (*start | 0x20) != 'd'))
        return start;
    const char *at = start + 1 + (start[1] == '-' || start[1] == '+');
    if (at == end || !is_digit(*at))
        return start;
    int64_t size = 0;
    for (; at < end && is_digit(*at); at++)
        if (size < INT64_MAX / 100)
            size = size * 10 + (*at - '0');
    *exponent += start[1] == '-' ? -size : size;
    return at;
}

// Any length, through the C library. The point is left out, since its spelling is all that the locale changes.
static double convert_long(const char *at, const char *end, int64_t exponent)
{
    char text[DECIDING_DIGITS + 32] = "0";
    size_t length = 1;
    bool inexact = false;
    for (; at < end; at++) {
        if (*at == '.' || (*at == '0' && length == 1))
            continue;
        if (length <= DECIDING_DIGITS) {
            text[length++] = *at;
        } else {
            inexact |= *at != '0';
            exponent++;
        }
    }
    (void)snprintf(text + length, sizeof text - length, "%de%lld", inexact, (long long)exponent - 1);
    return strtod(text, NULL);
}

// digits x 10^exponent, where one rounding gives it: from two exact doubles (Clinger, 1990), or from an integer
// quotient of over 54 bits whose last bit records a remainder.
static bool convert_short(uint64_t digits, int64_t exponent, double *value)
{
    static const double TENS[EXACT_TENS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                                1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (digits <= UINT64_C(1) << 53 && exponent >= -EXACT_TENS && exponent <= EXACT_TENS) {
        const double whole = (double)(int64_t)digits;
        *value = exponent < 0 ? whole / TENS[-exponent] : whole * TENS[exponent];
        return true;
    }
#ifdef __SIZEOF_INT128__
    if (digits > 0 && exponent <= 0 && exponent >= -EXACT_FIVES) {
        uint64_t fives = 1;
        for (uint64_t base = 5, rest = (uint64_t)-exponent; rest > 0; rest >>= 1, base *= base)
            fives *= rest & 1 ? base : 1;
        const int shift = 62 + __builtin_clzll(digits) - __builtin_clzll(fives);
        const __uint128_t scaled = (__uint128_t)digits << (shift > 0 ? shift : 0);
        const uint64_t quotient = (uint64_t)(scaled / fives);
        *value = ldexp((double)(quotient | ((__uint128_t)quotient * fives != scaled)),
                       (int)exponent - (shift > 0 ? shift : 0));
        return true;
    }
#endif
    return false;
}

static ptrdiff_t leading_zeros(const char *at, const char *end)
{
    ptrdiff_t count = 0;
    for (; at < end && (*at == '0' || *at == '.'); at++)
        count += *at == '0';
    return count;
}

const char *cg_number_scan(const char *at, const char *end, double *value)
{
    bool negative = false;
    if (at < end && !is_digit(*at)) {
        const bool typeset_minus = end - at > 3 && memcmp(at, "\xE2\x88\x92", 3) == 0;
        negative = *at == '-' || typeset_minus;
        at += typeset_minus ? 3 : *at == '-' || *at == '+';
    }
    uint64_t digits = 0;
    int64_t exponent = 0;
    const char *stop = scan_digits(at, end, &digits);
    ptrdiff_t count = stop - at;
    if (stop < end && *stop == '.') {
        const char *fraction = stop + 1;
        stop = scan_digits(fraction, end, &digits);
        count += stop - fraction;
        exponent = fraction - stop;
    }
    if (count == 0)
        return NULL;
    const char *after = scan_exponent(stop, end, &exponent);
    const bool fits = count <= EXACT_DIGITS || count - leading_zeros(at, stop) <= EXACT_DIGITS;
    double size = 0;
    if (!fits || !convert_short(digits, exponent, &size)) {
        size = convert_long(at, stop, exponent);
        if (isinf(size))
            return NULL;
    }
    *value = negative ? -size : size;
    return after;
}

bool cg_number_parse(const char *text, size_t length, double *value)
{
    return length > 0 && cg_number_scan(text, text + length, value) == text + length;
}
