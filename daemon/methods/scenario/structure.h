// A scenario's `add`, `remove` and `tariff`, which make another network of the one that a request names.
#pragma once
#include "rpc/call.h"
#include "water/document/writing/structure.h"

// Whether the field "scenario" has any of them, or defines a curve that something in the request may use.
bool cg_structure_is_given(const cg_params *params, const cg_model *model);

// Reads them from the field "scenario". What is returned lasts until the method returns.
cg_status cg_structure_param(const cg_params *params, const cg_model *model, cg_structure *out, cg_error *err);

cg_status cg_tariff_param(const cg_params *scenario, cg_tariff *out, cg_error *err); // tariff.c
