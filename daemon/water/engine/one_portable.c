#define CG_ENGINE cg_one_portable
#include "water/engine/one.h"
