#include "proto/number.h"
#include "proto/text.h"
#include "tests/support/support.h"
#include "tests/unit/inp_rig.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTES(literal) literal, sizeof(literal) - 1

Test(text, every_encoding_becomes_utf8)
{
    const struct {
        const char *bytes;
        size_t size;
        cg_encoding encoding;
        const char *text;
    } cases[] = {
        {BYTES("\xEF\xBB\xBFn\xC5\x93ud"), CG_UTF8, "nœud"},
        {BYTES("n\x9Cud \xE9"), CG_WINDOWS_1252, "nœud é"},
        {BYTES("\xC3\xA9 \xE9 \xC0\xAF \xED\xA0\x80"), CG_WINDOWS_1252, "é é À¯ í\xC2\xA0€"},
        {BYTES("\xFF\xFEn\0S\x01\x3D\xD8\xA7\xDC"), CG_UTF16_LE, "nœ💧"},
        {BYTES("\xFE\xFF\0n\xD8\x3D\0u"), CG_UTF16_BE, "n\xEF\xBF\xBDu"},
        {BYTES("\x81\x8D\x8F\x90\x9D"), CG_WINDOWS_1252, "\xC2\x81\xC2\x8D\xC2\x8F\xC2\x90\xC2\x9D"},
        {BYTES("\xF4\x92\x80\x80"), CG_WINDOWS_1252, "ô’€€"},
        {BYTES("\xFF\xFEn\0o"), CG_UTF16_LE, "n"},
        {BYTES("\xFF\xFEn\0\x3D\xD8\xA7"), CG_UTF16_LE, "n\xEF\xBF\xBD"},
        {BYTES("n\0o\0S\x01"), CG_UTF16_LE, "noœ"},
        {BYTES("\0n\0o\x01S"), CG_UTF16_BE, "noœ"},
        {BYTES("\xFF\xFE\0\0n\0\0\0\xA7\xF4\x01\0"), CG_UTF32_LE, "n💧"},
        {BYTES("\0\0\0n\0\0\0o"), CG_UTF32_BE, "no"},
        {BYTES("end\n\x1A\0\0\r\n\0"), CG_UTF8, "end\n"},
        {BYTES(""), CG_UTF8, ""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cg_text text;
        cr_assert(cg_text_decode(cases[i].bytes, cases[i].size, &text));
        cr_expect_eq(text.encoding, cases[i].encoding, "case %zu", i);
        cr_expect(text.size_bytes == strlen(cases[i].text) && !memcmp(text.data, cases[i].text, text.size_bytes),
                  "case %zu", i);
        cg_text_release(&text);
    }
}

Test(text, each_kind_of_ending_ends_one_line)
{
    const char *expected[] = {"a", "b", "c", "d", "", "e", "f", "", "g"};
    cg_lines lines = cg_lines_start(BYTES("a\nb\r\nc\rd\r\re\r\r\nf\n\rg"));
    cg_span line;
    for (int i = 0; i < 9; i++) {
        cr_assert(cg_lines_next(&lines, &line));
        cr_expect_str_eq(test_format("%.*s", (int)line.length, line.data), expected[i]);
        cr_expect_eq(lines.number, i + 1);
    }
    cr_expect_not(cg_lines_next(&lines, &line));
}

static void expect_as_strtod(const char *text)
{
    double value = NAN;
    const double expected = strtod(text, NULL);
    if (!cg_number_parse(text, strlen(text), &value) || value != expected || signbit(value) != signbit(expected))
        cr_assert_fail("%s is %a, not %a", text, expected, value);
}

Test(number, rounds_hard_cases_correctly)
{
    const char *cases[] = {"0",
                           "-0.0",
                           "+.5",
                           "5.",
                           "1e22",
                           "1e23",
                           "9007199254740993",
                           "9007199254740992.5",
                           "4503599627370496.5",
                           "4503599627370497.5",
                           "18446744073709551616",
                           "9999999999999999999",
                           "1.7976931348623157e308",
                           "2.2250738585072011e-308",
                           "4.9e-324",
                           "1e-400",
                           "0e99999999999999999999",
                           "0.000000000000000000000000001",
                           "70.637718000000007"};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_as_strtod(cases[i]);
    expect_as_strtod(test_format("9007199254740993.%01000d", 1)); // just above a tie
}

Test(number, agrees_with_the_c_library_on_random_digits)
{
    uint64_t seed = 1;
    for (int i = 0; i < 200000; i++) {
        char text[64], *at = text;
        const unsigned count = 1 + inp_random(&seed, 22), point = inp_random(&seed, count);
        for (unsigned digit = 0; digit < count; digit++) {
            if (digit == point)
                *at++ = '.';
            *at++ = (char)('0' + inp_random(&seed, 10));
        }
        snprintf(at, 16, i % 2 ? "e%d" : "%.0d", i % 2 ? (int)inp_random(&seed, 60) - 30 : 0);
        expect_as_strtod(text);
    }
}

Test(number, takes_only_finite_decimals)
{
    const char *bad[] = {"",   "-",  ".",   "e5",  "1e",   "1e+",   "1,5", "1.2.3",
                         " 1", "1 ", "nan", "inf", "0x10", "1e309", "--1", "1.23:5"};
    double value = 0;
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        cr_expect_not(cg_number_parse(bad[i], strlen(bad[i]), &value), "%s", bad[i]);
    cr_expect(cg_number_parse(BYTES("−1.5D+02"), &value) && value == -150);
    cr_expect(cg_number_parse("0.123456", 5, &value) && value == 0.123);
}
