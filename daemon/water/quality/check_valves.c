// As in EPANET, a pipe with a check valve holds no water. To tell where that matters, the water that it should hold is
// followed on the side, as one mixed volume.
#include "water/quality/state.h"

#include <stdlib.h>

typedef struct cg_missing_water {
    int link;
    double volume_ft3, quality;
    double entered; // the quality at its inlet in the step before
    cg_kinetics law;
    cg_wall wall;
} missing_water;

static bool lacks_water(const cg_model *model, int link)
{
    return model->links[link].type == CG_CHECK_VALVE && !cg_holds_water(model, link);
}

cg_status cg_check_valves_init(cg_quality *quality, cg_error *err)
{
    const cg_model *model = quality->model;
    size_t count = 1;
    for (int k = 0; k < model->link_count; k++)
        count += lacks_water(model, k);
    CG_TRY(cg_task_reserve(quality->task, count * sizeof(missing_water), err));
    quality->missing = calloc(count, sizeof(missing_water));
    if (!quality->missing)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the water quality of %zu check valves", count - 1);
    for (int k = 0; k < model->link_count; k++) {
        if (!lacks_water(model, k))
            continue;
        const cg_link *pipe = &model->links[k];
        const double start = quality->nodes[pipe->to].quality;
        missing_water *water = &quality->missing[quality->missing_count++];
        *water = (missing_water){.link = k, .volume_ft3 = cg_pipe_volume_ft3(pipe), .quality = start, .entered = start};
        if (model->quality.mode == CG_QUALITY_CHEMICAL)
            water->law = cg_reactions_of_pipe(quality, pipe, &water->wall);
    }
    return CG_OK;
}

static void react(const cg_quality *quality, missing_water *water, double step_s)
{
    if (quality->model->quality.mode == CG_QUALITY_AGE) {
        water->quality += step_s / CG_SECONDS_PER_HOUR;
        return;
    }
    if (water->wall.reaction_per_s != 0)
        cg_wall_set_law(&quality->wall_model, &water->wall, quality->queues.each[water->link].flow_cfs, &water->law);
    cg_segment slots[CG_LINE_SLOTS] = {{water->volume_ft3, water->quality}};
    cg_segments queue = {.slots = slots, .count = 1, .mask = CG_LINE_SLOTS - 1};
    cg_kinetics_step(&(cg_reactor){.water = &queue, .law = water->law}, 1, step_s, true);
    water->quality = slots[0].quality;
}

// Whether the pipe would deliver other water than enters it. A delay of less than one quality step does not count.
static bool changes_outflow(const cg_quality *quality, missing_water *water, double entering, double step_s)
{
    const double passed_ft3 = quality->queues.each[water->link].flow_cfs * step_s;
    const double leaving = entering + (water->quality - entering) * fmin(water->volume_ft3 / passed_ft3, 1);
    const double nearest = fmin(fmax(leaving, fmin(entering, water->entered)), fmax(entering, water->entered));
    water->quality += (entering - water->quality) * fmin(passed_ft3 / water->volume_ft3, 1);
    return cg_quality_differs(quality, leaving, nearest);
}

void cg_check_valves_step(cg_quality *quality, double step_s)
{
    for (int i = quality->missing_count - 1; i >= 0; i--) {
        missing_water *water = &quality->missing[i];
        if (quality->is_reacting)
            react(quality, water, step_s);
        const double entering = quality->nodes[quality->model->links[water->link].from].quality;
        const bool matters =
            quality->order.direction[water->link] > 0 && changes_outflow(quality, water, entering, step_s);
        water->entered = entering;
        if (!matters)
            continue;
        cg_quality_note(quality, CG_QUIRK_EMPTY_CHECK_VALVE, water->link);
        *water = quality->missing[--quality->missing_count];
    }
}
