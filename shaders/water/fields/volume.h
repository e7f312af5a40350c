// The volume that a tank holds at a head. The host uses it on a model too (water/model/tank_volume.c).
#ifndef CG_WATER_VOLUME_H
#define CG_WATER_VOLUME_H

CG_FN double cg_tank_volume_ft3(cg_lane s, int tank, double head_ft)
{
    if (TABLE(tank_curve, tank) == CG_NONE)
        return TANK(tank_min_ft3, tank) + TANK(tank_area_ft2, tank) * (head_ft - TANK(tank_min_head_ft, tank));
    double level = (head_ft - VARIED(elevation_ft, NET(junction_slots) + tank)) * NET(length_per_ft);
    return cg_curve_at(s, TABLE(tank_curve, tank), 0, level) / NET(volume_per_ft3);
}

#endif
