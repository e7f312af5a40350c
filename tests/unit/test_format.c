#include "proto/format.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t next_bits(uint64_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    return *state;
}

static int significant_digits(const char *text)
{
    int count = 0;
    int zeros = 0;
    for (; *text && *text != 'e'; text++) {
        if (*text >= '1' && *text <= '9') {
            count += zeros + 1;
            zeros = 0;
        }
        zeros += *text == '0' && count > 0;
    }
    return count;
}

// The C library is the reference: the text must read back, and one digit fewer must not.
static bool is_shortest(double value, bool single)
{
    char text[CG_NUMBER_BYTES];
    size_t length = single ? cg_format_float((float)value, text) : cg_format_double(value, text);
    if (length != strlen(text) || length > 25 || (single ? strtof(text, NULL) : strtod(text, NULL)) != value)
        return false;
    int digits = significant_digits(text);
    if (digits < 2)
        return true;
    snprintf(text, sizeof text, "%.*e", (digits - 2) % 20, value);
    return (single ? strtof(text, NULL) : strtod(text, NULL)) != value;
}

Test(format, doubles_look_as_people_write_them)
{
    const struct {
        double value;
        const char *text;
    } cases[] = {{0, "0"},
                 {-0.0, "-0.0"},
                 {1, "1"},
                 {-1500, "-1500"},
                 {0.1, "0.1"},
                 {0.1 + 0.2, "0.30000000000000004"},
                 {1004.3, "1004.3"},
                 {0.00012, "0.00012"},
                 {1e-8, "1e-8"},
                 {1e14, "100000000000000"},
                 {1e23, "1e23"},
                 {5e-324, "5e-324"},
                 {DBL_MAX, "1.7976931348623157e308"},
                 {NAN, "null"},
                 {-INFINITY, "null"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[CG_NUMBER_BYTES];
        cg_format_double(cases[i].value, text);
        cr_expect_str_eq(text, cases[i].text);
    }
}

Test(format, random_values_round_trip_in_the_fewest_digits)
{
    uint64_t state = 88172645463325252U;
    for (int i = 0; i < 50000; i++) {
        uint64_t bits = next_bits(&state);
        double wide;
        float narrow;
        memcpy(&wide, &bits, sizeof wide);
        memcpy(&narrow, &bits, sizeof narrow);
        double everyday = (double)(bits % 100000000) / pow(10, i % 12);
        if ((isfinite(wide) && !is_shortest(wide, false)) || (isfinite(narrow) && !is_shortest(narrow, true)) ||
            !is_shortest(everyday, false))
            cr_assert_fail("%a, %a or %a", wide, narrow, everyday);
    }
}

Test(format, every_power_of_two_and_its_neighbours_round_trip)
{
    for (int exponent = -1074; exponent <= 1023; exponent++) {
        double value = ldexp(1, exponent);
        if (!is_shortest(value, false) || !is_shortest(nextafter(value, 0), false) ||
            !is_shortest(nextafter(value, INFINITY), false))
            cr_assert_fail("2^%d", exponent);
    }
}

Test(format, integers_reach_both_ends_of_their_range)
{
    const int64_t values[] = {0, 9, 10, -100, 99999999, 100000000, 10000000000000001, INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        char text[CG_NUMBER_BYTES], expected[CG_NUMBER_BYTES];
        cg_format_int(values[i], text);
        snprintf(expected, sizeof expected, "%lld", (long long)values[i]);
        cr_expect_str_eq(text, expected);
    }
}
