#define CG_ENGINE cg_one_avx2
#include "water/simulation/cpu/one.h"
