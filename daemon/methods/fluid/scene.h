// Reads the scene of fluid.simulate, given in full or by the name of a built-in one.
#pragma once
#include "fluid/simulation.h"
#include "rpc/call.h"

// Sets the scene, whose shapes last as long as the call, and the options' duration and steadiness. The call's own
// cells, duration and steady replace the scene's.
cg_status cg_fluid_scene_param(cg_call *call, cg_fluid_scene *scene, cg_fluid_options *options, cg_error *err);
