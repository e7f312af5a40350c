// Where a substance enters the network: sources, the traced node and reservoirs.
#ifndef CG_QUALITY_SOURCES_H
#define CG_QUALITY_SOURCES_H

// As in [SOURCES], a strength without a type is a concentration.
CG_FN int cg_source_type_of(cg_stage s, int node)
{
    return WHOLE(source_type, node) == CG_SOURCE_NONE ? CG_SOURCE_CONCENTRATION : WHOLE(source_type, node);
}

// With its pattern's factor at the start of the hydraulic step.
CG_FN double cg_source_strength(cg_stage s, int node)
{
    return REAL(source_strength, node) * REAL(factor, WHOLE(source_pattern, node) + 1);
}

CG_FN bool cg_source_acts(cg_stage s, int node, double outflow_cfs)
{
    return cg_has_source(s, node) && outflow_cfs > CG_STAGNANT_CFS;
}

// What a source that acts adds to the quality of its node's outflow.
CG_FN double cg_source_increment(cg_stage s, int node, double outflow_cfs)
{
    int type = cg_source_type_of(s, node);
    double strength = cg_source_strength(s, node);
    if (type == CG_SOURCE_CONCENTRATION && node < PLAN(junction_count)) // of the water that a negative demand brings
        return strength * (cg_max(-NODE(node).demand_cfs, 0.0) / outflow_cfs);
    if (type == CG_SOURCE_MASS) // per minute
        return strength / 60.0 / (outflow_cfs * CG_LITRES_PER_FT3);
    return type == CG_SOURCE_SETPOINT ? cg_max(strength - NODE(node).quality, 0.0) : strength;
}

CG_FN void cg_count_dose(cg_stage s, double mass)
{
    CG_BALANCE(inflow, mass);
    CG_BALANCE(source, RUN_HAS(CG_RUN_IS_REPORTING) ? mass : 0.0);
}

// What should leave a reservoir: a CONCEN source gives its quality, and the other types dose its own water.
CG_FN double cg_right_for_reservoir(cg_stage s, int node, bool is_dosed, double increment)
{
    if (!is_dosed)
        return cg_has_source(s, node) || cg_is_traced(s, node) ? NODE(node).quality
               : RUN(mode) == CG_QUALITY_TRACE                 ? 0.0
                                                               : REAL(initial_quality, node);
    int type = cg_source_type_of(s, node);
    if (type == CG_SOURCE_SETPOINT)
        return cg_max(cg_source_strength(s, node), REAL(initial_quality, node));
    return increment + (type == CG_SOURCE_CONCENTRATION ? 0.0 : REAL(initial_quality, node));
}

CG_FN double cg_release_from_reservoir(cg_stage s, int node, bool is_dosed, double increment, double outflow_ft3)
{
    double right = cg_right_for_reservoir(s, node, is_dosed, increment);
    if (PLAN(is_corrected) != 0) {
        double own = !is_dosed                                               ? right
                     : cg_source_type_of(s, node) == CG_SOURCE_CONCENTRATION ? 0.0
                                                                             : REAL(initial_quality, node);
        CG_BALANCE(inflow, own * outflow_ft3);
        cg_count_dose(s, (right - own) * outflow_ft3);
        return right;
    }
    // As in EPANET, an increment replaces a reservoir's quality, which then outlasts the source.
    double quality = increment != 0.0 ? increment : NODE(node).quality;
    cg_count_dose(s, increment * outflow_ft3);
    CG_BALANCE(inflow, increment != 0.0 ? 0.0 : quality * outflow_ft3);
    if (cg_differs(s, quality, right) && outflow_ft3 > 0.0) {
        bool falls_short = is_dosed && cg_source_type_of(s, node) == CG_SOURCE_SETPOINT && quality < right;
        cg_note(s, falls_short ? CG_QUIRK_RESERVOIR_SETPOINT : CG_QUIRK_RESERVOIR_SOURCE, node);
    }
    return quality;
}

// Applies a node's source or tracer to one quality step's outflow, and returns the quality of that outflow.
CG_FN double cg_apply_source(cg_stage s, int node, double outflow_ft3, double step_s)
{
    bool is_dosed = cg_source_acts(s, node, outflow_ft3 / step_s);
    double increment = is_dosed ? cg_source_increment(s, node, outflow_ft3 / step_s) : 0.0;
    double released = NODE(node).quality + increment;
    if (cg_is_reservoir(s, node)) {
        released = cg_release_from_reservoir(s, node, is_dosed, increment, outflow_ft3);
    } else if (cg_is_traced(s, node)) {
        CG_BALANCE(inflow, (CG_TRACE_PERCENT - released) * outflow_ft3);
        released = CG_TRACE_PERCENT;
    } else {
        cg_count_dose(s, increment * outflow_ft3);
        if (node >= PLAN(junction_count))
            return released; // a tank's source doses its outflow, not its contents
    }
    NODE(node).quality = released;
    return released;
}

#endif
