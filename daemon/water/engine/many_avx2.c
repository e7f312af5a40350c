#define CG_ENGINE cg_many_avx2
#include "water/engine/many.h"
