// Reads a scene's shapes, and the small values that they share with the rest of it.
#pragma once
#include "fluid/scene.h"
#include "rpc/call.h"

// A list of as many numbers as its description says. Leaves `out` alone if the field is absent.
cg_status cg_fluid_numbers_param(const cg_params *params, const char *name, double *out, cg_error *err);
cg_status cg_fluid_slip_param(const cg_params *params, const char *name, bool *slips, cg_error *err);

// Sets the liquid and the obstacles, which last as long as the call, of a scene that has its grid.
cg_status cg_fluid_shapes_param(const cg_params *params, cg_fluid_scene *scene, cg_error *err);
