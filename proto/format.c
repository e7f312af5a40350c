// The shortest digits come from Raffaello Giulietti's Schubfach method: scale the interval of reals that round to
// the value by a power of ten chosen so that it holds at least one integer and at most one multiple of ten.
#include "proto/format.h"

#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

__extension__ typedef unsigned __int128 u128;

enum { LEAST_POWER = -292, MOST_POWER = 324, LIMBS = 40, MAX_DIGITS = 20 };

typedef struct decimal {
    uint64_t digits;
    int exponent;
} decimal;

// The leading 128 bits of each power of ten, rounded up. Constant once filled.
static u128 powers[MOST_POWER - LEAST_POWER + 1];
static pthread_once_t powers_once = PTHREAD_ONCE_INIT;

// Of a number in 32-bit limbs, least first, that has at least five. `inexact` says that it was rounded down.
static u128 leading_bits(const uint32_t limbs[LIMBS], bool inexact)
{
    int top = LIMBS - 1;
    while (limbs[top] == 0)
        top--;
    u128 bits = 0;
    for (int i = 0; i < 4; i++)
        bits = bits << 32 | limbs[top - i];
    int shift = __builtin_clz(limbs[top]);
    uint64_t next = (uint64_t)limbs[top - 4] << shift;
    inexact |= (uint32_t)next != 0;
    for (int i = 0; i < top - 4; i++)
        inexact |= limbs[i] != 0;
    return (bits << shift | next >> 32) + inexact;
}

static void fill_powers(void)
{
    uint32_t up[LIMBS] = {[4] = 1};
    for (int power = 0; power <= MOST_POWER; power++) {
        powers[power - LEAST_POWER] = leading_bits(up, false);
        uint64_t carry = 0;
        for (int i = 0; i < LIMBS; i++) {
            carry += (uint64_t)up[i] * 10;
            up[i] = (uint32_t)carry;
            carry >>= 32;
        }
    }
    uint32_t down[LIMBS] = {[LIMBS - 1] = 1};
    for (int power = -1; power >= LEAST_POWER; power--) {
        uint64_t rest = 0;
        for (int i = LIMBS - 1; i >= 0; i--) {
            rest = rest << 32 | down[i];
            down[i] = (uint32_t)(rest / 10);
            rest %= 10;
        }
        powers[power - LEAST_POWER] = leading_bits(down, true);
    }
}

// power * value / 2^128, made odd when it is not whole, so that comparisons with even numbers are exact.
static uint64_t scale(u128 power, uint64_t value)
{
    u128 product = (power >> 64) * value + (((u128)(uint64_t)power * value) >> 64);
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

// For c * 2^q. At a power of two the next value down is only half as far away, which `narrow` says.
static decimal shortest(uint64_t c, int q, bool narrow)
{
    pthread_once(&powers_once, fill_powers);
    int k = (q * 1262611 - (narrow ? 524031 : 0)) >> 22; // floor(log10(the interval's width))
    int shift = q + ((-k * 1741647) >> 19) + 1;          // the middle term is floor(log2(10^-k))
    u128 power = powers[-k - LEAST_POWER];

    // In quarters of 10^k. The interval's ends belong to it only when c is even.
    uint64_t low = scale(power, (4 * c - 2 + narrow) << shift) + (c & 1);
    uint64_t middle = scale(power, (4 * c) << shift);
    uint64_t high = scale(power, (4 * c + 2) << shift) - (c & 1);

    uint64_t units = middle / 4;
    uint64_t tens = units / 10;
    bool below = low <= 40 * tens;
    bool above = 40 * tens + 40 <= high;
    if (tens > 0 && below != above)
        return (decimal){tens + above, k + 1};

    below = low <= 4 * units;
    above = 4 * units + 4 <= high;
    if (below == above)
        above = middle + (units & 1) > 4 * units + 2; // the nearer one, or the even one
    return (decimal){units + above, k};
}

static void write_pair(uint32_t value, char *text)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
                                "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
                                "8081828384858687888990919293949596979899";
    memcpy(text, &pairs[2 * (size_t)value], 2);
}

// Writes the digits so that they end at `end`, and returns where they start.
static char *write_digits(uint64_t value, char *end)
{
    for (; value >= 100000000; value /= 100000000) {
        uint32_t eight = (uint32_t)(value % 100000000);
        end -= 8;
        write_pair(eight / 1000000, end);
        write_pair(eight / 10000 % 100, end + 2);
        write_pair(eight % 10000 / 100, end + 4);
        write_pair(eight % 100, end + 6);
    }
    uint32_t rest = (uint32_t)value;
    for (; rest >= 100; rest /= 100) {
        end -= 2;
        write_pair(rest % 100, end);
    }
    write_pair(rest, end - 2);
    return end - (rest < 10 ? 1 : 2);
}

// The copies have a fixed size, which is faster than an exact one and is why the text needs spare room.
static size_t write_decimal(decimal number, char *text)
{
    char buffer[2 * MAX_DIGITS];
    memset(buffer, '0', sizeof buffer);
    const char *digits = write_digits(number.digits, buffer + MAX_DIGITS);
    int count = (int)(buffer + MAX_DIGITS - digits);
    int point = count + number.exponent; // digits before the decimal point
    while (digits[count - 1] == '0')
        count--;

    int length = 0;
    if (point <= 0 && point > -4) {
        memcpy(text, "0.000", sizeof "0.000");
        memcpy(text + 2 - point, digits, MAX_DIGITS);
        length = 2 - point + count;
    } else {
        bool plain = point > 0 && point <= 15;
        int whole = plain ? point : 1;
        memcpy(text, digits, MAX_DIGITS);
        text[whole] = '.';
        memcpy(text + whole + 1, digits + (count > whole ? whole : 0), MAX_DIGITS);
        length = count > whole ? count + 1 : whole;
        if (!plain) {
            text[length++] = 'e';
            length += (int)cg_format_int(point - 1, text + length);
        }
    }
    text[length] = '\0';
    return (size_t)length;
}

static size_t write_word(const char *word, char *text)
{
    return (size_t)(stpcpy(text, word) - text);
}

// For a finite IEEE 754 value, given without its sign. Its least bit is worth 2^least_exponent when subnormal.
static size_t write_binary(bool negative, uint64_t bits, int fraction_bits, int least_exponent, char *text)
{
    if (bits == 0)
        return write_word(negative ? "-0.0" : "0", text); // some parsers read "-0" as the integer 0
    uint64_t hidden = (uint64_t)1 << fraction_bits;
    uint64_t fraction = bits & (hidden - 1);
    int biased = (int)(bits >> fraction_bits);
    decimal number = biased ? shortest(hidden | fraction, least_exponent + biased - 1, fraction == 0 && biased > 1)
                            : shortest(fraction, least_exponent, false);
    text[0] = '-';
    return negative + write_decimal(number, text + negative);
}

size_t cg_format_double(double value, char *text)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return isfinite(value) ? write_binary(bits >> 63, bits & INT64_MAX, 52, -1074, text) : write_word("null", text);
}

size_t cg_format_float(float value, char *text)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return isfinite(value) ? write_binary(bits >> 31, bits & INT32_MAX, 23, -149, text) : write_word("null", text);
}

size_t cg_format_int(int64_t value, char *text)
{
    char buffer[MAX_DIGITS + 2];
    char *end = buffer + sizeof buffer;
    char *start = write_digits(value < 0 ? 0 - (uint64_t)value : (uint64_t)value, end);
    if (value < 0)
        *--start = '-';
    size_t length = (size_t)(end - start);
    memcpy(text, start, length);
    text[length] = '\0';
    return length;
}
