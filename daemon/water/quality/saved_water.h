// The water's part of a saved state, whose layout is CG_SAVED_* in shaders/water/quality/layout.h. Its length follows
// the number of segments.
#pragma once
#include "base/error.h"
#include "water/model/model.h"

typedef struct cg_saved_water {
    double *values; // [length]
    size_t length;
} cg_saved_water;

size_t cg_saved_water_length(int node_count, int queue_count, size_t segment_count);

// The length, with zeros at the end, at which it goes to a client. It grows in large steps, so that the states of like
// runs are nearly always of one length.
size_t cg_saved_water_padded_length(const cg_model *model, size_t length);

// Fails with CG_ERR_INPUT if these numbers are not water of this model. Otherwise it cuts off the padding.
cg_status cg_saved_water_check(const cg_model *model, cg_saved_water *water, cg_error *err);

// Whether checked water is of this type of analysis.
bool cg_saved_water_suits(const cg_saved_water *water, const cg_quality_options *options);
