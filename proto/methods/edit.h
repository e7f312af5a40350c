// A scenario's `add` and `remove`.
#pragma once
#include "proto/spec.h"

extern const cg_member cg_structure_params[];
