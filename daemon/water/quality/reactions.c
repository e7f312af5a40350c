// Which water reacts, with what coefficients, and the tally of what reacted. Water age is the simplest case.
#include "water/quality/state.h"

#include <stdlib.h>

static bool has_coefficient(const cg_link *link)
{
    return link->type <= CG_PIPE && (link->bulk_per_day != 0 || link->wall_per_day != 0 || link->wall_is_correlated);
}

static cg_kinetics bulk_law(const cg_model *model, double order, double bulk_per_day)
{
    return (cg_kinetics){.order = order,
                         .limit = model->quality.limiting_potential,
                         .bulk_per_s = bulk_per_day / CG_SECONDS_PER_DAY,
                         .wall_cap_per_s = INFINITY};
}

cg_kinetics cg_reactions_of_pipe(cg_quality *quality, const cg_link *pipe, cg_wall *wall)
{
    const cg_model *model = quality->model;
    if (pipe->wall_per_day != 0 && !quality->wall_model.model)
        cg_wall_model_init(&quality->wall_model, model);
    *wall = pipe->wall_per_day != 0 ? cg_wall_of_pipe(&quality->wall_model, pipe) : (cg_wall){0};
    return bulk_law(model, model->quality.bulk_order, pipe->bulk_per_day);
}

static void add_reactor(cg_quality *quality, int queue, cg_kinetics law)
{
    quality->reactors[quality->reactor_count++] = (cg_reactor){.water = &quality->queues.each[queue], .law = law};
}

static void list_chemical_reactors(cg_quality *quality)
{
    const cg_model *model = quality->model;
    for (int k = 0; k < model->link_count; k++) {
        const cg_link *link = &model->links[k];
        quality->is_reacting |= has_coefficient(link);
        if (!cg_holds_water(model, k) || !has_coefficient(link))
            continue;
        quality->reactor_of_link[k] = quality->reactor_count;
        add_reactor(quality, k, cg_reactions_of_pipe(quality, link, &quality->walls[quality->reactor_count]));
    }
    quality->pipe_reactor_count = quality->reactor_count;
    for (int i = 0; i < model->tank_count; i++) {
        const cg_tank *tank = &model->tanks[i];
        quality->is_reacting |= tank->bulk_per_day != 0;
        if (tank->area_ft2 != 0 && tank->bulk_per_day != 0)
            add_reactor(quality, model->link_count + i, bulk_law(model, model->quality.tank_order, tank->bulk_per_day));
    }
    quality->can_be_negative = cg_sources_can_be_negative(model);
}

// A tank's age is a reaction of order 0. Pipes follow the clock.
static void list_age_reactors(cg_quality *quality)
{
    const cg_model *model = quality->model;
    quality->is_reacting = true;
    for (int k = 0; k < model->link_count; k++)
        if (!cg_holds_water(model, k))
            quality->ageless[quality->ageless_count++] = k;
    for (int i = 0; i < model->tank_count; i++)
        if (model->tanks[i].area_ft2 != 0)
            add_reactor(quality, model->link_count + i, bulk_law(model, 0, CG_SECONDS_PER_DAY / CG_SECONDS_PER_HOUR));
}

cg_status cg_reactions_init(cg_quality *quality, cg_error *err)
{
    const cg_model *model = quality->model;
    bool is_chemical = model->quality.mode == CG_QUALITY_CHEMICAL;
    size_t links = (size_t)model->link_count + 1, pipes = 1, ageless = 1;
    for (int k = 0; k < model->link_count; k++) {
        pipes += is_chemical && has_coefficient(&model->links[k]);
        ageless += model->links[k].type != CG_PIPE;
    }
    size_t reactors = pipes + (size_t)model->tank_count;
    size_t size_bytes = reactors * sizeof(cg_reactor) + pipes * sizeof(cg_wall) + (links + ageless) * sizeof(int);
    CG_TRY(cg_task_reserve(quality->task, size_bytes, err));
    quality->reactors = calloc(reactors, sizeof(cg_reactor));
    quality->walls = calloc(pipes, sizeof(cg_wall));
    quality->reactor_of_link = calloc(links, sizeof(int));
    quality->ageless = calloc(ageless, sizeof(int));
    if (!quality->reactors || !quality->walls || !quality->reactor_of_link || !quality->ageless)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the reactions of %d links", model->link_count);

    for (int k = 0; k < model->link_count; k++)
        quality->reactor_of_link[k] = CG_NONE;
    if (is_chemical)
        list_chemical_reactors(quality);
    else if (model->quality.mode == CG_QUALITY_AGE)
        list_age_reactors(quality);
    return CG_OK;
}

void cg_reactions_set_flows(cg_quality *quality)
{
    if (!quality->wall_model.model)
        return;
    for (int i = 0; i < quality->pipe_reactor_count; i++) {
        cg_reactor *pipe = &quality->reactors[i];
        if (quality->walls[i].reaction_per_s != 0)
            cg_wall_set_law(&quality->wall_model, &quality->walls[i], pipe->water->flow_cfs, &pipe->law);
    }
}

// Advances the clock, and takes the same time off what little water stands in pumps and valves.
static void age_links(cg_quality *quality, double step_h)
{
    double in_pipes_ft3 = quality->in_links_ft3;
    quality->clock_h += step_h;
    for (int i = 0; i < quality->ageless_count; i++) {
        const cg_segments *queue = &quality->queues.each[quality->ageless[i]];
        for (uint32_t position = 0; position < queue->count; position++) {
            cg_segment *segment = cg_segments_at(queue, position);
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

    int pipe_count = quality->pipe_reactor_count, tank_count = quality->reactor_count - pipe_count;
    cg_reaction pipes = cg_kinetics_step(quality->reactors, pipe_count, step_s, quality->can_be_negative);
    cg_reaction tanks = cg_kinetics_step(quality->reactors + pipe_count, tank_count, step_s, quality->can_be_negative);
    quality->reacted_for_s = step_s;
    quality->mass.reacted -= pipes.gain + tanks.gain;
    if (quality->is_reporting && !is_age) {
        quality->mass.bulk += pipes.bulk;
        quality->mass.wall += pipes.wall;
        quality->mass.tank += tanks.bulk;
    }
}

double cg_quality_reaction_rate(const cg_quality *quality, int link)
{
    if (quality->reactor_of_link[link] == CG_NONE)
        return 0;
    const cg_reactor *pipe = &quality->reactors[quality->reactor_of_link[link]];
    return pipe->volume_ft3 > 0 ? pipe->change / pipe->volume_ft3 * CG_SECONDS_PER_DAY / quality->reacted_for_s : 0;
}
