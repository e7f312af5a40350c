#define CG_ENGINE cg_many_avx512
#include "water/simulation/cpu/many.h"
