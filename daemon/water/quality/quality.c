// The life of a water quality run: its starting state, its steps and its results.
#include "water/quality/state.h"

#include <stdlib.h>

enum {
    WORK_PER_POLL = 1 << 16, // nodes, links and segments: about a millisecond
    STEPS_PER_TRIM = 64,
};

static cg_status allocate(cg_quality *quality, cg_error *err)
{
    const cg_model *model = quality->model;
    size_t nodes = (size_t)model->node_count + 1, tanks = (size_t)model->tank_count + 1;
    CG_TRY(cg_task_reserve(quality->task, nodes * sizeof(cg_quality_node) + tanks * sizeof(cg_mixer), err));
    quality->nodes = calloc(nodes, sizeof(cg_quality_node));
    quality->mixers = calloc(tanks, sizeof(cg_mixer));
    if (!quality->nodes || !quality->mixers)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the water quality of %d nodes", model->node_count);
    CG_TRY(cg_queues_init(&quality->queues, model->link_count + model->tank_count, quality->task, err));
    CG_TRY(cg_order_init(&quality->order, model, quality->task, err));
    return cg_reactions_init(quality, err);
}

static void fill_nodes(cg_quality *quality)
{
    const cg_model *model = quality->model;
    for (int i = 0; i < model->node_count; i++) {
        cg_quality_node *node = &quality->nodes[i];
        bool is_traced = cg_quality_is_traced(model, i);
        node->is_plain = i < model->junction_count && !is_traced && !cg_source_is_present(model, i);
        if (model->quality.mode != CG_QUALITY_TRACE)
            node->quality = model->nodes[i].initial_quality;
        else if (is_traced)
            node->quality = CG_TRACE_PERCENT;
    }
}

// As in EPANET, a pipe starts at the quality of its end node whichever way it flows, and one with a check valve
// starts empty, like a pump or a valve.
static void fill_pipes(cg_quality *quality)
{
    const cg_model *model = quality->model;
    for (int k = 0; k < model->link_count; k++) {
        const cg_link *link = &model->links[k];
        double d = link->diameter_ft;
        if (link->type != CG_PIPE)
            continue;
        cg_segment water = {0.785398 * link->length_ft * (d * d), quality->nodes[link->to].quality};
        cg_queue_append(&quality->queues, &quality->queues.each[k], water);
        quality->in_links_ft3 += water.volume_ft3;
    }
}

// As in EPANET, a tank's contents start at its initial quality even in a trace.
static void fill_tanks(cg_quality *quality)
{
    const cg_model *model = quality->model;
    for (int i = 0; i < model->tank_count; i++) {
        quality->mixers[i] = (cg_mixer){.tank = &model->tanks[i],
                                        .water = &quality->queues.each[model->link_count + i],
                                        .queues = &quality->queues,
                                        .tolerance = model->quality.tolerance};
        if (model->tanks[i].area_ft2 != 0)
            cg_mixer_fill(&quality->mixers[i], model->nodes[model->junction_count + i].initial_quality);
    }
}

static double stored_mass(const cg_quality *quality)
{
    double mass = 0;
    for (int i = 0; i < quality->queues.count; i++)
        mass += cg_queue_contents(&quality->queues.each[i], i < quality->model->link_count ? quality->clock_h : 0).mass;
    return mass;
}

// Many files name a chemical and then never introduce it.
static bool is_inert(const cg_quality *quality)
{
    const cg_model *model = quality->model;
    if (model->quality.mode != CG_QUALITY_CHEMICAL)
        return false;
    for (int i = 0; i < model->node_count; i++)
        if (model->nodes[i].initial_quality != 0 || cg_source_is_present(model, i))
            return false;
    for (int i = 0; i < quality->reactor_count; i++) {
        const cg_kinetics *law = &quality->reactors[i].law;
        if (law->bulk_per_s > 0 || (law->bulk_per_s < 0 && (law->order == 0 || law->limit < 0)))
            return false;
    }
    return true;
}

cg_status cg_quality_create(const cg_model *model, int duration_s, int report_start_s, cg_task *task, cg_quality **out,
                            cg_error *err)
{
    *out = NULL;
    cg_quality *quality = malloc(sizeof *quality);
    if (!quality)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for water quality");
    *quality = (cg_quality){
        .model = model, .task = task, .duration_s = duration_s, .report_start_s = report_start_s, .time_s = -1};
    cg_status status = allocate(quality, err);
    if (status != CG_OK) {
        cg_quality_destroy(quality);
        return status;
    }
    fill_nodes(quality);
    fill_pipes(quality);
    fill_tanks(quality);
    quality->mass.initial = stored_mass(quality);
    quality->is_inert = is_inert(quality);
    *out = quality;
    return CG_OK;
}

void cg_quality_destroy(cg_quality *quality)
{
    if (!quality)
        return;
    cg_queues_release(&quality->queues);
    cg_order_release(&quality->order);
    free(quality->nodes);
    free(quality->mixers);
    free(quality->ageless);
    free(quality->reactors);
    free(quality->walls);
    free(quality->reactor_of_link);
    free(quality);
}

// Between quality steps: reports a queue that could not grow, and now and then trims the queues and polls the task.
static cg_status pause_between_steps(cg_quality *quality, int end_s, cg_error *err)
{
    cg_queues *queues = &quality->queues;
    if (queues->failure.status != CG_OK) {
        *err = queues->failure;
        return queues->failure.status;
    }
    if (++quality->untrimmed_steps == STEPS_PER_TRIM) {
        quality->untrimmed_steps = 0;
        cg_queues_trim(queues);
    }
    quality->unpolled_work += (size_t)(quality->model->node_count + queues->count);
    quality->unpolled_work += queues->grown_bytes / sizeof(cg_segment);
    if (quality->unpolled_work < WORK_PER_POLL)
        return CG_OK;
    quality->unpolled_work = 0;
    return cg_task_poll(quality->task, end_s, quality->duration_s, err);
}

// One hydraulic step, cut into quality steps from its start.
static cg_status move_water(cg_quality *quality, int end_s, cg_error *err)
{
    int full_step_s = quality->model->times.quality_step_s > 0 ? quality->model->times.quality_step_s : 1;
    quality->is_reporting = end_s >= quality->report_start_s;
    for (int left_s = end_s - quality->time_s; left_s > 0; left_s -= full_step_s) {
        int step_s = left_s < full_step_s ? left_s : full_step_s;
        if (quality->is_reacting)
            cg_reactions_step(quality, step_s);
        cg_transport_step(quality, step_s);
        CG_TRY(pause_between_steps(quality, end_s, err));
    }
    return CG_OK;
}

cg_status cg_quality_advance(cg_quality *quality, const cg_instant *instant, cg_error *err)
{
    const cg_model *model = quality->model;
    if (quality->is_inert)
        return CG_OK;
    if (quality->time_s >= 0 && instant->time_s <= quality->duration_s)
        CG_TRY(move_water(quality, instant->time_s, err));
    quality->time_s = instant->time_s;
    for (int i = 0; i < model->tank_count; i++)
        quality->mixers[i].full = instant->volume_ft3[i] >= model->tanks[i].max_volume_ft3;
    if (instant->is_last)
        return CG_OK;

    cg_transport_set_flows(quality, instant);
    cg_reactions_set_flows(quality);
    if (model->quality.mode == CG_QUALITY_CHEMICAL)
        cg_sources_set_time(quality, instant->time_s);
    return CG_OK;
}

// An age read back from the clock can round to just below 0.
static double reported(const cg_quality *quality, double value)
{
    return quality->clock_h > 0 && value < 0 ? 0 : value;
}

double cg_quality_at_node(const cg_quality *quality, int node)
{
    return reported(quality, quality->nodes[node].quality);
}

double cg_quality_in_link(const cg_quality *quality, int link)
{
    cg_parcel contents = cg_queue_contents(&quality->queues.each[link], quality->clock_h);
    if (contents.volume_ft3 > 0)
        return reported(quality, contents.mass / contents.volume_ft3);
    const cg_link *ends = &quality->model->links[link];
    return (cg_quality_at_node(quality, ends->from) + cg_quality_at_node(quality, ends->to)) / 2;
}

cg_mass_balance cg_quality_balance(const cg_quality *quality)
{
    const cg_mass_totals *mass = &quality->mass;
    double final = stored_mass(quality);
    double gained = mass->initial + mass->inflow + fmax(0, -mass->reacted);
    double accounted = mass->outflow + final + fmax(0, mass->reacted);
    // As in EPANET, the rates are summed from the report start but spread over the whole duration.
    double litres_per_h = CG_LITRES_PER_FT3 / (quality->duration_s > 0 ? quality->duration_s / CG_SECONDS_PER_HOUR : 1);
    return (cg_mass_balance){
        .initial = mass->initial * CG_LITRES_PER_FT3,
        .inflow = mass->inflow * CG_LITRES_PER_FT3,
        .outflow = mass->outflow * CG_LITRES_PER_FT3,
        .reacted = mass->reacted * CG_LITRES_PER_FT3,
        .final = final * CG_LITRES_PER_FT3,
        .ratio = gained != 0 ? accounted / gained : 1,
        .bulk_per_h = mass->bulk * litres_per_h,
        .wall_per_h = mass->wall * litres_per_h,
        .tank_per_h = mass->tank * litres_per_h,
        .source_per_h = mass->source * litres_per_h,
    };
}

int cg_quality_departed_tank(const cg_quality *quality)
{
    for (int i = 0; i < quality->model->tank_count; i++) {
        const cg_mixer *mixer = &quality->mixers[i];
        if (mixer->full ? mixer->kept_layers : mixer->spilt_layers)
            return quality->model->junction_count + i;
    }
    return CG_NONE;
}
