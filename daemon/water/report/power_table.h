// x to one fixed power, several times faster than pow and within 1e-10 of it for powers up to 5. With x = 2^e m (1 + d)
// and m one of a few values between 1 and 2, the powers of 2^e and m are looked up, and that of 1 + d is a short
// binomial series.
#pragma once
#include <math.h>
#include <stdint.h>
#include <string.h>

enum { CG_POWER_OCTAVES = 128, CG_POWER_STEP_BITS = 6, CG_POWER_STEPS = 1 << CG_POWER_STEP_BITS };

typedef struct cg_power_table {
    double power, series[4];
    double of_octave[CG_POWER_OCTAVES]; // from e = -CG_POWER_OCTAVES / 2
    double of_step[CG_POWER_STEPS];
} cg_power_table;

static inline void cg_power_table_fill(cg_power_table *table, double power)
{
    const double doubling = pow(2, power);
    table->power = power;
    for (int n = 0; n < 4; n++)
        table->series[n] = (n > 0 ? table->series[n - 1] : 1) * (power - n) / (n + 1);
    table->of_octave[0] = pow(2, -power * CG_POWER_OCTAVES / 2);
    for (int i = 1; i < CG_POWER_OCTAVES; i++)
        table->of_octave[i] = table->of_octave[i - 1] * doubling;
    for (int i = 0; i < CG_POWER_STEPS; i++)
        table->of_step[i] = pow(1 + (i + 0.5) / CG_POWER_STEPS, power);
}

static inline double cg_power_of(const cg_power_table *table, double x)
{
    enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023, REST_BITS = FRACTION_BITS - CG_POWER_STEP_BITS };
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    const uint64_t octave = (bits >> FRACTION_BITS) - (EXPONENT_BIAS - CG_POWER_OCTAVES / 2);
    if (octave >= CG_POWER_OCTAVES)
        return pow(x, table->power);
    const uint64_t step = bits >> REST_BITS, middle_bits = (2 * step + 1) << (REST_BITS - 1);
    double middle = 0;
    memcpy(&middle, &middle_bits, sizeof middle);
    const double d = x / middle - 1, *c = table->series;
    return table->of_octave[octave] * table->of_step[step % CG_POWER_STEPS] *
           (1 + d * (c[0] + d * (c[1] + d * (c[2] + d * c[3]))));
}
