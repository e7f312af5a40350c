// EPANET's units. Its factors are rounded and disagree with one another; results match only with these very values.
#pragma once
#include "water/model/model.h"

// Numbered as in EPANET's binary output.
enum { CG_CFS, CG_GPM, CG_MGD, CG_IMGD, CG_AFD, CG_LPS, CG_LPM, CG_MLD, CG_CMH, CG_CMD, CG_CMS, CG_FLOW_UNIT_COUNT };
enum { CG_PSI, CG_KPA, CG_METERS, CG_BAR, CG_FEET, CG_PRESSURE_UNIT_COUNT };

// As an .inp file spells them; each list ends with NULL.
extern const char *const CG_FLOW_UNIT_WORDS[CG_FLOW_UNIT_COUNT + 1];
extern const char *const CG_PRESSURE_UNIT_WORDS[CG_PRESSURE_UNIT_COUNT + 1];

// A pressure code of CG_NONE takes the one that goes with the flow unit.
cg_units cg_units_make(int flow_code, int pressure_code, int headloss, double specific_gravity);
