// Whether a control, a rule or a speed pattern undoes what a scenario gave a link. A batch asks as it goes, and a
// single run asks of each instant (daemon/water/scenario/overrides.h).
#ifndef CG_WATER_OVERRIDES_H
#define CG_WATER_OVERRIDES_H
#include "shaders/water/kinds.h"

// What the link's latest change gave it.
#define CG_GAVE_NOTHING 0 // or it says that controls and rules may act
#define CG_GAVE_CLOSED 1
#define CG_GAVE_OPEN 2
#define CG_GAVE_SETTING 3
#define CG_GAVE_SCHEDULE 4
#define CG_GAVE_KINDS 8

// `cause` has just changed the link, and left it in `state`.
CG_FN bool cg_is_override(int gave, int cause, int state)
{
    if (gave == CG_GAVE_NOTHING || cause == CG_BY_HYDRAULICS || cause == CG_BY_SCENARIO)
        return false;
    if (gave == CG_GAVE_CLOSED)
        return state != CG_CLOSED;
    if (gave == CG_GAVE_OPEN)
        return state == CG_CLOSED || state == CG_ACTIVE;
    return gave == CG_GAVE_SETTING || cause != CG_BY_PATTERN;
}

// The operand of a CG_EDIT_WATCH: both what a change gave and when it ends.
CG_FN double cg_watch_of(int gave, int end_s)
{
    return cg_double(end_s) * cg_double(CG_GAVE_KINDS) + cg_double(gave);
}

CG_FN int cg_given_at(double watch, int time_s)
{
    int end_s = cg_int(watch / cg_double(CG_GAVE_KINDS));
    return time_s < end_s ? cg_int(watch - cg_watch_of(0, end_s)) : CG_GAVE_NOTHING;
}

#endif
