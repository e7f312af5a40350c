// EPANET's constants for water quality, rounded as it rounds them. Qualities stay in the file's units throughout, and
// a "mass" is a quality times cubic feet until it is reported.
#pragma once

#define CG_LITRES_PER_FT3 28.317
#define CG_STAGNANT_CFS (0.005 / 448.831)          // a smaller flow has no direction and drives no source
#define CG_IDLE_DEMAND_CFS (CG_STAGNANT_CFS / 100) // not EPANET's: a smaller demand is rounding error
#define CG_SECONDS_PER_DAY 86400.0
#define CG_SECONDS_PER_HOUR 3600.0
#define CG_TRACE_PERCENT 100.0
