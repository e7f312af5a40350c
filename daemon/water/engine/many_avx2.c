#define CG_ENGINE cg_many_avx2
#define CG_INSTRUCTION_SET "avx2"
#include "water/engine/many.h"
