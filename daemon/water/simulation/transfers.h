// Moves a caller's arrays to and from the rings on a GPU, without a stop in the host's rings.
#pragma once
#include "water/simulation/backend.h"

// In a slice, for the scenarios [first, end): takes the cells of the sources; and fills the outlets.
cg_status cg_take_sources_on_gpu(cg_simulation *sim, cg_gl *gl, int first, int end, cg_error *err);
cg_status cg_fill_outlets_on_gpu(cg_simulation *sim, cg_gl *gl, int first, int end, cg_error *err);

// Whether the simulation is on a GPU, and sources give all of its cells. The host's ring of cells is then not used.
bool cg_sources_give_all(const cg_simulation *sim);

// Whether the outlets take all of a result but its tallies. The host's ring then has only those.
bool cg_outlets_take_all(const cg_simulation *sim);
