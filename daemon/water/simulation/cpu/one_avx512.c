#define CG_ENGINE cg_one_avx512
#include "water/simulation/cpu/one.h"
