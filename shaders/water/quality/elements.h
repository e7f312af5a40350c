// Small questions about a scenario's nodes and links.
#ifndef CG_QUALITY_ELEMENTS_H
#define CG_QUALITY_ELEMENTS_H

#define RUN_HAS(flag) ((RUN(flags) & (flag)) != 0)
#define NODE_IS(i, flag) ((NODE(i).flags & (flag)) != 0)
#define FRAME_IS(flag) ((FED_WHOLE(head, CG_FED_FLAGS) & (flag)) != 0)
#define FLOW_CFS(k) cg_double(QUEUE(k).flow_cfs)

// A reservoir has no model of mixing.
CG_FN bool cg_is_reservoir(cg_stage s, int node)
{
    return node >= PLAN(junction_count) && PLANNED_WHOLE(mixing, node - PLAN(junction_count)) == CG_NONE;
}

CG_FN bool cg_is_traced(cg_stage s, int node)
{
    return RUN(mode) == CG_QUALITY_TRACE && node == RUN(trace_node);
}

CG_FN bool cg_has_source(cg_stage s, int node)
{
    return RUN(mode) == CG_QUALITY_CHEMICAL && REAL(source_strength, node) != 0.0;
}

// As in EPANET, a pipe with a check valve holds no water.
CG_FN bool cg_holds_water(cg_stage s, int k)
{
    int type = PLANNED_WHOLE(link_type, k);
    return type == CG_PIPE || (type == CG_CHECK_VALVE && PLAN(is_corrected) != 0);
}

CG_FN double cg_pipe_volume_ft3(cg_stage s, int k)
{
    return CG_RATIO(785398, 1000000) * REAL(length_ft, k) * (REAL(diameter_ft, k) * REAL(diameter_ft, k));
}

// By enough for a quirk to be noted.
CG_FN bool cg_differs(cg_stage s, double a, double b)
{
    return cg_abs(a - b) > PLAN(least_effect);
}

CG_FN void cg_note(cg_stage s, int quirk, int element)
{
    if (PLAN(is_corrected) == 0)
        cg_log_quirk(s, quirk, element);
}

// Exact, and without a branch.
CG_FN double cg_positive_part(double x)
{
    return 0.5 * (x + cg_abs(x));
}

CG_FN double cg_bounded(double x, double least, double most)
{
    return cg_min(cg_max(x, least), most);
}

#endif
