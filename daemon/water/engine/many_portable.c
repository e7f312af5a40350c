#define CG_ENGINE cg_many_portable
#define CG_INSTRUCTION_SET "portable"
#include "water/engine/many.h"
