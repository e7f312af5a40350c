#define CG_ENGINE cg_many_avx512
#include "water/engine/many.h"
