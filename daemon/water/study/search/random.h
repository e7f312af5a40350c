// Random numbers for searches: SplitMix64 (Steele, Lea and Flood, 2014). A stream is named by a seed and a number, so
// work that is spread over threads draws the same whatever their count.
#pragma once
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct cg_random {
    uint64_t state;
} cg_random;

static inline uint64_t cg_random_bits(cg_random *random)
{
    uint64_t z = random->state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

static inline cg_random cg_random_stream(int seed, int number)
{
    cg_random mixer = {(uint64_t)(uint32_t)seed << 32 | (uint32_t)number};
    return (cg_random){cg_random_bits(&mixer)};
}

// From 0 up to, but without, 1.
static inline double cg_random_fraction(cg_random *random)
{
    return (double)(cg_random_bits(random) >> 11) * 0x1p-53;
}

// From 0 to count - 1.
static inline int cg_random_below(cg_random *random, int count)
{
    return (int)((cg_random_bits(random) >> 32) * (uint64_t)count >> 32);
}

static inline bool cg_random_chance(cg_random *random, double probability)
{
    return cg_random_fraction(random) < probability;
}

// Evenly on a logarithmic scale.
static inline double cg_random_between(cg_random *random, double low, double high)
{
    return low * pow(high / low, cg_random_fraction(random));
}

// Of mean 0 and standard deviation 1.
static inline double cg_random_normal(cg_random *random)
{
    const double radius = sqrt(-2 * log(1 - cg_random_fraction(random)));
    return radius * cos(2 * M_PI * cg_random_fraction(random));
}
