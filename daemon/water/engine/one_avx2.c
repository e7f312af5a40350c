#define CG_ENGINE cg_one_avx2
#define CG_INSTRUCTION_SET "avx2"
#include "water/engine/one.h"
