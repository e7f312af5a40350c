// The options of the studies that draw demands and roughness at random.
#pragma once
#include "client/cli/options.h"

extern const cg_option cg_uncertainty_options[];
