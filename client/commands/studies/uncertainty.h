// The options of the studies that draw demands and roughness at random.
#pragma once
#include "proto/options.h"

extern const cg_option cg_uncertainty_options[];
