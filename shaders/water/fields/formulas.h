// The fields that need no lane, so that the host also takes them from a model or a saved state.
#ifndef CG_WATER_FIELD_FORMULAS_H
#define CG_WATER_FIELD_FORMULAS_H
#include "shaders/water/layout.h"

// The solver has two states beyond EPANET's.
CG_FN int cg_reported_state(int state, int link_type)
{
    if (state == CG_BACKWARDS)
        return CG_ACTIVE;
    return state != CG_YIELDED ? state : link_type == CG_FCV ? CG_SHORT_OF_FLOW : CG_SHORT_OF_PRESSURE;
}

CG_FN int cg_reported_status(int reported_state)
{
    return reported_state <= CG_CLOSED   ? CG_STATUS_CLOSED
           : reported_state == CG_ACTIVE ? CG_STATUS_ACTIVE
                                         : CG_STATUS_OPEN;
}

CG_FN double cg_reported_setting(int link_type, double roughness, double setting)
{
    return link_type <= CG_PIPE ? roughness : setting == CG_NO_SETTING ? 0.0 : setting;
}

#endif
