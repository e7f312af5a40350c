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
    cg_wide resistance;    // the largest between a junction of a branch and the rest, which is the inverse of a pivot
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
    moved.resistance = zero;
    return moved;
}

CG_FN cg_movement cg_add_movement(cg_lane s, cg_movement moved, cg_wide flow_cfs, cg_wide change_cfs)
{
    moved.flow_quanta += cg_quanta(s, cg_abs(flow_cfs));
    moved.change_quanta += cg_quanta(s, cg_abs(change_cfs));
    moved.largest_change_cfs = cg_max(moved.largest_change_cfs, cg_abs(change_cfs));
    return moved;
}

// For lanes that took different ways.
CG_FN cg_movement cg_select_movement(cg_mask mask, cg_movement a, cg_movement b)
{
    a.flow_quanta = cg_select(mask, a.flow_quanta, b.flow_quanta);
    a.change_quanta = cg_select(mask, a.change_quanta, b.change_quanta);
    a.largest_change_cfs = cg_select(mask, a.largest_change_cfs, b.largest_change_cfs);
    a.head_doubt_ft = cg_select(mask, a.head_doubt_ft, b.head_doubt_ft);
    a.resistance = cg_select(mask, a.resistance, b.resistance);
    return a;
}

#endif
