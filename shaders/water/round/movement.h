// How far a trial moved the flows. Each term of a sum is rounded to a whole number of quanta, about 2^-42 of the
// network's total flow. Whole numbers add exactly, so a sum has the same bits in any order: whatever the workgroup's
// shape, the vector's width or the number of threads.
#ifndef CG_WATER_MOVEMENT_H
#define CG_WATER_MOVEMENT_H

CG_STRUCT(cg_movement)
{
    cg_wide flow_quanta, change_quanta; // sums of magnitudes
    cg_wide largest_change_cfs;
    cg_wide head_doubt_ft; // the most by which a linearised law may have missed its true head loss
};

CG_FN cg_wide cg_quanta(cg_lane s, cg_wide flow_cfs)
{
    return cg_nearest(flow_cfs * NET(quanta_per_cfs));
}

CG_FN cg_movement cg_no_movement(cg_wide zero)
{
    cg_movement moved;
    moved.flow_quanta = zero;
    moved.change_quanta = zero;
    moved.largest_change_cfs = zero;
    moved.head_doubt_ft = zero;
    return moved;
}

CG_FN cg_movement cg_add_movement(cg_lane s, cg_movement moved, cg_wide flow_cfs, cg_wide change_cfs)
{
    moved.flow_quanta += cg_quanta(s, cg_abs(flow_cfs));
    moved.change_quanta += cg_quanta(s, cg_abs(change_cfs));
    moved.largest_change_cfs = cg_max(moved.largest_change_cfs, cg_abs(change_cfs));
    return moved;
}

#endif
