// Writes the JSON Schemas and the manual's page of params from the descriptions in proto/methods/. See `make
// reference`.
#pragma once
#include "methods/table.h"

#include <stdio.h>

// The full description of a member that follows from the water engine's tables. It lasts until the program ends.
const cg_member *cg_derived_member(cg_derived which);

void cg_print_schema(FILE *file, const cg_method *method);
void cg_print_scenario_quantities(FILE *file); // as a Python module

void cg_print_page_start(FILE *file);
void cg_print_page_section(FILE *file, const cg_method *method);
void cg_print_page_end(FILE *file); // the params that several methods share
