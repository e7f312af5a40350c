// Where liquid enters and leaves the box.
//
// An inflow is a no-slip wall whose faces have a given velocity. Beyond an outflow lie cells that are always empty, so
// that it is like a free surface that stays in its place: the pressure is zero there, and the velocity has no gradient.
#pragma once
#include "fluid/scene.h"

// Opens the walls, once the obstacles and the liquid are in place. Fails with CG_ERR_INPUT for an opening that the
// grid misses or that obstacles block.
cg_status cg_fluid_open_walls(const cg_fluid_scene *scene, cg_fluid_start *start, cg_task *task, cg_error *err);

// The most markers that can enter in one step.
int cg_fluid_most_arrivals(const cg_fluid_start *start);

// Lists the markers that enter between two times, where they are at the second, and returns how many.
int cg_fluid_list_arrivals(const cg_fluid_scene *scene, const cg_fluid_start *start, double from_s, double to_s,
                           cg_fluid_point *arrivals);
