#include "water/quality/mixing.h"

static double mixing_zone_ft3(const cg_tank *tank)
{
    return tank->mixing_fraction * tank->max_volume_ft3;
}

void cg_mixer_fill(cg_mixer *mixer, double quality)
{
    double volume_ft3 = mixer->tank->initial_volume_ft3;
    if (mixer->tank->mixing == CG_MIX_TWO_ZONES) {
        double stagnant_ft3 = fmax(0, volume_ft3 - mixing_zone_ft3(mixer->tank));
        cg_segments_append(mixer->queues, mixer->water, (cg_segment){stagnant_ft3, quality});
        volume_ft3 -= stagnant_ft3;
    }
    cg_segments_append(mixer->queues, mixer->water, (cg_segment){volume_ft3, quality});
}

// Changes a zone's quality, and leaves its volume to the caller.
static void blend(cg_segment *zone, cg_parcel added)
{
    double volume_ft3 = zone->volume_ft3 + added.volume_ft3;
    if (volume_ft3 > 0)
        zone->quality = (zone->quality * zone->volume_ft3 + added.mass) / volume_ft3;
}

void cg_mixer_set_volume(cg_mixer *mixer, double volume_ft3)
{
    cg_segments_set_volume(mixer->water, volume_ft3);
    if (mixer->tank->mixing != CG_MIX_TWO_ZONES)
        return;
    cg_segment *stagnant = cg_segments_outlet(mixer->water), *mixing = cg_segments_inlet(mixer->water);
    const double passed_ft3 = mixing->volume_ft3 - fmin(volume_ft3, mixing_zone_ft3(mixer->tank));
    const cg_segment *from = passed_ft3 > 0 ? mixing : stagnant;
    blend(passed_ft3 > 0 ? stagnant : mixing, (cg_parcel){fabs(passed_ft3), fabs(passed_ft3) * from->quality});
    mixing->volume_ft3 -= passed_ft3;
    stagnant->volume_ft3 = fmax(0, stagnant->volume_ft3 + passed_ft3);
}

bool cg_mixer_ignores(const cg_mixer *mixer, cg_parcel inflow, double outflow_ft3)
{
    const bool has_zones = mixer->tank->mixing == CG_MIX_TWO_ZONES || mixer->tank->mixing == CG_MIX_LIFO;
    return has_zones && !mixer->corrected && inflow.volume_ft3 == outflow_ft3 && outflow_ft3 > 0;
}

// Changes a zone's volume within [0, capacity], and returns the mass of the excess.
static double resize(cg_segment *zone, double change_ft3, double capacity_ft3)
{
    double volume_ft3 = fmax(0, zone->volume_ft3 + change_ft3);
    zone->volume_ft3 = fmin(volume_ft3, capacity_ft3);
    return (volume_ft3 - zone->volume_ft3) * zone->quality;
}

static double mix_completely(cg_mixer *mixer, cg_parcel inflow, double net_ft3, double *spilt_mass)
{
    cg_segment *contents = cg_segments_outlet(mixer->water);
    blend(contents, inflow);
    *spilt_mass += resize(contents, net_ft3, mixer->tank->max_volume_ft3);
    return contents->quality;
}

static double mix_two_zones(cg_mixer *mixer, cg_parcel inflow, double net_ft3, double *spilt_mass)
{
    cg_segment *stagnant = cg_segments_outlet(mixer->water), *mixing = cg_segments_inlet(mixer->water);
    double zone_ft3 = mixing_zone_ft3(mixer->tank), passed_ft3 = 0;
    if (net_ft3 > 0) {
        passed_ft3 = fmax(0, mixing->volume_ft3 + net_ft3 - zone_ft3);
        blend(mixing, inflow);
    } else if (net_ft3 < 0) {
        passed_ft3 = fmin(stagnant->volume_ft3, -net_ft3);
        blend(mixing, (cg_parcel){inflow.volume_ft3 + passed_ft3, inflow.mass + passed_ft3 * stagnant->quality});
    } else if (mixer->corrected) {
        blend(mixing, inflow);
    }

    if (passed_ft3 <= 0) {
        resize(mixing, net_ft3, zone_ft3);
        if (mixing->volume_ft3 < zone_ft3)
            stagnant->volume_ft3 = 0;
    } else if (net_ft3 > 0) {
        mixing->volume_ft3 = zone_ft3;
        blend(stagnant, (cg_parcel){passed_ft3, passed_ft3 * mixing->quality});
        *spilt_mass += resize(stagnant, passed_ft3, fmax(0, mixer->tank->max_volume_ft3 - zone_ft3));
    } else {
        mixing->volume_ft3 = zone_ft3 + passed_ft3 + net_ft3;
        stagnant->volume_ft3 -= passed_ft3;
    }
    return mixing->quality;
}

// Stores a volume of the inflow as the newest layer. As in EPANET, a layer that it joins keeps its own quality.
static void add_layer(cg_mixer *mixer, cg_parcel inflow, double volume_ft3)
{
    cg_segment *newest = cg_segments_inlet(mixer->water);
    double quality = inflow.mass / inflow.volume_ft3;
    if (mixer->corrected)
        cg_segments_pour(mixer->queues, mixer->water, (cg_segment){volume_ft3, quality}, mixer->tolerance);
    else if (fabs(newest->quality - quality) < mixer->tolerance)
        newest->volume_ft3 += volume_ft3;
    else
        cg_segments_append(mixer->queues, mixer->water, (cg_segment){volume_ft3, quality});
}

typedef enum layer_end { OLDEST, NEWEST } layer_end;

// As in EPANET, the only layer left supplies any shortfall, and keeps its volume where it would be used up.
static cg_parcel draw_layers(cg_segments *water, layer_end end, double volume_ft3)
{
    cg_parcel drawn = {0};
    while (volume_ft3 > 0) {
        cg_segment *layer = end == OLDEST ? cg_segments_outlet(water) : cg_segments_inlet(water);
        double taken_ft3 = water->count == 1 ? volume_ft3 : fmin(layer->volume_ft3, volume_ft3);
        drawn.volume_ft3 += taken_ft3;
        drawn.mass += taken_ft3 * layer->quality;
        volume_ft3 -= taken_ft3;
        if (taken_ft3 < layer->volume_ft3)
            layer->volume_ft3 -= taken_ft3;
        else if (water->count > 1 && end == OLDEST)
            cg_segments_drop_outlet(water);
        else if (water->count > 1)
            cg_segments_drop_inlet(water);
    }
    return drawn;
}

// The volume that a layered tank overflows.
static double spill_ft3(cg_mixer *mixer, double net_ft3)
{
    if (net_ft3 <= 0)
        return 0;
    mixer->spilt_layers |= mixer->full;
    mixer->kept_layers |= !mixer->full;
    return mixer->full ? net_ft3 : 0;
}

static double pass_first_in_first_out(cg_mixer *mixer, cg_parcel inflow, double outflow_ft3, double *spilt_mass)
{
    if (inflow.volume_ft3 > 0)
        add_layer(mixer, inflow, inflow.volume_ft3);
    double spilt_ft3 = spill_ft3(mixer, inflow.volume_ft3 - outflow_ft3);
    cg_parcel drawn = draw_layers(mixer->water, OLDEST, outflow_ft3 + spilt_ft3);
    double quality = drawn.volume_ft3 > 0 ? drawn.mass / drawn.volume_ft3 : cg_segments_outlet(mixer->water)->quality;
    *spilt_mass += spilt_ft3 * quality;
    return quality;
}

static double pass_last_in_first_out(cg_mixer *mixer, cg_parcel inflow, double net_ft3, double *spilt_mass)
{
    if (net_ft3 < 0 || (net_ft3 == 0 && inflow.volume_ft3 > 0 && mixer->corrected)) {
        cg_parcel drawn = draw_layers(mixer->water, NEWEST, -net_ft3);
        return (drawn.mass + inflow.mass) / (drawn.volume_ft3 + inflow.volume_ft3);
    }
    if (net_ft3 > 0) {
        add_layer(mixer, inflow, net_ft3);
        *spilt_mass += draw_layers(mixer->water, OLDEST, spill_ft3(mixer, net_ft3)).mass;
    }
    return cg_segments_inlet(mixer->water)->quality;
}

double cg_mixer_exchange(cg_mixer *mixer, cg_parcel inflow, double outflow_ft3, double *spilt_mass)
{
    double net_ft3 = inflow.volume_ft3 - outflow_ft3;
    switch (mixer->tank->mixing) {
    case CG_MIX_TWO_ZONES:
        return mix_two_zones(mixer, inflow, net_ft3, spilt_mass);
    case CG_MIX_FIFO:
        return pass_first_in_first_out(mixer, inflow, outflow_ft3, spilt_mass);
    case CG_MIX_LIFO:
        return pass_last_in_first_out(mixer, inflow, net_ft3, spilt_mass);
    default:
        return mix_completely(mixer, inflow, net_ft3, spilt_mass);
    }
}
