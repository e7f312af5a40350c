#include "water/quality/wall.h"

#include "water/quality/constants.h"

#include <float.h>
#include <string.h>

#define UNLIMITED_TRANSFER_FT_PER_S 1e10

enum {
    FRACTION_BITS = DBL_MANT_DIG - 1,
    EXPONENT_OF_ONE = DBL_MAX_EXP - 1,
    LOWEST_OCTAVE = -16,
    SERIES_TERMS = sizeof((cg_power){0}.series) / sizeof(double),
};

static void tabulate_power(cg_power *power, double exponent)
{
    power->exponent = exponent;
    double binomial = 1;
    for (int i = 0; i < SERIES_TERMS; i++)
        power->series[i] = binomial *= (exponent - i) / (i + 1);
    for (int i = 0; i < CG_POWER_OCTAVES; i++)
        power->of_octave[i] = pow(2, exponent * (i + LOWEST_OCTAVE));
    for (int i = 0; i < CG_POWER_SLICES; i++) {
        double middle = 1 + (i + 0.5) / CG_POWER_SLICES;
        power->of_slice[i] = pow(middle, exponent);
        power->inverse_of_slice[i] = 1 / middle;
    }
}

// x = 2^octave * slice * (1 + r) with |r| < 1/256, so five terms of the binomial series are exact to rounding.
static inline double raise_to(const cg_power *power, double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    uint64_t octave = (bits >> FRACTION_BITS) - (EXPONENT_OF_ONE + LOWEST_OCTAVE);
    if (octave >= CG_POWER_OCTAVES)
        return pow(x, power->exponent);
    uint64_t slice = (bits >> (FRACTION_BITS - CG_POWER_SLICE_BITS)) % CG_POWER_SLICES;
    bits = bits % (1ULL << FRACTION_BITS) | (uint64_t)EXPONENT_OF_ONE << FRACTION_BITS;
    double mantissa;
    memcpy(&mantissa, &bits, sizeof mantissa);

    const double *a = power->series;
    double r = mantissa * power->inverse_of_slice[slice] - 1, r2 = r * r;
    double series = 1 + a[0] * r + r2 * (a[1] + a[2] * r + r2 * (a[3] + a[4] * r));
    return power->of_octave[octave] * power->of_slice[slice] * series;
}

// The exponents are rounded as in EPANET.
void cg_wall_model_init(cg_wall_model *shared, const cg_model *model)
{
    double diffusivity = model->quality.diffusivity_ft2_per_s;
    shared->model = model;
    shared->schmidt = diffusivity > 0 ? model->options.viscosity_ft2_per_s / diffusivity : 0;
    shared->turbulent_factor = 0.0149 * pow(shared->schmidt, 0.333);
    tabulate_power(&shared->turbulent, 0.88);
    tabulate_power(&shared->laminar, 0.667);
}

cg_wall cg_wall_of_pipe(const cg_wall_model *shared, const cg_link *pipe)
{
    const double diameter_ft = pipe->diameter_ft;
    const cg_model *model = shared->model;
    double diffusivity = model->quality.diffusivity_ft2_per_s, length_per_ft = model->units.length_per_ft;
    double area_per_volume = 4 / diameter_ft;
    // A coefficient of order 0 is a mass per area, and one of order 1 a speed.
    double to_feet =
        model->quality.wall_order == 0 ? length_per_ft * length_per_ft / CG_LITRES_PER_FT3 : 1 / length_per_ft;
    double reynolds_per_cfs = 1 / (M_PI_4 * diameter_ft * model->options.viscosity_ft2_per_s);
    return (cg_wall){
        .reynolds_per_cfs = reynolds_per_cfs,
        .graetz_per_cfs = diameter_ft / pipe->length_ft * reynolds_per_cfs * shared->schmidt,
        .transfer_per_s = area_per_volume * (diffusivity > 0 ? diffusivity / diameter_ft : UNLIMITED_TRANSFER_FT_PER_S),
        .reaction_per_s = area_per_volume * to_feet * pipe->wall_per_day / CG_SECONDS_PER_DAY,
    };
}

// Pure diffusion in still water, Graetz's solution in laminar flow, and Notter and Sleicher's fit in turbulent flow.
static double sherwood(const cg_wall_model *shared, const cg_wall *wall, double flow_cfs)
{
    double reynolds = wall->reynolds_per_cfs * flow_cfs, graetz = wall->graetz_per_cfs * flow_cfs;
    if (reynolds >= 2300)
        return shared->turbulent_factor * raise_to(&shared->turbulent, reynolds);
    if (reynolds >= 1)
        return 3.65 + 0.0668 * graetz / (1 + 0.04 * raise_to(&shared->laminar, graetz));
    return 2;
}

void cg_wall_set_law(const cg_wall_model *shared, const cg_wall *wall, double flow_cfs, cg_kinetics *law)
{
    bool is_limited = shared->schmidt > 0;
    double transfer = wall->transfer_per_s * (is_limited ? sherwood(shared, wall, flow_cfs) : 1);
    double reaction = wall->reaction_per_s;
    if (shared->model->quality.wall_order == 0) {
        // The wall takes its fixed amount, or all that reaches it.
        law->wall_per_s = copysign(transfer, reaction);
        law->wall_cap_per_s = fabs(reaction);
    } else {
        // Transfer and reaction act in series.
        law->wall_per_s = is_limited ? reaction * transfer / (transfer + fabs(reaction)) : reaction;
    }
}
