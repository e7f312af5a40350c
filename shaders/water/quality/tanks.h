// The four models of how water mixes in a tank. Each keeps its own volume, apart from the hydraulics'. A mixed tank's
// queue has one segment; one of two zones has the stagnant zone, and then the mixing zone.
#ifndef CG_QUALITY_TANKS_H
#define CG_QUALITY_TANKS_H

#define CG_QUEUE_OF(tank) (PLAN(link_count) + (tank))

CG_FN double cg_mixing_zone_ft3(cg_stage s, int tank)
{
    return PLANNED_REAL(mixing_fraction, tank) * REAL(tank_max_ft3, tank);
}

CG_FN void cg_fill_tank(cg_stage s, int tank, double volume_ft3, double quality)
{
    int q = CG_QUEUE_OF(tank);
    if (PLANNED_WHOLE(mixing, tank) == CG_MIX_TWO_ZONES) {
        double stagnant_ft3 = cg_max(volume_ft3 - cg_mixing_zone_ft3(s, tank), 0.0);
        cg_append(s, q, stagnant_ft3, quality);
        volume_ft3 -= stagnant_ft3;
    }
    cg_append(s, q, volume_ft3, quality);
}

// Changes a zone's quality, and leaves its volume to the caller.
CG_FN cg_segment cg_blended(cg_segment zone, double added_ft3, double added_mass)
{
    double volume_ft3 = zone.volume_ft3 + added_ft3;
    if (volume_ft3 > 0.0)
        zone.quality = (zone.quality * zone.volume_ft3 + added_mass) / volume_ft3;
    return zone;
}

// Changes a zone's volume within [0, capacity]. The excess overflows.
CG_FN cg_segment cg_resized(cg_stage s, cg_segment zone, double change_ft3, double capacity_ft3)
{
    double volume_ft3 = cg_max(zone.volume_ft3 + change_ft3, 0.0);
    zone.volume_ft3 = cg_min(volume_ft3, capacity_ft3);
    CG_BALANCE(outflow, (volume_ft3 - zone.volume_ft3) * zone.quality);
    return zone;
}

// Stretches or shrinks the contents to a new volume, each part in proportion.
CG_FN void cg_set_tank_volume(cg_stage s, int tank, double volume_ft3)
{
    int q = CG_QUEUE_OF(tank);
    cg_stretch(s, q, volume_ft3);
    if (PLANNED_WHOLE(mixing, tank) != CG_MIX_TWO_ZONES)
        return;
    cg_segment stagnant = CG_OUTLET(q);
    cg_segment mixing = CG_INLET(q);
    double passed_ft3 = mixing.volume_ft3 - cg_min(volume_ft3, cg_mixing_zone_ft3(s, tank));
    if (passed_ft3 > 0.0)
        stagnant = cg_blended(stagnant, passed_ft3, passed_ft3 * mixing.quality);
    else
        mixing = cg_blended(mixing, -passed_ft3, -passed_ft3 * stagnant.quality);
    mixing.volume_ft3 -= passed_ft3;
    stagnant.volume_ft3 = cg_max(stagnant.volume_ft3 + passed_ft3, 0.0);
    CG_OUTLET(q) = stagnant;
    CG_INLET(q) = mixing;
}

CG_FN double cg_mix_completely(cg_stage s, int tank, cg_parcel inflow, double net_ft3)
{
    int q = CG_QUEUE_OF(tank);
    cg_segment contents = cg_blended(CG_OUTLET(q), inflow.volume_ft3, inflow.mass);
    CG_OUTLET(q) = cg_resized(s, contents, net_ft3, REAL(tank_max_ft3, tank));
    return contents.quality;
}

CG_FN double cg_mix_two_zones(cg_stage s, int tank, cg_parcel inflow, double net_ft3)
{
    int q = CG_QUEUE_OF(tank);
    cg_segment stagnant = CG_OUTLET(q);
    cg_segment mixing = CG_INLET(q);
    double zone_ft3 = cg_mixing_zone_ft3(s, tank);
    double filled_ft3 = net_ft3 > 0.0 ? cg_max(mixing.volume_ft3 + net_ft3 - zone_ft3, 0.0) : 0.0;
    double drained_ft3 = net_ft3 < 0.0 ? cg_min(stagnant.volume_ft3, -net_ft3) : 0.0;
    if (net_ft3 != 0.0 || PLAN(is_corrected) != 0)
        mixing = cg_blended(mixing, inflow.volume_ft3 + drained_ft3, inflow.mass + drained_ft3 * stagnant.quality);

    if (filled_ft3 > 0.0) {
        mixing.volume_ft3 = zone_ft3;
        stagnant = cg_blended(stagnant, filled_ft3, filled_ft3 * mixing.quality);
        stagnant = cg_resized(s, stagnant, filled_ft3, cg_max(REAL(tank_max_ft3, tank) - zone_ft3, 0.0));
    } else if (drained_ft3 > 0.0) {
        mixing.volume_ft3 = zone_ft3 + drained_ft3 + net_ft3;
        stagnant.volume_ft3 -= drained_ft3;
    } else {
        mixing.volume_ft3 = cg_bounded(mixing.volume_ft3 + net_ft3, 0.0, zone_ft3);
        stagnant.volume_ft3 = mixing.volume_ft3 < zone_ft3 ? 0.0 : stagnant.volume_ft3;
    }
    CG_OUTLET(q) = stagnant;
    CG_INLET(q) = mixing;
    return mixing.quality;
}

// Stores a volume of the inflow as the newest layer. As in EPANET, a layer that it joins keeps its own quality.
CG_FN void cg_add_layer(cg_stage s, int q, cg_parcel inflow, double volume_ft3)
{
    double quality = inflow.mass / inflow.volume_ft3;
    double newest = CG_INLET(q).quality;
    bool keeps_quality = PLAN(is_corrected) == 0 && cg_abs(newest - quality) < PLAN(tolerance);
    cg_pour(s, q, volume_ft3, keeps_quality ? newest : quality);
}

// As in EPANET, the only layer left supplies any shortfall, and keeps its volume where it would be used up.
CG_FN cg_parcel cg_draw_layers(cg_stage s, int q, bool takes_oldest, double volume_ft3)
{
    cg_parcel drawn = cg_parcel_of(0.0, 0.0);
    while (volume_ft3 > 0.0) {
        cg_queue queue = QUEUE(q);
        int place = cg_place(queue, takes_oldest ? 0 : queue.count - 1);
        cg_segment layer = SEGMENT(place);
        double taken_ft3 = queue.count == 1 ? volume_ft3 : cg_min(layer.volume_ft3, volume_ft3);
        drawn.volume_ft3 += taken_ft3;
        drawn.mass += taken_ft3 * layer.quality;
        volume_ft3 = queue.count == 1 ? 0.0 : volume_ft3 - taken_ft3;
        if (taken_ft3 < layer.volume_ft3) {
            SEGMENT(place).volume_ft3 = layer.volume_ft3 - taken_ft3;
        } else if (queue.count > 1) {
            QUEUE(q).head = (queue.head + (takes_oldest ? 1 : 0)) & queue.mask;
            QUEUE(q).count = queue.count - 1;
        }
    }
    return drawn;
}

// The volume that a layered tank overflows.
CG_FN double cg_spill_ft3(cg_stage s, int tank, double net_ft3)
{
    if (net_ft3 <= 0.0)
        return 0.0;
    bool is_full = (WHOLE(tank_flags, tank) & CG_TANK_IS_FULL) != 0;
    WHOLE(tank_flags, tank) |= is_full ? CG_TANK_HAS_SPILT : CG_TANK_HAS_KEPT;
    return is_full ? net_ft3 : 0.0;
}

CG_FN double cg_pass_first_in_first_out(cg_stage s, int tank, cg_parcel inflow, double outflow_ft3)
{
    int q = CG_QUEUE_OF(tank);
    if (inflow.volume_ft3 > 0.0)
        cg_add_layer(s, q, inflow, inflow.volume_ft3);
    double spilt_ft3 = cg_spill_ft3(s, tank, inflow.volume_ft3 - outflow_ft3);
    cg_parcel drawn = cg_draw_layers(s, q, true, outflow_ft3 + spilt_ft3);
    double quality = drawn.volume_ft3 > 0.0 ? drawn.mass / drawn.volume_ft3 : CG_OUTLET(q).quality;
    CG_BALANCE(outflow, spilt_ft3 * quality);
    return quality;
}

CG_FN double cg_pass_last_in_first_out(cg_stage s, int tank, cg_parcel inflow, double net_ft3)
{
    int q = CG_QUEUE_OF(tank);
    bool empties = net_ft3 < 0.0 || (net_ft3 == 0.0 && inflow.volume_ft3 > 0.0 && PLAN(is_corrected) != 0);
    if (net_ft3 > 0.0)
        cg_add_layer(s, q, inflow, net_ft3);
    cg_parcel drawn = cg_draw_layers(s, q, !empties, empties ? -net_ft3 : cg_spill_ft3(s, tank, net_ft3));
    if (empties)
        return (drawn.mass + inflow.mass) / (drawn.volume_ft3 + inflow.volume_ft3);
    CG_BALANCE(outflow, drawn.mass);
    return CG_INLET(q).quality;
}

// Takes in one quality step's inflow and gives up its outflow. Returns the quality that the tank reports and releases.
CG_FN double cg_exchange(cg_stage s, int tank, cg_parcel inflow, double outflow_ft3)
{
    int mixing = PLANNED_WHOLE(mixing, tank);
    double net_ft3 = inflow.volume_ft3 - outflow_ft3;
    if (mixing == CG_MIX_COMPLETE)
        return cg_mix_completely(s, tank, inflow, net_ft3);
    if (mixing == CG_MIX_TWO_ZONES)
        return cg_mix_two_zones(s, tank, inflow, net_ft3);
    if (mixing == CG_MIX_FIFO)
        return cg_pass_first_in_first_out(s, tank, inflow, outflow_ft3);
    return cg_pass_last_in_first_out(s, tank, inflow, net_ft3);
}

// In EPANET, an inflow that exactly equals the outflow has no effect on a 2COMP or LIFO tank.
CG_FN bool cg_ignores_inflow(cg_stage s, int tank, cg_parcel inflow, double outflow_ft3)
{
    int mixing = PLANNED_WHOLE(mixing, tank);
    return (mixing == CG_MIX_TWO_ZONES || mixing == CG_MIX_LIFO) && inflow.volume_ft3 == outflow_ft3 &&
           outflow_ft3 > 0.0;
}

#endif
