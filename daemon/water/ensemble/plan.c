// Follows one hydraulic run, step by step, into a plan.
#include "base/clock.h"
#include "water/ensemble/sketch.h"
#include "water/quality/prelude.h"
#include "water/scenario/edited_model.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_STEPS = 1 << 24 };

static cg_status refuse_reaction(const char *what, const char *id, cg_error *err)
{
    return cg_fail(err, CG_ERR_INPUT,
                   "events can share their hydraulics only if reactions are of first order with no limiting "
                   "potential, and the %s '%.60s' is not",
                   what, id);
}

static cg_status check_reactions(cg_sketch *sketch, cg_error *err)
{
    const cg_model *model = sketch->model;
    const cg_quality_options *laws = &model->quality;
    sketch->is_reacting = sketch->is_age = laws->mode == CG_QUALITY_AGE;
    if (laws->mode != CG_QUALITY_CHEMICAL)
        return CG_OK;
    for (const cg_link *link = model->links; link < model->links + model->link_count; link++) {
        if (link->type > CG_PIPE)
            continue;
        if (link->bulk_per_day != 0 && (laws->bulk_order != 1 || laws->limiting_potential != 0))
            return refuse_reaction("bulk reaction in pipe", link->id, err);
        if (link->wall_per_day != 0 && laws->wall_order != 1)
            return refuse_reaction("wall reaction in pipe", link->id, err);
        sketch->is_reacting |= link->bulk_per_day != 0 || link->wall_per_day != 0 || link->wall_is_correlated;
    }
    for (int t = 0; t < model->tank_count; t++) {
        const cg_tank *tank = &model->tanks[t];
        if (tank->area_ft2 != 0 && tank->bulk_per_day != 0 && (laws->tank_order != 1 || laws->limiting_potential != 0))
            return refuse_reaction("reaction in tank", model->nodes[model->junction_count + t].id, err);
        sketch->is_reacting |= tank->bulk_per_day != 0;
    }
    return CG_OK;
}

static cg_status check_volumes(const cg_network *network, const cg_run_options *run, cg_task *task, cg_error *err)
{
    const cg_model *model = cg_network_model(network);
    cg_edited_model edited = {0};
    cg_status status = cg_edited_model_init(&edited, model, run->scenarios, run->scenario, 0, task, err);
    for (const cg_edit *edit = edited.later; status == CG_OK && edit < edited.later + edited.later_count; edit++) {
        const bool is_level =
            edit->kind == CG_EDIT_HEAD && model->tanks[edit->index - model->junction_count].area_ft2 != 0;
        if (is_level || edit->kind == CG_EDIT_LENGTH || edit->kind == CG_EDIT_DIAMETER)
            status = cg_fail(err, CG_ERR_INPUT,
                             "events that share their hydraulics cannot have the %s '%.60s' changed after the start",
                             is_level ? "level of tank" : "size of link",
                             is_level ? model->nodes[edit->index].id : model->links[edit->index].id);
    }
    cg_edited_model_release(&edited);
    return status;
}

static void add_step(cg_sketch *sketch, cg_quality_step step)
{
    cg_ensemble_plan *plan = sketch->plan;
    if (plan->step_count == MOST_STEPS)
        cg_fail(&sketch->failure, CG_ERR_LIMIT, "events that share their hydraulics may take %d quality steps at most",
                MOST_STEPS);
    if (cg_sketch_grow(sketch, (void *)&plan->steps, &sketch->step_room, (size_t)plan->step_count + 1, sizeof step))
        plan->steps[plan->step_count++] = step;
    plan->reading_count = step.reading;
}

// Leaves the terms of a pick, and returns their total.
static double add_pick(cg_sketch *sketch, cg_quality_pick pick, double step_s)
{
    if (cg_field_kinds[pick.field].space == CG_NODES) {
        cg_sketch_add(sketch, sketch->nodes[pick.element].made_by, 1);
        return 1;
    }
    const cg_vessel *link = &sketch->vessels[pick.element];
    if (step_s > 0) {
        const double share_per_day = fabs(fmax(link->rate_per_s, -1 / step_s)) * CG_SECONDS_PER_DAY;
        return share_per_day > 0 && !sketch->is_age ? cg_vessel_add_all(sketch, link) / share_per_day : 1;
    }
    const double volume_ft3 = cg_vessel_add_all(sketch, link);
    if (volume_ft3 > 0)
        return volume_ft3;
    cg_sketch_add(sketch, sketch->nodes[sketch->model->links[pick.element].from].made_by, 1);
    cg_sketch_add(sketch, sketch->nodes[sketch->model->links[pick.element].to].made_by, 1);
    return 2;
}

// Reaction rates are those of the last quality step, and are picked before it, with its length. The rest take 0.
static void add_picks(cg_sketch *sketch, int time, double step_s)
{
    const cg_ensemble_options *options = sketch->options;
    for (int p = 0; p < options->pick_count; p++) {
        if ((options->picks[p].field == CG_FIELD_REACTION_RATE) != (step_s > 0))
            continue;
        cg_sketch_close_result(sketch, add_pick(sketch, options->picks[p], step_s), CG_ROLE_PICK, CG_NONE,
                               time * options->pick_count + p);
    }
}

static cg_quality_step next_step(const cg_sketch *sketch, int hydraulic_start_s, int hydraulic_end_s)
{
    const cg_times *times = &sketch->model->times;
    const cg_ensemble_plan *plan = sketch->plan;
    const cg_quality_step *last = &plan->steps[plan->step_count - 1];
    const int every_s = sketch->options->reading_step_s;
    const int full_end_s = every_s > 0 ? (last->end_s / every_s + 1) * every_s
                                       : last->end_s + (times->quality_step_s > 0 ? times->quality_step_s : 1);
    const int end_s = full_end_s < hydraulic_end_s ? full_end_s : hydraulic_end_s;
    return (cg_quality_step){.start_s = last->end_s,
                             .end_s = end_s,
                             .first_flow = plan->flow_count - sketch->model->node_count,
                             .period = (hydraulic_start_s + times->pattern_start_s) / times->pattern_step_s,
                             .reading = last->reading + last->is_read,
                             .is_read =
                                 every_s == 0 || end_s == full_end_s || end_s == sketch->options->run.duration_s};
}

static cg_status check(cg_sketch *sketch, cg_error *err)
{
    if (sketch->failure.status == CG_OK)
        return cg_task_poll(sketch->task, 0, 1, err);
    *err = sketch->failure;
    return err->status;
}

// One hydraulic step. `time` is the report time that it ends at, or CG_NONE.
static cg_status move_water(cg_sketch *sketch, int end_s, int time, cg_error *err)
{
    cg_ensemble_plan *plan = sketch->plan;
    for (const int start_s = plan->end_s; plan->end_s < end_s;) {
        const cg_quality_step step = next_step(sketch, start_s, end_s);
        const double step_s = step.end_s - step.start_s;
        add_step(sketch, step);
        if (step.end_s == end_s && time != CG_NONE)
            add_picks(sketch, time, step_s);
        for (int i = 0; sketch->is_reacting && i < sketch->model->link_count + sketch->model->tank_count; i++)
            cg_vessel_react(sketch, &sketch->vessels[i], step_s);
        cg_sketch_visit_nodes(sketch, step_s);
        if (sketch->options->window_s > 0)
            cg_sketch_add_mass(sketch, step_s);
        plan->end_s = step.end_s;
        CG_TRY(check(sketch, err));
    }
    return CG_OK;
}

static cg_status follow(cg_sketch *sketch, cg_run *run, cg_error *err)
{
    const cg_ensemble_options *options = sketch->options;
    const cg_instant *instant = NULL;
    for (int time = 0; !instant || !instant->is_last;) {
        CG_TRY(check(sketch, err));
        CG_TRY(cg_run_step(run, &instant, err));
        const bool is_picked = time < options->time_count && options->times_s[time] == instant->time_s;
        CG_TRY(move_water(sketch, instant->time_s, is_picked ? time : CG_NONE, err));
        if (is_picked)
            add_picks(sketch, time++, 0);
        cg_sketch_take_flows(sketch, instant);
        if (options->window_s > 0 &&
            (instant->is_last || (instant->is_report_time && instant->time_s >= sketch->plan->window_start_s)))
            cg_sketch_add_extremes(sketch);
    }
    return check(sketch, err);
}

static double most_drawn_ft3(const cg_ensemble_plan *plan)
{
    double most_ft3 = 0, drawn_ft3 = 0, demand_cfs = 0;
    for (const cg_quality_step *step = plan->steps + 1; step < plan->steps + plan->step_count; step++) {
        if (step->first_flow != step[-1].first_flow || step->start_s == 0) {
            demand_cfs = 0;
            for (int j = 0; j < plan->model->junction_count; j++)
                demand_cfs += fmax(0, plan->flows[step->first_flow + j].demand_cfs);
        }
        drawn_ft3 = (step[-1].is_read ? 0 : drawn_ft3) + demand_cfs * (step->end_s - step->start_s);
        most_ft3 = fmax(most_ft3, drawn_ft3);
    }
    return most_ft3;
}

static cg_status write_plan(cg_sketch *sketch, const cg_network *network, cg_run **run, cg_error *err)
{
    const cg_model *model = sketch->model;
    const size_t nodes = (size_t)model->node_count, vessels = (size_t)model->link_count + (size_t)model->tank_count;
    CG_TRY(check_reactions(sketch, err));
    CG_TRY(check_volumes(network, &sketch->options->run, sketch->task, err));
    CG_TRY(cg_task_reserve(sketch->task, nodes * sizeof(cg_sketch_node) + vessels * sizeof(cg_vessel), err));
    sketch->nodes = calloc(nodes, sizeof(cg_sketch_node));
    sketch->vessels = calloc(vessels, sizeof(cg_vessel));
    if (!sketch->nodes || !sketch->vessels)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to follow the water of %zu nodes", nodes);
    CG_TRY(cg_order_init(&sketch->order, model, sketch->task, err));
    CG_TRY(cg_run_create(network, &sketch->options->run, sketch->task, run, err));
    sketch->wall_model = cg_wall_model_of(model);
    add_step(sketch, (cg_quality_step){.start_s = -1, .is_read = true});
    cg_sketch_fill(sketch);
    CG_TRY(follow(sketch, *run, err));
    sketch->plan->most_drawn_ft3 = most_drawn_ft3(sketch->plan);
    return cg_sketch_level(sketch, err);
}

cg_status cg_ensemble_plan_make(const cg_network *network, const cg_ensemble_options *options, cg_task *task,
                                cg_ensemble_plan *plan, cg_error *err)
{
    const cg_timing before = task->timing;
    const double start_us = cg_clock_us();
    const cg_model *model = options->model;
    const int pick_rows = options->pick_count * options->time_count;
    const int rows = pick_rows + (options->window_s > 0 ? cg_extreme_row_count(model) : 0);
    *plan = (cg_ensemble_plan){.model = model,
                               .first_extreme = pick_rows,
                               .first_mass = rows,
                               .result_count = rows,
                               .window_start_s = options->run.duration_s - options->window_s};
    cg_sketch sketch = {.options = options, .model = model, .task = task, .plan = plan};
    cg_run *run = NULL;
    const cg_status status = write_plan(&sketch, network, &run, err);
    cg_run_destroy(run);
    for (int i = 0; sketch.vessels && i < model->link_count + model->tank_count; i++)
        free(sketch.vessels[i].ring);
    free(sketch.vessels);
    free(sketch.nodes);
    cg_order_release(&sketch.order);
    task->timing = before;
    task->timing.setup_us += cg_clock_us() - start_us;
    return status;
}

void cg_ensemble_plan_release(cg_ensemble_plan *plan)
{
    free(plan->operations);
    free(plan->level_first);
    free(plan->term_slots);
    free(plan->weights);
    free(plan->steps);
    free(plan->flows);
    *plan = (cg_ensemble_plan){0};
}
