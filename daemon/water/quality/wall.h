// The wall reaction of a pipe, for the host.
#pragma once
#include "water/quality/prelude.h"

#define cg_abs(x) fabs(x)
#include "shaders/water/quality/wall.h"

static inline cg_wall_model cg_wall_model_of(const cg_model *model)
{
    const double viscosity = model->options.viscosity_ft2_per_s, diffusivity = model->quality.diffusivity_ft2_per_s;
    const double length_per_ft = model->units.length_per_ft;
    return (cg_wall_model){.viscosity_ft2_per_s = viscosity,
                           .diffusivity_ft2_per_s = diffusivity,
                           .turbulent_factor = diffusivity > 0 ? 0.0149 * pow(viscosity / diffusivity, 0.333) : 0,
                           .to_feet = model->quality.wall_order == 0 ? length_per_ft * length_per_ft / CG_LITRES_PER_FT3
                                                                     : 1 / length_per_ft,
                           .order = model->quality.wall_order};
}
