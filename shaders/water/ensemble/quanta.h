// What a consumer draws in the part of a step that lies after some time, in the whole quanta that volumes are summed
// in.
CG_FN int cg_quanta_since(cg_ensemble_watch watching, cg_quality_step step, int time_s, double demand_cfs)
{
    int length_s = step.end_s - (time_s > step.start_s ? time_s : step.start_s);
    return WHOLE(demand_cfs * length_s * watching.quanta_per_ft3 + 0.5);
}
