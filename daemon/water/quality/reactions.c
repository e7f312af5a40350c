// Which water reacts, with what coefficients, and the tally of what reacted. Water age is the simplest case.
#include "water/quality/state.h"

#include <stdlib.h>

#define UNLIMITED_TRANSFER_FT_PER_S 1e10

static bool has_coefficient(const cg_link *link)
{
    return link->type <= CG_PIPE && (link->bulk_per_day != 0 || link->wall_per_day != 0);
}

static void list_chemical_reactors(cg_quality *quality)
{
    const cg_model *model = quality->model;
    const cg_quality_options *options = &model->quality;
    for (int k = 0; k < model->link_count; k++) {
        const cg_link *link = &model->links[k];
        quality->is_reacting |= has_coefficient(link);
        if (link->type != CG_PIPE || !has_coefficient(link))
            continue;
        cg_kinetics law = {options->bulk_order, options->limiting_potential, link->bulk_per_day / CG_SECONDS_PER_DAY, 0,
                           INFINITY};
        quality->reactors[quality->reactor_count++] = (cg_reactor){k, law};
    }
    quality->pipe_reactor_count = quality->reactor_count;
    for (int i = 0; i < model->tank_count; i++) {
        const cg_tank *tank = &model->tanks[i];
        quality->is_reacting |= tank->bulk_per_day != 0;
        if (tank->area_ft2 == 0 || tank->bulk_per_day == 0)
            continue;
        cg_kinetics law = {options->tank_order, options->limiting_potential, tank->bulk_per_day / CG_SECONDS_PER_DAY, 0,
                           INFINITY};
        quality->reactors[quality->reactor_count++] = (cg_reactor){model->link_count + i, law};
    }
}

// A tank's age is a reaction of order 0. Pipes follow the clock.
static void list_age_reactors(cg_quality *quality)
{
    const cg_model *model = quality->model;
    const cg_kinetics ageing = {.bulk_per_s = 1 / CG_SECONDS_PER_HOUR};
    quality->is_reacting = true;
    for (int k = 0; k < model->link_count; k++)
        if (model->links[k].type != CG_PIPE)
            quality->ageless[quality->ageless_count++] = k;
    for (int i = 0; i < model->tank_count; i++)
        if (model->tanks[i].area_ft2 != 0)
            quality->reactors[quality->reactor_count++] = (cg_reactor){model->link_count + i, ageing};
}

cg_status cg_reactions_init(cg_quality *quality, cg_error *err)
{
    const cg_model *model = quality->model;
    bool is_chemical = model->quality.mode == CG_QUALITY_CHEMICAL;
    size_t pipes = 0, ageless = 1;
    for (int k = 0; k < model->link_count; k++) {
        pipes += is_chemical && has_coefficient(&model->links[k]);
        ageless += model->links[k].type != CG_PIPE;
    }
    size_t reactors = pipes + (size_t)model->tank_count + 1, rates = pipes > 0 ? (size_t)model->link_count : 0;
    size_t size_bytes = reactors * sizeof(cg_reactor) + ageless * sizeof(int) + rates * sizeof(double);
    CG_TRY(cg_task_reserve(quality->task, size_bytes, err));
    quality->reactors = calloc(reactors, sizeof(cg_reactor));
    quality->ageless = calloc(ageless, sizeof(int));
    quality->rate_per_day = rates > 0 ? calloc(rates, sizeof(double)) : NULL;
    if (!quality->reactors || !quality->ageless || (rates > 0 && !quality->rate_per_day))
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the reactions of %d links", model->link_count);

    if (is_chemical)
        list_chemical_reactors(quality);
    else if (model->quality.mode == CG_QUALITY_AGE)
        list_age_reactors(quality);
    return CG_OK;
}

// What mass transfer to the wall needs to know of the fluid.
typedef struct fluid {
    double viscosity_ft2_per_s, diffusivity_ft2_per_s;
    double schmidt, turbulent_factor;
} fluid;

// k_f = Sh D / d, with Notter and Sleicher's Sherwood number in turbulent flow and Graetz's in laminar flow. The
// exponents are rounded as in EPANET.
static double transfer_ft_per_s(const fluid *water, double flow_cfs, double diameter_ft, double length_ft)
{
    double reynolds = flow_cfs / (M_PI_4 * diameter_ft * water->viscosity_ft2_per_s), sherwood = 2;
    if (reynolds >= 2300) {
        sherwood = water->turbulent_factor * pow(reynolds, 0.88);
    } else if (reynolds >= 1) {
        double graetz = diameter_ft / length_ft * reynolds * water->schmidt;
        sherwood = 3.65 + 0.0668 * graetz / (1 + 0.04 * pow(graetz, 0.667));
    }
    return sherwood * water->diffusivity_ft2_per_s / diameter_ft;
}

static void set_wall_law(const cg_quality *quality, const fluid *water, cg_reactor *pipe)
{
    const cg_model *model = quality->model;
    const cg_link *link = &model->links[pipe->queue];
    double diameter_ft = quality->diameter_ft[pipe->queue], flow_cfs = quality->queues.each[pipe->queue].flow_cfs;
    double wall_per_ft = 4 / diameter_ft; // area over volume
    double length_per_ft = model->units.length_per_ft, written_per_s = link->wall_per_day / CG_SECONDS_PER_DAY;
    bool is_limited = water->diffusivity_ft2_per_s > 0;
    double k_f =
        is_limited ? transfer_ft_per_s(water, flow_cfs, diameter_ft, link->length_ft) : UNLIMITED_TRANSFER_FT_PER_S;

    if (model->quality.wall_order == 0) {
        // The wall takes its fixed mass per area, or all that the flow brings to it.
        double k_w = fabs(written_per_s) * length_per_ft * length_per_ft / CG_LITRES_PER_FT3;
        pipe->law.wall_per_s = copysign(wall_per_ft * k_f, written_per_s);
        pipe->law.wall_cap_per_s = wall_per_ft * k_w;
    } else {
        double k_w = written_per_s / length_per_ft;
        pipe->law.wall_per_s = wall_per_ft * (is_limited ? k_w * k_f / (k_f + fabs(k_w)) : k_w);
    }
}

void cg_reactions_set_flows(cg_quality *quality)
{
    const cg_model *model = quality->model;
    fluid water = {.viscosity_ft2_per_s = model->options.viscosity_ft2_per_s,
                   .diffusivity_ft2_per_s = model->quality.diffusivity_ft2_per_s};
    if (water.diffusivity_ft2_per_s > 0) {
        water.schmidt = water.viscosity_ft2_per_s / water.diffusivity_ft2_per_s;
        water.turbulent_factor = 0.0149 * pow(water.schmidt, 0.333);
    }
    for (int i = 0; i < quality->pipe_reactor_count; i++)
        if (model->links[quality->reactors[i].queue].wall_per_day != 0)
            set_wall_law(quality, &water, &quality->reactors[i]);
}

// Advances the clock, and takes the same time off what little water stands in pumps and valves.
static void age_links(cg_quality *quality, double step_h)
{
    double in_pipes_ft3 = quality->in_links_ft3;
    quality->clock_h += step_h;
    for (int i = 0; i < quality->ageless_count; i++) {
        const cg_queue *queue = &quality->queues.each[quality->ageless[i]];
        for (uint32_t position = 0; position < queue->count; position++) {
            cg_segment *segment = cg_queue_at(queue, position);
            segment->quality -= step_h;
            in_pipes_ft3 -= segment->volume_ft3;
        }
    }
    quality->mass.reacted -= in_pipes_ft3 * step_h;
}

void cg_reactions_step(cg_quality *quality, double step_s)
{
    bool is_age = quality->model->quality.mode == CG_QUALITY_AGE;
    if (is_age)
        age_links(quality, step_s / CG_SECONDS_PER_HOUR);

    double gain = 0, bulk = 0, wall = 0, tank = 0, steps_per_day = CG_SECONDS_PER_DAY / step_s;
    for (int i = 0; i < quality->reactor_count; i++) {
        const cg_reactor *reactor = &quality->reactors[i];
        cg_reaction reaction = cg_kinetics_step(&reactor->law, &quality->queues.each[reactor->queue], step_s);
        gain += reaction.gain;
        if (i >= quality->pipe_reactor_count) {
            tank += reaction.bulk;
            continue;
        }
        bulk += reaction.bulk;
        wall += reaction.wall;
        quality->rate_per_day[reactor->queue] =
            reaction.volume_ft3 > 0 ? reaction.change / reaction.volume_ft3 * steps_per_day : 0;
    }
    quality->mass.reacted -= gain;
    if (quality->is_reporting && !is_age) {
        quality->mass.bulk += bulk;
        quality->mass.wall += wall;
        quality->mass.tank += tank;
    }
}
