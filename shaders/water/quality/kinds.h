// The kinds of water quality, of source and of tank, EPANET's constants, and its faults.
#ifndef CG_QUALITY_KINDS_H
#define CG_QUALITY_KINDS_H
#include "shaders/water/kinds.h"
#include "shaders/water/laws/constants.h"

#ifdef GL_core_profile // C has these as enums, in water/model/model.h
const int CG_QUALITY_NONE = 0, CG_QUALITY_CHEMICAL = 1, CG_QUALITY_AGE = 2, CG_QUALITY_TRACE = 3;
const int CG_SOURCE_NONE = 0, CG_SOURCE_CONCENTRATION = 1, CG_SOURCE_MASS = 2, CG_SOURCE_SETPOINT = 3;
const int CG_MIX_COMPLETE = 0, CG_MIX_TWO_ZONES = 1, CG_MIX_FIFO = 2, CG_MIX_LIFO = 3;
#endif

// Rounded as EPANET rounds them.
#define CG_LITRES_PER_FT3 CG_RATIO(28317, 1000)
#define CG_STAGNANT_CFS CG_RATIO(5, 448831)          // 0.005 gpm: a smaller flow has no direction and drives no source
#define CG_IDLE_DEMAND_CFS (CG_STAGNANT_CFS / 100.0) // not EPANET's: a smaller demand is rounding error
#define CG_SECONDS_PER_HOUR 3600.0
#define CG_TRACE_PERCENT 100.0

// Bits of a quirk log. daemon/water/quality/quirks.c says what each is.
#define CG_QUIRK_EMPTY_CHECK_VALVE 16
#define CG_QUIRK_WRONG_END 17
#define CG_QUIRK_BACKWARD_TRICKLE 18
#define CG_QUIRK_IDLE_JUNCTION 19
#define CG_QUIRK_NO_FLOW_YET 20
#define CG_QUIRK_RESERVOIR_SOURCE 21
#define CG_QUIRK_RESERVOIR_SETPOINT 22
#define CG_QUIRK_TRACE_START 23
#define CG_QUIRK_LEVEL_TANK 24
#define CG_QUIRK_MEAN_RATES 25

#endif
