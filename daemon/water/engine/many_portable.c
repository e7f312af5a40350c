#define CG_ENGINE cg_many_portable
#include "water/engine/many.h"
