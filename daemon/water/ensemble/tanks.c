// The four models of mixing in a tank, as operations. A tank that is mixed has one volume of water; one of two zones
// has the stagnant zone and then the mixing zone; the others have layers, from the oldest.
#include "water/ensemble/sketch.h"
#include "water/quality/prelude.h"

#include <math.h>

typedef struct exchange {
    cg_sketch *sketch;
    const cg_tank *tank;
    cg_vessel *vessel;
    int inflow; // the operation that makes its quality
    double inflow_ft3, net_ft3;
    double spilt_ft3; // if the tank has layers
} exchange;

static double zone_ft3(const cg_tank *tank)
{
    return tank->mixing_fraction * tank->max_volume_ft3;
}

void cg_sketch_fill_tank(cg_sketch *sketch, int tank, int made_by)
{
    const cg_tank *own = &sketch->model->tanks[tank];
    cg_vessel *vessel = &sketch->vessels[sketch->model->link_count + tank];
    const double stagnant_ft3 = own->mixing == CG_MIX_TWO_ZONES ? fmax(0, own->initial_volume_ft3 - zone_ft3(own)) : 0;
    vessel->rate_per_s = sketch->is_age ? 1 / CG_SECONDS_PER_HOUR : own->bulk_per_day / CG_SECONDS_PER_DAY;
    if (own->mixing == CG_MIX_TWO_ZONES)
        cg_vessel_pour(sketch, vessel, made_by, stagnant_ft3);
    cg_vessel_pour(sketch, vessel, made_by, own->initial_volume_ft3 - stagnant_ft3);
}

// Mixes a zone with the terms in hand, which stand for this volume. The zone's own volume is left to the caller.
static void blend(const exchange *x, cg_water *zone, double added_ft3)
{
    if (added_ft3 <= 0)
        return;
    cg_sketch_add_water(x->sketch, x->vessel, zone, zone->volume_ft3);
    const int made_by = cg_sketch_close(x->sketch, zone->volume_ft3 + added_ft3, CG_ROLE_MIX, CG_NONE);
    *zone = cg_vessel_fresh(x->sketch, x->vessel, made_by, zone->volume_ft3);
}

static void resize(cg_water *zone, double change_ft3, double capacity_ft3)
{
    zone->volume_ft3 = fmin(fmax(0, zone->volume_ft3 + change_ft3), capacity_ft3);
}

static double give(const exchange *x, const cg_water *water)
{
    cg_sketch_add_water(x->sketch, x->vessel, water, 1);
    return 1;
}

static double mix_completely(const exchange *x)
{
    cg_water *contents = cg_vessel_at(x->vessel, 0);
    cg_sketch_add(x->sketch, x->inflow, x->inflow_ft3);
    blend(x, contents, x->inflow_ft3);
    resize(contents, x->net_ft3, x->tank->max_volume_ft3);
    return give(x, contents);
}

static double mix_in_zones(const exchange *x)
{
    cg_water *stagnant = cg_vessel_at(x->vessel, 0), *mixing = cg_vessel_at(x->vessel, 1);
    const double capacity_ft3 = zone_ft3(x->tank);
    const double stored_ft3 = x->net_ft3 > 0 ? fmax(0, mixing->volume_ft3 + x->net_ft3 - capacity_ft3) : 0;
    const double returned_ft3 = x->net_ft3 < 0 ? fmin(stagnant->volume_ft3, -x->net_ft3) : 0;
    if (x->net_ft3 != 0 || x->sketch->model->options.corrected) { // EPANET ignores an inflow that equals the outflow
        cg_sketch_add(x->sketch, x->inflow, x->inflow_ft3);
        cg_sketch_add_water(x->sketch, x->vessel, stagnant, returned_ft3);
        blend(x, mixing, x->inflow_ft3 + returned_ft3);
    }
    if (stored_ft3 > 0) {
        mixing->volume_ft3 = capacity_ft3;
        cg_sketch_add_water(x->sketch, x->vessel, mixing, stored_ft3);
        blend(x, stagnant, stored_ft3);
        resize(stagnant, stored_ft3, fmax(0, x->tank->max_volume_ft3 - capacity_ft3));
    } else if (returned_ft3 > 0) {
        mixing->volume_ft3 = capacity_ft3 + returned_ft3 + x->net_ft3;
        stagnant->volume_ft3 -= returned_ft3;
    } else {
        resize(mixing, x->net_ft3, capacity_ft3);
        stagnant->volume_ft3 = mixing->volume_ft3 < capacity_ft3 ? 0 : stagnant->volume_ft3;
    }
    return give(x, mixing);
}

typedef enum draw_kind { FROM_OLDEST, FROM_NEWEST, SPILT } draw_kind;

// As in EPANET, the only layer left supplies any shortfall, and keeps its volume where it would be used up.
static void draw_layers(const exchange *x, draw_kind kind, double volume_ft3)
{
    cg_vessel *layers = x->vessel;
    while (volume_ft3 > 0) {
        cg_water *layer = cg_vessel_at(layers, kind == FROM_NEWEST ? layers->count - 1 : 0);
        const double taken_ft3 = layers->count == 1 ? volume_ft3 : fmin(layer->volume_ft3, volume_ft3);
        cg_sketch_add_water(x->sketch, layers, layer, kind == SPILT ? 0 : taken_ft3);
        volume_ft3 -= taken_ft3;
        if (taken_ft3 < layer->volume_ft3)
            layer->volume_ft3 -= taken_ft3;
        else if (layers->count > 1 && kind == FROM_NEWEST)
            layers->count--;
        else if (layers->count > 1)
            cg_vessel_drop_oldest(layers);
    }
}

static double pass_in_order(const exchange *x, double outflow_ft3)
{
    if (x->inflow_ft3 > 0)
        cg_vessel_pour(x->sketch, x->vessel, x->inflow, x->inflow_ft3);
    const double drawn_ft3 = outflow_ft3 + x->spilt_ft3;
    draw_layers(x, FROM_OLDEST, drawn_ft3);
    return drawn_ft3 > 0 ? drawn_ft3 : give(x, cg_vessel_at(x->vessel, 0));
}

static double pass_over_stack(const exchange *x)
{
    if (x->net_ft3 < 0 || (x->net_ft3 == 0 && x->inflow_ft3 > 0 && x->sketch->model->options.corrected)) {
        draw_layers(x, FROM_NEWEST, -x->net_ft3);
        cg_sketch_add(x->sketch, x->inflow, x->inflow_ft3);
        return x->inflow_ft3 - x->net_ft3;
    }
    if (x->net_ft3 > 0)
        cg_vessel_pour(x->sketch, x->vessel, x->inflow, x->net_ft3);
    draw_layers(x, SPILT, x->spilt_ft3);
    return give(x, cg_vessel_at(x->vessel, x->vessel->count - 1));
}

double cg_sketch_mix_tank(cg_sketch *sketch, int tank, double inflow_ft3, double outflow_ft3)
{
    const cg_model *model = sketch->model;
    const double net_ft3 = inflow_ft3 - outflow_ft3;
    const exchange x = {.sketch = sketch,
                        .tank = &model->tanks[tank],
                        .vessel = &sketch->vessels[model->link_count + tank],
                        .inflow = inflow_ft3 > 0 ? cg_sketch_close(sketch, inflow_ft3, CG_ROLE_MIX, CG_NONE) : CG_NONE,
                        .inflow_ft3 = inflow_ft3,
                        .net_ft3 = net_ft3,
                        .spilt_ft3 = sketch->nodes[model->junction_count + tank].is_full ? fmax(0, net_ft3) : 0};
    switch (x.tank->mixing) {
    case CG_MIX_TWO_ZONES:
        return mix_in_zones(&x);
    case CG_MIX_FIFO:
        return pass_in_order(&x, outflow_ft3);
    case CG_MIX_LIFO:
        return pass_over_stack(&x);
    default:
        return mix_completely(&x);
    }
}
