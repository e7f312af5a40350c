#include "proto/number.h"

#include <endian.h>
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

// Fractions are often long, so they are taken four digits at a time.
static const char *scan_fraction(const char *at, const char *end, uint64_t *sum)
{
    for (; end - at >= 4; at += 4) {
        uint32_t word = 0;
        memcpy(&word, at, sizeof word);
        word = le32toh(word) ^ 0x30303030U;
        if ((word | (word + 0x06060606U)) & 0xF0F0F0F0U)
            break;
        const uint32_t pairs = (word * 10 + (word >> 8)) & 0x00FF00FFU;
        *sum = *sum * 10000 + (pairs * (100 << 16 | 1) >> 16);
    }
    return scan_digits(at, end, sum);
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

static ptrdiff_t leading_zeros(const char *at, const char *end)
{
    ptrdiff_t count = 0;
    for (; at < end && (*at == '0' || *at == '.'); at++)
        count += *at == '0';
    return count;
}

// The digits in [at, end), whose value modulo 2^64 is given, times 10^exponent. Where they fit, an integer quotient
// of over 54 bits, whose last bit records a remainder, rounds correctly.
__attribute__((noinline)) static double convert_precise(const char *at, const char *end, ptrdiff_t count,
                                                        uint64_t digits, int64_t exponent)
{
#ifdef __SIZEOF_INT128__
    const bool fits = count <= EXACT_DIGITS || count - leading_zeros(at, end) <= EXACT_DIGITS;
    if (fits && digits > 0 && exponent <= 0 && exponent >= -EXACT_FIVES) {
        uint64_t fives = 1;
        for (uint64_t base = 5, rest = (uint64_t)-exponent; rest > 0; rest >>= 1, base *= base)
            fives *= rest & 1 ? base : 1;
        const int room = 62 + __builtin_clzll(digits) - __builtin_clzll(fives), shift = room > 0 ? room : 0;
        const __uint128_t scaled = (__uint128_t)digits << shift;
        const uint64_t quotient = (uint64_t)(scaled / fives), scale_bits = (uint64_t)(1023 + exponent - shift) << 52;
        double scale = 0; // 2^(exponent - shift)
        memcpy(&scale, &scale_bits, sizeof scale);
        return (double)(quotient | ((__uint128_t)quotient * fives != scaled)) * scale;
    }
#endif
    return convert_long(at, end, exponent);
}

const char *cg_number_scan(const char *at, const char *end, double *value)
{
    static const double TENS[EXACT_TENS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                                1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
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
        stop = scan_fraction(fraction, end, &digits);
        count += stop - fraction;
        exponent = fraction - stop;
    }
    if (count == 0)
        return NULL;
    const char *after = scan_exponent(stop, end, &exponent);
    double size = (double)(int64_t)digits;
    if (count <= EXACT_DIGITS && digits <= UINT64_C(1) << 53 && exponent >= -EXACT_TENS && exponent <= EXACT_TENS) {
        size = exponent < 0 ? size / TENS[-exponent] : size * TENS[exponent]; // both exact, so one rounding
    } else {
        size = convert_precise(at, stop, count, digits, exponent);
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
