#define CG_ENGINE cg_many_avx512
#define CG_INSTRUCTION_SET "avx512"
#include "water/engine/many.h"
