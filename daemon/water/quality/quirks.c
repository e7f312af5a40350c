#include "water/quirks.h"

const cg_quirk_kind cg_quality_quirks[CG_QUIRK_BITS - CG_QUIRK_FIRST_OF_QUALITY] = {0};
