// The volume that a tank holds at a head. It reads the network's tables alone, so that the host can use it on a model.
#ifndef CG_WATER_VOLUME_H
#define CG_WATER_VOLUME_H

CG_FN double cg_tank_volume_ft3(cg_lane s, int tank, double head_ft)
{
    if (TABLE(tank_curve, tank) == CG_NONE)
        return TABLE(tank_min_ft3, tank) + TABLE(tank_area_ft2, tank) * (head_ft - TABLE(tank_min_head_ft, tank));
    double level = (head_ft - TABLE(elevation_ft, NET(junction_slots) + tank)) * NET(length_per_ft);
    return cg_curve_at(s, TABLE(tank_curve, tank), 0, level) / NET(volume_per_ft3);
}

#endif
