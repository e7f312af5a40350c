// --crs: the coordinate reference system of a network's coordinates, which its file does not name.
#pragma once
#include "proto/options.h"

// clang-format off
#define CG_CRS_OPTION {"crs", CG_OPTION_TEXT, "EPSG:N", "the system of the coordinates, for .gpkg and .geojson", NULL}
// clang-format on

// Fails if --crs is given, but is no EPSG code or there is no output that it applies to.
cg_status cg_crs_check(const cg_arguments *arguments, bool has_gis_output, cg_error *err);

int cg_crs_epsg(const cg_arguments *arguments); // the code; 0 without a valid one
