// The part of the engine's C prelude that needs no vectors: enough for its constants and formulas.
#pragma once
#include <math.h>
#include <stdbool.h>

#define CG_FN static inline
#define cg_int(x) ((int)(x))
#define cg_double(x) ((double)(x))
#define cg_log(x) log(x)
#define cg_pow(x, power) pow(x, power)
#define cg_is_nan(x) (!isfinite(x))
#define CG_NAN ((double)NAN)

#include "shaders/water/fields/formulas.h"
#include "shaders/water/laws/formulas.h"
