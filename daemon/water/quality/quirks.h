// EPANET's faults in water quality, as bits of a quirk log. quirks.c says what each is.
#pragma once
#include "water/report/quirks.h"

enum {
    CG_QUIRK_EMPTY_CHECK_VALVE = CG_QUIRK_FIRST_OF_QUALITY,
    CG_QUIRK_WRONG_END,
    CG_QUIRK_BACKWARD_TRICKLE,
    CG_QUIRK_IDLE_JUNCTION,
    CG_QUIRK_NO_FLOW_YET,
    CG_QUIRK_RESERVOIR_SOURCE,
    CG_QUIRK_RESERVOIR_SETPOINT,
    CG_QUIRK_TRACE_START,
    CG_QUIRK_LEVEL_TANK,
    CG_QUIRK_MEAN_RATES,
};
