// The faces where obstacles can touch liquid.
#pragma once
#include "fluid/scene.h"

enum { CG_OBSTACLE_SHIFT = 8 }; // while obstacles are laid, a cell's ground has its obstacle's index from this bit up

// Makes the start's contacts, and takes those indices out of the ground.
cg_status cg_fluid_list_contacts(cg_fluid_start *start, cg_task *task, cg_error *err);
