#define CG_ENGINE cg_one_avx512
#define CG_INSTRUCTION_SET "avx512"
#include "water/engine/one.h"
