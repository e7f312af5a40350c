// A link's state and setting, and the ways in which they are changed from outside the hydraulics.
#ifndef CG_WATER_LINKS_H
#define CG_WATER_LINKS_H
#include "shaders/water/logic/overrides.h"

#define HAS(flag) ((OWN(flags) & (flag)) != 0)
// A plain value (edit_list.h), or a link's `resistance` or `minor`: the scenario's own where the job varies it.
#define VARIED(name, i) (JOB(varies_##name) != 0 ? STATE(name, i) : TABLE(name, i))
#define LINK(name, k) VARIED(name, k)
#define LOAD_VARIED(name, i) (JOB(varies_##name) != 0 ? LOAD(name, i) : cg_uniform(TABLE(name, i)))
#define WIDE_VARIED(name, i) (JOB(varies_##name) != 0 ? WIDE(name, i) : WIDE_TABLE(name, i))
// Likewise for the lists of shapes in edit_list.h.
#define TANK(name, tank) (JOB(varies_tanks) != 0 ? STATE(name, tank) : TABLE(name, tank))
#define PUMP(name, pump) (JOB(varies_curves) != 0 ? STATE(name, pump) : TABLE(name, pump))
#define CG_ASKED_ACCURACY (JOB(varies_accuracy) != 0 ? STATE(parameter, CG_ACCURACY) : NET(accuracy))

// Steps that one thread takes for one link return these bits, and CG_DEPARTED_* ones, for its team to combine.
#define CG_CHANGED 4096
#define CG_DEPARTURES (CG_CHANGED - 1)
#define CG_ENDS_STARVATION 8192 // a link has opened to a demand that hung on closed links
#define CG_QUIRKS_FROM_BIT 14

// A link's law, linearised: its next flow is intercept_cfs + conductance * (head at start - head at end).
CG_STRUCT(cg_line)
{
    double conductance, intercept_cfs;
};

CG_FN cg_line cg_line_of(double conductance, double intercept_cfs)
{
    cg_line line;
    line.conductance = conductance;
    line.intercept_cfs = intercept_cfs;
    return line;
}

// The tangent to a law at the present flow.
CG_FN cg_line cg_tangent(double flow_cfs, double loss_ft, double gradient)
{
    return cg_line_of(1.0 / gradient, flow_cfs - loss_ft / gradient);
}

CG_FN void cg_change_sparse(cg_lane s, int place, double value)
{
    BLOCK(place) = value;
    STATE(is_changed, (place - JOB(sparse_at)) / CG_SPARSE_BLOCK) = 1.0;
}

CG_FN int cg_end_s(cg_lane s)
{
    return OWN(start_s) + JOB(duration_s);
}

CG_FN int cg_code_of(cg_lane s, int k)
{
    return cg_int(STATE(link_code, k));
}

CG_FN int cg_state_of(cg_lane s, int k)
{
    return (cg_code_of(s, k) & (CG_DEAD - 1)) >> 1;
}

// CG_CLOSED, CG_OPEN or CG_ACTIVE.
CG_FN int cg_status_of(cg_lane s, int k)
{
    int state = cg_state_of(s, k);
    return state <= CG_CLOSED ? CG_CLOSED : state == CG_ACTIVE || state == CG_BACKWARDS ? CG_ACTIVE : CG_OPEN;
}

// One of EPANET's faults has acted, at a link, or at link_count plus a tank. Returns the bit for the team to combine.
CG_FN int cg_note_quirk(cg_lane s, int quirk, int element)
{
    if (JOB(is_batch) == 0) {
        STATE(quirks, element) = cg_double(cg_int(STATE(quirks, element)) | 1 << quirk);
        if ((OWN(quirks) & 1 << quirk) == 0)
            STATE(quirk_time_s, quirk) = cg_double(OWN(time_s));
    }
    return 1 << (CG_QUIRKS_FROM_BIT + quirk);
}

CG_FN int cg_last_order(cg_lane s, int k)
{
    return JOB(tracks_orders) != 0 ? cg_int(STATE(last_order, k)) : CG_ORDER_NONE;
}

CG_FN void cg_record_order(cg_lane s, int k, int order)
{
    if (JOB(tracks_orders) != 0 && cg_last_order(s, k) != order)
        CHANGE(last_order, k, cg_double(order));
}

CG_FN bool cg_is_held(cg_lane s, int k)
{
    return (cg_code_of(s, k) & CG_HELD) != 0;
}

CG_FN bool cg_is_dead(cg_lane s, int k)
{
    return cg_code_of(s, k) >= CG_DEAD;
}

CG_FN void cg_set_code_bit(cg_lane s, int k, int bit, bool on)
{
    CHANGE(link_code, k, cg_double((cg_code_of(s, k) & ~bit) | (on ? bit : 0)));
}

CG_FN int cg_set_state(cg_lane s, int k, int state)
{
    int before = cg_state_of(s, k);
    if (state == before)
        return 0;
    CHANGE(link_code, k, STATE(link_code, k) + cg_double(2 * (state - before)));
    if (JOB(is_batch) == 0 && OWN(phase) == CG_PHASE_TRIAL)
        STATE(flips, k) += 1.0;
    return CG_CHANGED;
}

CG_FN double cg_setting_of(cg_lane s, int k)
{
    return k < NET(pipe_slots) ? CG_NO_SETTING : STATE(setting, k - NET(pipe_slots));
}

CG_FN double cg_head_drop_ft(cg_lane s, int k)
{
    return STATE(head_ft, TABLE(link_from, k)) - STATE(head_ft, TABLE(link_to, k));
}

CG_FN int cg_pump_law(cg_lane s, int pump)
{
    return JOB(varies_curves) != 0 ? cg_int(STATE(pump_law, pump)) : TABLE(pump_law, pump);
}

CG_FN int cg_device_curve(cg_lane s, int device)
{
    return JOB(varies_curves) != 0 ? cg_int(STATE(device_curve, device)) : TABLE(device_curve, device);
}

CG_FN bool cg_is_constant_power(cg_lane s, int k)
{
    return TABLE(link_type, k) == CG_PUMP && cg_pump_law(s, k - NET(pipe_slots)) == CG_PUMP_CONSTANT_POWER;
}

// A PRV, PSV or FCV that has a setting.
CG_FN bool cg_regulates(cg_lane s, int k)
{
    int type = TABLE(link_type, k);
    return (type == CG_PRV || type == CG_PSV || type == CG_FCV) && cg_setting_of(s, k) != CG_NO_SETTING;
}

// The flow from which Newton's method starts: 1 ft/s, or a pump's design flow.
CG_FN double cg_starting_flow_cfs(cg_lane s, int k)
{
    if (cg_state_of(s, k) <= CG_CLOSED)
        return CG_TINY;
    if (TABLE(link_type, k) == CG_PUMP)
        return cg_setting_of(s, k) * PUMP(pump_design_cfs, k - NET(pipe_slots));
    return cg_area_ft2(LINK(diameter_ft, k));
}

// Imposes a state and a setting. A constant-power pump has no law near zero flow, so it restarts at 1 cfs; EPANET
// leaves that out for pressure controls, and also keeps a PCV's former opening there (CG_QUIRK_PCV_CONTROL).
CG_FN int cg_impose(cg_lane s, int k, int state, double setting, int cause, int cause_index)
{
    bool opens = cg_state_of(s, k) <= CG_CLOSED && state > CG_CLOSED;
    if (state == cg_state_of(s, k) && setting == cg_setting_of(s, k))
        return 0;
    cg_set_state(s, k, state);
    if (k >= NET(pipe_slots))
        STATE(setting, k - NET(pipe_slots)) = setting;
    if (k >= NET(pipe_slots) && JOB(is_corrected) != 0 && setting != CG_NO_SETTING)
        STATE(latest_setting, k - NET(pipe_slots)) = setting;
    if (k >= NET(pipe_slots) && (OWN(phase) != CG_PHASE_TRIAL || JOB(is_corrected) != 0))
        STATE(opening, k - NET(pipe_slots)) = setting;
    if (k >= NET(pipe_slots) && OWN(phase) != CG_PHASE_TRIAL) {
        bool has_base_flow = HAS(CG_IS_WARM) && STATE(flow_cfs, k) > NET(flow_tolerance_cfs);
        if (opens && cg_is_constant_power(s, k) && !has_base_flow)
            STATE(flow_cfs, k) = 1.0;
    }
    // A warm start gives a link that may open the flow to start from, which must not count as a change if it does not.
    if (HAS(CG_IS_WARM) && OWN(phase) == CG_PHASE_START && state <= CG_CLOSED && cause != CG_BY_SCENARIO)
        STATE(flow_cfs, k) = CG_TINY;
    if (JOB(is_batch) == 0) {
        STATE(cause, k) = cg_double(cause + CG_CAUSES * cause_index);
        STATE(cause_instant, k) = cg_double(OWN(instant));
    }
    int gave = JOB(watches_links) != 0 ? cg_given_at(STATE(link_watch, k), OWN(time_s)) : CG_GAVE_NOTHING;
    return cg_is_override(gave, cause, state) ? CG_CHANGED | CG_OVERRODE_SCENARIO : CG_CHANGED;
}

// Whether this state and setting would outlast the next check of a link that the hydraulics have shut or throttled.
CG_FN bool cg_order_matters(cg_lane s, int k, int state, double setting)
{
    return setting != cg_setting_of(s, k) ||
           (setting == CG_NO_SETTING && (state == CG_CLOSED) != (cg_state_of(s, k) == CG_CLOSED));
}

// What a control or a rule imposes. `order` is CG_ORDER_BY_LOGIC or CG_ORDER_STARTED.
CG_FN int cg_obey(cg_lane s, int k, int state, double setting, int order, int cause, int cause_index)
{
    int found = cg_impose(s, k, state, setting, cause, cause_index);
    if (found != 0)
        cg_record_order(s, k, order);
    return found;
}

// A control or a rule that leaves its link as it is still replaces the order of an earlier one.
CG_FN void cg_repeat_order(cg_lane s, int k, int order)
{
    if (cg_last_order(s, k) >= CG_ORDER_BY_LOGIC)
        cg_record_order(s, k, order);
}

// Takes note of what the whole team's steps returned, and says whether a link changed.
CG_FN bool cg_take_changes(cg_lane s, int all_found, int flags_if_changed)
{
    OWN(departures) |= all_found & CG_DEPARTURES;
    OWN(quirks) |= all_found >> CG_QUIRKS_FROM_BIT;
    if ((all_found & CG_CHANGED) == 0)
        return false;
    OWN(flags) |= flags_if_changed;
    return true;
}

// The same from what this thread's returned. Also a barrier.
CG_FN bool cg_gather_changes(cg_lane s, int found, int flags_if_changed)
{
    return cg_take_changes(s, cg_team_or(s, found), flags_if_changed);
}

#endif
