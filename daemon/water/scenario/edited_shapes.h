// For edited_model.c: the edits to elevations, tanks, curves, controls and prices, and what follows from them. Each
// means what it means to the engine, in shaders/water/round/shapes.h.
#pragma once
#include "water/scenario/scenario.h"

// Returns false for an edit of another kind. `points` are a CG_EDIT_CURVE's, for which the model has room.
bool cg_shape_edit_model(cg_model *model, const cg_model *original, const cg_edit *edit, const double *points);

// Once all edits are made. An array that is not the original's is the model's to change.
void cg_shape_finish_model(cg_model *model, const cg_model *original);
