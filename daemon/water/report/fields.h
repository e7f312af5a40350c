// The values of a run's fields, in the file's units. The engine works them out (shaders/water/fields/values.h).
#pragma once
#include "proto/codes.h"
#include "water/model/field_kinds.h"
#include "water/report/observed_run.h"

#include <stdint.h>

uint8_t cg_state_status(int state);

// A link's setting in the file's units; 0 for a valve that has none.
double cg_setting_reported(const cg_model *model, int link, double setting);

// Whether a node or a link has the field at all.
bool cg_field_applies(const cg_model *model, cg_field field, int element);

// The file's units per internal unit.
double cg_field_scale(const cg_model *model, cg_field field, int element);

// Nodes or links, in the order in which they are reported.
typedef struct cg_elements {
    int count;
    int *index; // [count]
} cg_elements;

// Each fills out[elements->count] for the run's latest instant. The run must have water quality if the field needs it.
void cg_field_values(const cg_observed_run *run, cg_field field, const cg_elements *elements, double *out);
void cg_field_codes(const cg_observed_run *run, cg_field field, const cg_elements *elements, uint8_t *out);
