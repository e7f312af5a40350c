#include "water/scenario/overrides.h"
#include "water/model/scalar.h"

#include "shaders/water/logic/overrides.h"

static double watch_of(const cg_period *period)
{
    int gave = period->closes ? CG_GAVE_CLOSED : CG_GAVE_OPEN;
    if (period->yields)
        gave = CG_GAVE_NOTHING;
    else if (period->sets_schedule)
        gave = CG_GAVE_SCHEDULE;
    else if (period->sets_setting)
        gave = CG_GAVE_SETTING;
    return cg_watch_of(gave, period->end_s == CG_NONE ? CG_NEVER_S : period->end_s);
}

cg_edit cg_period_watch(const cg_period *period)
{
    cg_edit edit = cg_edit_of(CG_EDIT_WATCH, period->element, CG_SET, watch_of(period));
    edit.time_s = period->start_s;
    return edit;
}

static bool is_listed(const cg_overrides *overrides, int link)
{
    for (int i = 0; i < overrides->link_count; i++)
        if (overrides->links[i] == link)
            return true;
    return false;
}

// For each link, the change that operates it and took effect last.
static void find_latest(cg_overrides *overrides, int time_s)
{
    for (int i = 0; i < overrides->notes->period_count; i++) {
        const cg_period *p = &overrides->notes->periods[i];
        if (!cg_period_operates(p) || p->start_s > time_s)
            continue;
        const cg_period **latest = &overrides->latest[p->element];
        if (!*latest || p->start_s >= (*latest)->start_s)
            *latest = p;
    }
}

// The engine gives a cause only where it changed the link.
static bool undoes(const cg_period *period, const cg_switch *change, const cg_instant *instant)
{
    if (change->cause == CG_BY_RULE && instant->time_s == period->start_s)
        return false; // rules are judged at the end of the step before
    return cg_is_override(cg_given_at(watch_of(period), instant->time_s), change->cause, instant->state[change->link]);
}

void cg_overrides_observe(cg_overrides *overrides, const cg_instant *instant)
{
    if (overrides->notes->period_count == 0)
        return;
    find_latest(overrides, instant->time_s);
    for (int i = 0; i < instant->switch_count && overrides->link_count < CG_NO_EFFECT_LISTED; i++) {
        const cg_switch *change = &instant->switches[i];
        if (is_listed(overrides, change->link))
            continue;
        const cg_period *period = overrides->latest[change->link];
        if (!period || !undoes(period, change, instant))
            continue;
        if (overrides->link_count == 0)
            overrides->first = (cg_override){period, instant->time_s, change->cause, change->cause_index};
        overrides->links[overrides->link_count++] = change->link;
    }
}
