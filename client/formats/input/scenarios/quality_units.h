// The units of a table's columns of water quality. Some suit only one type of source, or one type of quality.
#pragma once
#include "client/formats/input/tables/known_network.h"
#include "water/scenario/properties.h"

bool cg_is_quantity_of_quality(cg_property_quantity quantity);

typedef struct cg_quality_unit {
    char text[80];
} cg_quality_unit;

// The unit that the daemon takes. `type` is the source_type of a strength, or the quality_type of a quality.
// `description` is the network's.
cg_quality_unit cg_quality_unit_wanted(const cJSON *description, cg_property_quantity quantity, const char *type);

// What to multiply values in `given` by for `wanted`; NaN if they measure different things.
double cg_quality_unit_factor(const char *given, const char *wanted);
