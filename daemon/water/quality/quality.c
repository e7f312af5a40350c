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
    size_t links = (size_t)model->link_count + 1, link_bytes = sizeof(cg_quality_link) + sizeof(int);
    CG_TRY(cg_task_reserve(quality->task,
                           nodes * sizeof(cg_quality_node) + links * link_bytes + tanks * sizeof(cg_mixer), err));
    quality->nodes = calloc(nodes, sizeof(cg_quality_node));
    quality->links = calloc(links, sizeof(cg_quality_link));
    quality->trickles = calloc(links, sizeof(int));
    quality->mixers = calloc(tanks, sizeof(cg_mixer));
    if (!quality->nodes || !quality->links || !quality->trickles || !quality->mixers)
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

// In a trace nothing has passed the traced node yet, but EPANET starts pipes and tanks as it does for a chemical.
static double starting_quality(const cg_model *model, double as_in_epanet)
{
    return model->quality.mode == CG_QUALITY_TRACE && model->options.corrected ? 0 : as_in_epanet;
}

// As in EPANET, a pipe starts at the quality of its end node whichever way it flows.
static void fill_pipes(cg_quality *quality)
{
    const cg_model *model = quality->model;
    for (int k = 0; k < model->link_count; k++) {
        const cg_link *link = &model->links[k];
        quality->links[k] = (cg_quality_link){.outlet = 1, .flowed_until_s = CG_NONE};
        if (!cg_holds_water(model, k))
            continue;
        cg_segment water = {cg_pipe_volume_ft3(link), starting_quality(model, quality->nodes[link->to].quality)};
        cg_segments_append(&quality->queues, &quality->queues.each[k], water);
        quality->in_links_ft3 += water.volume_ft3;
    }
}

static void fill_tanks(cg_quality *quality)
{
    const cg_model *model = quality->model;
    for (int i = 0; i < model->tank_count; i++) {
        quality->mixers[i] = (cg_mixer){.tank = &model->tanks[i],
                                        .water = &quality->queues.each[model->link_count + i],
                                        .queues = &quality->queues,
                                        .tolerance = model->quality.tolerance,
                                        .corrected = model->options.corrected};
        if (model->tanks[i].area_ft2 != 0)
            cg_mixer_fill(&quality->mixers[i],
                          starting_quality(model, model->nodes[model->junction_count + i].initial_quality));
    }
}

static double stored_mass(const cg_quality *quality)
{
    double mass = 0;
    for (int i = 0; i < quality->queues.count; i++)
        mass +=
            cg_segments_contents(&quality->queues.each[i], i < quality->model->link_count ? quality->clock_h : 0).mass;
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

static cg_status start(cg_quality *quality, cg_error *err)
{
    CG_TRY(allocate(quality, err));
    fill_nodes(quality);
    fill_pipes(quality);
    fill_tanks(quality);
    quality->mass.initial = stored_mass(quality);
    quality->is_inert = is_inert(quality);
    return cg_check_valves_init(quality, err);
}

cg_status cg_quality_create(const cg_model *model, int duration_s, int report_start_s, cg_quirk_log *quirks,
                            cg_task *task, cg_quality **out, cg_error *err)
{
    const double rounding = 1e-9;
    *out = NULL;
    cg_quality *quality = malloc(sizeof *quality);
    if (!quality)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for water quality");
    *quality = (cg_quality){.model = model,
                            .task = task,
                            .quirks = model->options.corrected ? NULL : quirks,
                            .least_effect = model->quality.tolerance + rounding,
                            .duration_s = duration_s,
                            .report_start_s = report_start_s,
                            .time_s = -1};
    cg_status status = start(quality, err);
    if (status == CG_OK)
        *out = quality;
    else
        cg_quality_destroy(quality);
    return status;
}

void cg_quality_destroy(cg_quality *quality)
{
    if (!quality)
        return;
    cg_queues_release(&quality->queues);
    cg_order_release(&quality->order);
    free(quality->nodes);
    free(quality->links);
    free(quality->trickles);
    free(quality->missing);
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

static void note_traced_tanks(cg_quality *quality)
{
    const cg_model *model = quality->model;
    for (int i = model->junction_count; i < model->node_count; i++)
        if (!cg_quality_is_reservoir(model, i) && !cg_quality_is_traced(model, i) &&
            cg_quality_differs(quality, model->nodes[i].initial_quality, 0))
            cg_quality_note(quality, CG_QUIRK_TRACE_START, i);
}

// One hydraulic step, cut into quality steps from its start.
static cg_status move_water(cg_quality *quality, int end_s, cg_error *err)
{
    const cg_model *model = quality->model;
    const int full_step_s = model->times.quality_step_s > 0 ? model->times.quality_step_s : 1,
              start_s = quality->time_s;
    // EPANET's mean rates take in the step that ends at the report start.
    quality->is_reporting = (model->options.corrected ? start_s : end_s) >= quality->report_start_s;
    if (start_s == 0 && model->quality.mode == CG_QUALITY_TRACE)
        note_traced_tanks(quality);
    while (quality->time_s < end_s) {
        const int step_s = end_s - quality->time_s < full_step_s ? end_s - quality->time_s : full_step_s;
        if (quality->is_reacting)
            cg_reactions_step(quality, step_s);
        cg_transport_step(quality, step_s);
        cg_check_valves_step(quality, step_s);
        quality->time_s += step_s;
        CG_TRY(pause_between_steps(quality, end_s, err));
    }
    cg_directions_watch_trickles(quality, end_s - start_s);
    if (quality->order.visit_count == 0 && quality->is_reacting)
        cg_idle_watch_unvisited(quality);
    return CG_OK;
}

static void note_mean_rates(cg_quality *quality)
{
    const cg_mass_totals *mass = &quality->mass;
    if (quality->report_start_s > 0 && mass->bulk + mass->wall + mass->tank + fabs(mass->source) > 0)
        cg_quirk_log_note(quality->quirks, CG_QUIRK_MEAN_RATES, quality->report_start_s, CG_NONE);
}

cg_status cg_quality_advance(cg_quality *quality, const cg_instant *instant, cg_error *err)
{
    const cg_model *model = quality->model;
    if (quality->is_inert)
        return CG_OK;
    if (quality->time_s >= 0)
        CG_TRY(move_water(quality, instant->time_s, err));
    quality->time_s = instant->time_s;
    for (int i = 0; i < model->tank_count; i++)
        quality->mixers[i].full = instant->volume_ft3[i] >= model->tanks[i].max_volume_ft3;
    if (instant->is_last) {
        note_mean_rates(quality);
        return CG_OK;
    }

    cg_directions_set(quality, instant);
    cg_reactions_set_flows(quality);
    if (model->quality.mode == CG_QUALITY_CHEMICAL)
        cg_sources_set_time(quality, instant->time_s);
    return CG_OK;
}

// The water that a change of size adds or takes away counts as inflow or outflow.
static void count_resized(cg_quality *quality, double gained_mass)
{
    *(gained_mass > 0 ? &quality->mass.inflow : &quality->mass.outflow) += fabs(gained_mass);
}

#define TAKE_VALUE(X, number, code, name) pipe.name = instant->name[link];

void cg_quality_change_pipe(cg_quality *quality, const cg_instant *instant, int link)
{
    cg_segments *water = &quality->queues.each[link];
    if (quality->is_inert || !cg_holds_water(quality->model, link) || water->count == 0)
        return;
    cg_link pipe = quality->model->links[link];
    CG_LINK_VALUES(TAKE_VALUE, _)
    pipe.wall_per_day = cg_model_wall_per_day(quality->model, &pipe);
    const cg_parcel before = cg_segments_contents(water, quality->clock_h);
    cg_segments_set_volume(water, cg_pipe_volume_ft3(&pipe));
    quality->in_links_ft3 += cg_pipe_volume_ft3(&pipe) - before.volume_ft3;
    count_resized(quality, cg_segments_contents(water, quality->clock_h).mass - before.mass);
    const int index = quality->reactor_of_link[link];
    if (index == CG_NONE)
        return;
    cg_kinetics *law = &quality->reactors[index].law;
    *law = cg_reactions_of_pipe(quality, &pipe, &quality->walls[index]);
    if (pipe.wall_per_day != 0)
        cg_wall_set_law(&quality->wall_model, &quality->walls[index], water->flow_cfs, law);
}

void cg_quality_change_level(cg_quality *quality, const cg_instant *instant, int node)
{
    if (cg_quality_is_reservoir(quality->model, node))
        return;
    const int tank = node - quality->model->junction_count;
    cg_mixer *mixer = &quality->mixers[tank];
    const double before = cg_segments_contents(mixer->water, 0).mass;
    cg_mixer_set_volume(mixer, instant->volume_ft3[tank]);
    count_resized(quality, cg_segments_contents(mixer->water, 0).mass - before);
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
    cg_parcel contents = cg_segments_contents(&quality->queues.each[link], quality->clock_h);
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
    const int span_s = quality->duration_s - (quality->model->options.corrected ? quality->report_start_s : 0);
    double litres_per_h = CG_LITRES_PER_FT3 / (span_s > 0 ? span_s / CG_SECONDS_PER_HOUR : 1);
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
