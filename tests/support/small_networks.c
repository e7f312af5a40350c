#include "tests/support/small_networks.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct builder {
    FILE *inp;
    uint64_t random;
    int junction_count, link_count, tank_count;
    int zone_count; // junctions 0 to this are those that more may be attached to
    int zone[64];
} builder;

// SplitMix64.
static double uniform(builder *b, double low, double high)
{
    uint64_t x = b->random += 0x9E3779B97F4A7C15U;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
    x = (x ^ x >> 27) * 0x94D049BB133111EBU;
    return low + (high - low) * (double)((x ^ x >> 31) >> 11) * 0x1p-53;
}

static int below(builder *b, int count)
{
    return (int)uniform(b, 0, count);
}

static bool chance(builder *b, double probability)
{
    return uniform(b, 0, 1) < probability;
}

typedef struct name {
    char text[16];
} name;

static name named(char letter, int number)
{
    name made;
    snprintf(made.text, sizeof made.text, "%c%d", letter, number);
    return made;
}

static name add_junction(builder *b, bool has_demand)
{
    static const char *const patterns[] = {"", "DAY", "IDLE", "IDLE"};
    const name id = named('J', b->junction_count++);
    const int elevation_m = below(b, 20), demand_lps = has_demand ? 1 + below(b, 12) : 0;
    fprintf(b->inp, "[JUNCTIONS]\n%s %d %d %s\n", id.text, elevation_m, demand_lps, patterns[below(b, 4)]);
    return id;
}

static name add_zone_junction(builder *b)
{
    b->zone[b->zone_count++] = b->junction_count;
    return add_junction(b, chance(b, 0.6));
}

static name some_junction(builder *b)
{
    return named('J', b->zone[below(b, b->zone_count)]);
}

static void add_pipe(builder *b, name from, name to, double check_valve_chance)
{
    static const int lengths_m[] = {1, 10, 100, 300, 700}, diameters_mm[] = {100, 150, 200, 300};
    const bool is_check_valve = chance(b, check_valve_chance), is_turned = !is_check_valve && chance(b, 0.3);
    const int length_m = lengths_m[below(b, 5)], diameter_mm = diameters_mm[below(b, 4)];
    fprintf(b->inp, "[PIPES]\nL%d %s %s %d %d 120 0 %s\n", b->link_count++, (is_turned ? to : from).text,
            (is_turned ? from : to).text, length_m, diameter_mm, is_check_valve ? "CV" : "OPEN");
}

// Between two junctions of its own, so that it never touches a tank or another valve.
static void add_valve(builder *b, name from, name to)
{
    static const char *const types[] = {"PRV", "PSV", "FCV", "TCV", "PBV", "PRV"};
    const name inlet = add_junction(b, false), outlet = add_junction(b, false);
    const int type = below(b, 6), setting = below(b, type == 4 ? 8 : 40);
    add_pipe(b, from, inlet, 0.2);
    add_pipe(b, outlet, to, 0.2);
    fprintf(b->inp, "[VALVES]\nL%d %s %s 150 %s %d %d\n", b->link_count++, inlet.text, outlet.text, types[type],
            setting, below(b, 2));
}

static void join(builder *b, name from, name to)
{
    if (chance(b, 0.15))
        add_valve(b, from, to);
    else
        add_pipe(b, from, to, 0.1);
}

static void add_source(builder *b, name first)
{
    static const char *const curves[] = {"C 30 45\n", "C 0 60\nC 25 48\nC 60 20\n", "C 10 58\nC 30 45\nC 50 20\n"};
    const bool is_pumped = chance(b, 0.4);
    fprintf(b->inp, "[RESERVOIRS]\nR0 %d\n", is_pumped ? 0 : 40 + below(b, 30));
    if (is_pumped)
        fprintf(b->inp, "[CURVES]\n%s[PUMPS]\nU R0 %s HEAD C\n", curves[below(b, 3)], first.text);
    else
        add_pipe(b, named('R', 0), first, 0.2);
}

// It starts empty, full or between. It floats on one pipe, or has an inlet and feeds a zone of its own.
static void add_tank(builder *b)
{
    const name tank = named('T', b->tank_count++);
    const int depth_m = 1 + below(b, 4), elevation_m = 25 + below(b, 25), start = below(b, 3);
    fprintf(b->inp, "[TANKS]\n%s %d %g 0 %d %d 0\n", tank.text, elevation_m, start * 0.5 * depth_m, depth_m,
            4 + below(b, 10));
    join(b, some_junction(b), tank);
    if (chance(b, 0.6))
        join(b, tank, add_zone_junction(b));
}

char *small_network_inp(int seed)
{
    char *text = NULL;
    size_t size_bytes = 0;
    builder b = {.inp = open_memstream(&text, &size_bytes), .random = (uint64_t)seed << 32};
    fprintf(b.inp, "[OPTIONS]\nUNITS LPS\n[TIMES]\nDURATION 12\n[PATTERNS]\nDAY 0.3 0.6 1.5 1 2 0.8\n"
                   "IDLE 0 0 1 2 0 0 0 1\n");
    if (chance(&b, 0.15))
        fprintf(b.inp, "[OPTIONS]\nDEMAND MODEL PDA\nREQUIRED PRESSURE 15\n");
    if (chance(&b, 0.5))
        fprintf(b.inp, "[OPTIONS]\nTRIALS 40\n");
    add_source(&b, add_zone_junction(&b));
    for (int steps = 2 + below(&b, 7); steps > 0; steps--) {
        const name from = some_junction(&b);
        if (b.tank_count < 2 && (chance(&b, 0.3) || (steps == 1 && b.tank_count == 0)))
            add_tank(&b);
        else
            join(&b, from, add_zone_junction(&b));
    }
    for (int loops = below(&b, 3); loops > 0 && b.zone_count > 1; loops--) {
        const int first = below(&b, b.zone_count), second = (first + 1 + below(&b, b.zone_count - 1)) % b.zone_count;
        add_pipe(&b, named('J', b.zone[first]), named('J', b.zone[second]), 0.1);
    }
    fclose(b.inp);
    return text;
}
