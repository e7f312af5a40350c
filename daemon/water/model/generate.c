// Junctions fill a square grid row by row. Each is joined to its western or its northern neighbour, which makes a
// tree with many dead ends; some, and all on trunk mains, are joined to both, which closes the loops. Every choice is
// a hash of the seed and the junction, so nothing is stored. The town is designed in metres and litres per second.
#include "water/model/generate.h"

#include "water/model/units.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { TRUNK_SPACING = 12, DISTRICT_SIDE = 48 }; // in junctions
enum { WEST = 1, NORTH = 2 };
enum { DRAW_PARENT, DRAW_LOOP, DRAW_VALVE, DRAW_X, DRAW_Y, DRAW_DEMAND, DRAW_USE, DRAW_SIZE, DRAW_AGE, DRAW_GROUND };
static const double STREET_M = 90, MEAN_DEMAND_LPS = 0.1, SERVICE_HEAD_M = 75, LOW_SOURCE_M = 25;

typedef struct town {
    cg_generate_options options;
    int width, height, districts_per_side, district_count;
    double per_m, per_mm, per_lps, per_m_of_pressure; // the file's units
    double roughness_per_mm;
    FILE *out;
} town;

cg_generate_options cg_generate_defaults(int junction_count, uint64_t seed)
{
    return (cg_generate_options){
        .junction_count = junction_count, .seed = seed, .flow_code = CG_LPS, .headloss = CG_HAZEN_WILLIAMS};
}

// Uniform in [0, 1), by SplitMix64.
static double draw(const town *plan, int junction, int purpose)
{
    uint64_t z = plan->options.seed * 0xD1342543DE82EF95U +
                 ((uint64_t)junction * 16 + (uint64_t)purpose + 1) * 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return (double)((z ^ z >> 31) >> 11) * 0x1p-53;
}

static cg_point position_m(const town *plan, int junction)
{
    const int column = junction % plan->width, row = junction / plan->width;
    return (cg_point){round(STREET_M * (column + 0.5 * draw(plan, junction, DRAW_X))),
                      round(STREET_M * (plan->height - row + 0.5 * draw(plan, junction, DRAW_Y)))};
}

static double elevation_m(const town *plan, int junction)
{
    const cg_point at = position_m(plan, junction);
    const double phase = 2 * M_PI * draw(plan, 0, DRAW_GROUND);
    return round(10 * (22 + 8 * sin(at.x / 900 + phase) * cos(at.y / 1300) + 3 * sin((at.x + at.y) / 350 - phase))) /
           10;
}

static int parent_side(const town *plan, int junction)
{
    const int column = junction % plan->width, row = junction / plan->width;
    if (row % TRUNK_SPACING == 0 && column > 0)
        return WEST;
    return column % TRUNK_SPACING == 0 || draw(plan, junction, DRAW_PARENT) < 0.5 ? NORTH : WEST;
}

static int joined_sides(const town *plan, int junction)
{
    if (junction == 0 || junction >= plan->options.junction_count)
        return 0;
    const int column = junction % plan->width, row = junction / plan->width;
    const bool is_crossing = row % TRUNK_SPACING == 0 && column % TRUNK_SPACING == 0;
    const bool closes_loop = row > 0 && column > 0 && (is_crossing || draw(plan, junction, DRAW_LOOP) < 0.2);
    return closes_loop ? WEST | NORTH : parent_side(plan, junction);
}

// The trunk main nearest the middle of a district, along one axis.
static int middle_trunk(const town *plan, int district, int extent)
{
    return (2 * district + 1) * extent / (2 * plan->districts_per_side) / TRUNK_SPACING * TRUNK_SPACING;
}

static int source_junction(const town *plan, int district)
{
    return middle_trunk(plan, district / plan->districts_per_side, plan->height) * plan->width +
           middle_trunk(plan, district % plan->districts_per_side, plan->width);
}

static int tank_junction(const town *plan, int district)
{
    const int shift = plan->width > 2 * TRUNK_SPACING ? TRUNK_SPACING : (plan->width - 1) % TRUNK_SPACING;
    return source_junction(plan, district) + shift;
}

static double district_demand_lps(const town *plan)
{
    return MEAN_DEMAND_LPS * plan->options.junction_count / plan->district_count;
}

// Of the main that the link lies on, or 0 for a side street.
static double trunk_diameter_mm(const town *plan, int junction, int side)
{
    const int line = side == WEST ? junction / plan->width : junction % plan->width;
    const int extent = side == WEST ? plan->height : plan->width;
    if (line % TRUNK_SPACING != 0)
        return 0;
    if (plan->width < 2 * TRUNK_SPACING)
        return 250;
    return line == middle_trunk(plan, line * plan->districts_per_side / extent, extent) ? 450 : 300;
}

// "PRV", "TCV", or NULL for a pipe.
static const char *valve_type(const town *plan, int junction, int side)
{
    if (!plan->options.valves || draw(plan, junction, DRAW_VALVE) > 0.04 || trunk_diameter_mm(plan, junction, side) > 0)
        return NULL;
    if (side != parent_side(plan, junction))
        return "TCV";
    const bool leads_on =
        (joined_sides(plan, junction + 1) & WEST) || (joined_sides(plan, junction + plan->width) & NORTH);
    return joined_sides(plan, junction) == side && !leads_on ? "PRV" : NULL;
}

static void write_nodes(const town *plan)
{
    fputs("\n[JUNCTIONS]\n;ID Elevation Demand Pattern\n", plan->out);
    for (int i = 0; i < plan->options.junction_count; i++) {
        const double demand_lps = round(1000 * MEAN_DEMAND_LPS * (0.2 + 1.6 * draw(plan, i, DRAW_DEMAND))) / 1000;
        const char *use = draw(plan, i, DRAW_USE) < 0.85 ? " HOMES" : " WORKS";
        fprintf(plan->out, "J%d %.12g %.12g%s\n", i + 1, elevation_m(plan, i) * plan->per_m, demand_lps * plan->per_lps,
                plan->options.patterns ? use : "");
    }
    fputs("\n[RESERVOIRS]\n", plan->out);
    for (int i = 1; i <= plan->district_count; i++)
        fprintf(plan->out, "R%d %.12g\n", i, (plan->options.pumps ? LOW_SOURCE_M : SERVICE_HEAD_M) * plan->per_m);
    fputs("\n[TANKS]\n", plan->out);
    const double depth_m = 8, volume_m3 = district_demand_lps(plan) * 3.6 * 10; // ten hours' demand
    for (int i = 1; plan->options.tanks && i <= plan->district_count; i++)
        fprintf(plan->out, "T%d %.12g %.12g 0 %.12g %.12g\n", i, (SERVICE_HEAD_M - 6) * plan->per_m, 4.5 * plan->per_m,
                depth_m * plan->per_m, ceil(sqrt(4 * volume_m3 / depth_m / M_PI)) * plan->per_m);
}

// Ends a pipe's line. Age runs from 0 for new to 1.
static void write_pipe_sizes(const town *plan, double length_m, double diameter_mm, double age)
{
    const double decades = floor(5 * age);
    const double roughness[] = {[CG_HAZEN_WILLIAMS] = 140 - 10 * decades,
                                [CG_DARCY_WEISBACH] = (0.05 + 0.2 * decades) * plan->roughness_per_mm,
                                [CG_CHEZY_MANNING] = 0.009 + 0.001 * decades};
    fprintf(plan->out, " %.12g %.12g %.12g\n", length_m * plan->per_m, diameter_mm * plan->per_mm,
            roughness[plan->options.headloss]);
}

static void write_street(const town *plan, int junction, int side, const char *valve)
{
    const int neighbour = junction - (side == WEST ? 1 : plan->width);
    fprintf(plan->out, "%c%d%c J%d J%d", valve ? 'V' : 'P', junction + 1, side == WEST ? 'W' : 'N', neighbour + 1,
            junction + 1);
    if (valve) {
        const bool is_throttle = side != parent_side(plan, junction);
        fprintf(plan->out, " %.12g %s %.12g\n", 100 * plan->per_mm, valve,
                is_throttle ? 20 : 25 * plan->per_m_of_pressure);
        return;
    }
    const cg_point from = position_m(plan, neighbour), to = position_m(plan, junction);
    const double trunk_mm = trunk_diameter_mm(plan, junction, side),
                 street_mm = draw(plan, junction, DRAW_SIZE) < 0.4 ? 100 : 150;
    write_pipe_sizes(plan, round(hypot(to.x - from.x, to.y - from.y)), trunk_mm > 0 ? trunk_mm : street_mm,
                     draw(plan, junction, DRAW_AGE));
}

static void write_streets(const town *plan, bool valves)
{
    for (int i = 0; i < plan->options.junction_count; i++)
        for (int side = WEST; side <= NORTH; side++)
            if ((joined_sides(plan, i) & side) && (valve_type(plan, i, side) != NULL) == valves)
                write_street(plan, i, side, valve_type(plan, i, side));
}

static void write_links(const town *plan)
{
    const double feed_mm = 50 * ceil(0.7 * sqrt(district_demand_lps(plan))); // about 1 m/s
    fputs("\n[PIPES]\n;ID From To Length Diameter Roughness\n", plan->out);
    write_streets(plan, false);
    fputs("TWIN J1 J2", plan->out);
    write_pipe_sizes(plan, 150, 150, 0);
    for (int i = 0; i < plan->district_count; i++) {
        if (!plan->options.pumps) {
            fprintf(plan->out, "PR%d R%d J%d", i + 1, i + 1, source_junction(plan, i) + 1);
            write_pipe_sizes(plan, 200, feed_mm, 0);
        }
        if (plan->options.tanks) {
            fprintf(plan->out, "PT%d T%d J%d", i + 1, i + 1, tank_junction(plan, i) + 1);
            write_pipe_sizes(plan, 200, feed_mm, 0);
        }
    }
    fputs("\n[PUMPS]\n", plan->out);
    for (int i = 0; plan->options.pumps && i < plan->district_count; i++)
        fprintf(plan->out, "U%d R%d J%d HEAD LIFT\n", i + 1, i + 1, source_junction(plan, i) + 1);
    fputs("\n[VALVES]\n", plan->out);
    write_streets(plan, true);
}

static void write_operation(const town *plan)
{
    const cg_generate_options *options = &plan->options;
    if (options->pumps)
        fprintf(plan->out, "\n[CURVES]\nLIFT %.12g %.12g\n", 1.4 * district_demand_lps(plan) * plan->per_lps,
                (SERVICE_HEAD_M - LOW_SOURCE_M + 2) * plan->per_m);
    if (options->patterns)
        fputs("\n[PATTERNS]\n"
              "HOMES 0.5 0.4 0.35 0.35 0.45 0.75 1.3 1.6 1.5 1.25 1.1 1.05\n"
              "HOMES 1.1 1.05 1 1 1.15 1.4 1.55 1.45 1.25 1.05 0.8 0.6\n"
              "WORKS 0.4 0.4 0.4 0.4 0.4 0.5 0.9 1.4 1.7 1.7 1.7 1.7\n"
              "WORKS 1.6 1.7 1.7 1.6 1.5 1.1 0.8 0.6 0.5 0.5 0.4 0.4\n",
              plan->out);
    if (!options->controls)
        return;
    fputs("\n[CONTROLS]\nLINK TWIN CLOSED AT TIME 2:00\n", plan->out);
    for (int i = 1; options->tanks && options->pumps && i <= plan->district_count; i++)
        fprintf(plan->out, "LINK U%d OPEN IF NODE T%d BELOW %.12g\nLINK U%d CLOSED IF NODE T%d ABOVE %.12g\n", i, i,
                3 * plan->per_m, i, i, 7 * plan->per_m);
    fputs("\n[RULES]\nRULE REOPEN\nIF SYSTEM CLOCKTIME >= 6 AM\nTHEN PIPE TWIN STATUS IS OPEN\n", plan->out);
}

static void write_place(const town *plan, char letter, int number, int junction, double offset_m)
{
    const cg_point at = position_m(plan, junction);
    fprintf(plan->out, "%c%d %ld %ld\n", letter, number, lround((at.x + offset_m) * plan->per_m),
            lround((at.y + offset_m) * plan->per_m));
}

static void write_town(const town *plan)
{
    static const char *const FORMULAS[] = {"H-W", "D-W", "C-M"};
    const cg_generate_options *options = &plan->options;
    fprintf(plan->out, "[TITLE]\nGenerated town: %d junctions, seed %llu\n", options->junction_count,
            (unsigned long long)options->seed);
    write_nodes(plan);
    write_links(plan);
    write_operation(plan);
    fprintf(plan->out, "\n[TIMES]\nDURATION %d:00\n\n[OPTIONS]\nUNITS %s\nHEADLOSS %s\n\n[COORDINATES]\n",
            options->duration_h, CG_FLOW_UNIT_WORDS[options->flow_code], FORMULAS[options->headloss]);
    for (int i = 0; i < options->junction_count; i++)
        write_place(plan, 'J', i + 1, i, 0);
    for (int i = 0; i < plan->district_count; i++) {
        write_place(plan, 'R', i + 1, source_junction(plan, i), -STREET_M / 3);
        if (options->tanks)
            write_place(plan, 'T', i + 1, tank_junction(plan, i), STREET_M / 3);
    }
    fputs("\n[END]\n", plan->out);
}

static town plan_town(const cg_generate_options *options)
{
    const cg_units metric = cg_units_make(CG_LPS, CG_NONE, CG_DARCY_WEISBACH, 1);
    const cg_units units = cg_units_make(options->flow_code, CG_NONE, CG_DARCY_WEISBACH, 1);
    const int width = (int)ceil(sqrt(options->junction_count));
    const int per_side = width > DISTRICT_SIDE ? (width + DISTRICT_SIDE / 2) / DISTRICT_SIDE : 1;
    return (town){.options = *options,
                  .width = width,
                  .height = (options->junction_count + width - 1) / width,
                  .districts_per_side = per_side,
                  .district_count = per_side * per_side,
                  .per_m = units.length_per_ft / metric.length_per_ft,
                  .per_mm = units.diameter_per_ft / metric.diameter_per_ft,
                  .per_lps = units.flow_per_cfs / metric.flow_per_cfs,
                  .per_m_of_pressure = units.pressure_per_ft / metric.pressure_per_ft,
                  .roughness_per_mm = units.roughness_per_internal / metric.roughness_per_internal};
}

cg_status cg_generate_inp(const cg_generate_options *options, char **text, size_t *size_bytes, cg_error *err)
{
    *text = NULL;
    if (options->junction_count < 2 || options->junction_count > CG_GENERATE_MAX_JUNCTIONS)
        return cg_fail(err, CG_ERR_INPUT, "a generated town has from 2 to %d junctions", CG_GENERATE_MAX_JUNCTIONS);
    if (options->flow_code < 0 || options->flow_code >= CG_FLOW_UNIT_COUNT || options->headloss < 0 ||
        options->headloss > CG_CHEZY_MANNING)
        return cg_fail(err, CG_ERR_INPUT, "unknown flow unit or head-loss formula for a generated town");
    town plan = plan_town(options);
    plan.out = open_memstream(text, size_bytes);
    if (plan.out) {
        write_town(&plan);
        const bool failed = ferror(plan.out);
        if (fclose(plan.out) == 0 && !failed && *text)
            return CG_OK;
    }
    free(*text);
    *text = NULL;
    return cg_fail(err, CG_ERR_MEMORY, "no memory for a town of %d junctions", options->junction_count);
}
