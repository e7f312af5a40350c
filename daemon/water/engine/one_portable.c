#define CG_ENGINE cg_one_portable
#define CG_INSTRUCTION_SET "portable"
#include "water/engine/one.h"
