// What follows from the shape of the space that the walls and obstacles leave.
#pragma once
#include "fluid/scene.h"

// Sets the start's full_after_s and, if it has markers, how strongly each cell evens them out. In a full box,
// shuts the parts of an inflow that lead to no outflow. Fails with CG_ERR_INPUT if that is all of one, or if a box
// with markers has an inflow into a full compartment that has no outflow.
cg_status cg_fluid_survey_compartments(cg_fluid_start *start, cg_task *task, cg_error *err);
