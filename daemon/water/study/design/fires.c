#include "water/study/design/fires.h"

#include "water/study/fireflow/causes.h"

#include <stdlib.h>
#include <string.h>

enum { MOVES_EACH_WAY = 16, EDITS_PER_TRIAL = 2 + CG_CHOICE_KINDS };
static const double margin_ft = 0.05;  // by which a warm start may differ from a single run
static const double loss_power = 4.87; // of the diameter, near enough for every formula

typedef struct cg_fire_trial {
    int fire;      // CG_NONE for none
    cg_move *move; // or NULL
} cg_fire_trial;

// A design at the time of the fires.
typedef struct stand {
    cg_fires *fires;
    cg_task task;
    cg_study study;
    bool has_arrived; // and converged
    cg_chain *chain;
    float *slacks;
} stand;

// Stands follow one another, each with the memory that the search's own study has reserved.
static cg_status arrive(stand *s, const cg_rank *design, cg_error *err)
{
    const cg_design_problem *problem = s->fires->problem;
    const cg_edit demand_driven = cg_edit_of(CG_EDIT_PARAMETER, CG_PRESSURE_DRIVEN, CG_SET, 0);
    cg_study_request request = problem->options->request;
    s->task = cg_search_side_task(problem->search);
    request.task = &s->task;
    request.overrides = NULL;
    request.scenario = cg_design_scenario(problem, design, 0, s->fires->shared);
    request.at_s = s->fires->time_s;
    request.duration_s = 0;
    const cg_status status = cg_study_start(&request, &s->study, err);
    s->has_arrived = status == CG_OK;
    if (status != CG_OK)
        return status == CG_ERR_INPUT ? CG_OK : status;
    if (cg_study_parameter(&s->study, CG_PRESSURE_DRIVEN) == 0)
        return CG_OK;
    return cg_study_fix_parameters(&s->study, &demand_driven, 1, err);
}

static cg_scenarios scenarios_of(const stand *s, int first, int count)
{
    const cg_fires *fires = s->fires;
    const cg_design_problem *problem = fires->problem;
    cg_edit *edit = fires->listed;
    for (int i = 0; i < count; i++) {
        const cg_fire_trial *trial = &fires->trials[first + i];
        if (trial->fire != CG_NONE) {
            const int node = problem->hydrants[trial->fire];
            *edit++ = cg_edit_of(CG_EDIT_EXTRA_DEMAND, node, CG_ADD, problem->options->fire_cfs[node]);
            *edit++ = cg_edit_of(CG_EDIT_PARAMETER, CG_FOCUS_NODE, CG_SET, node);
        }
        if (trial->move)
            edit += cg_move_edits(problem, trial->move, edit);
        fires->listed_first[i + 1] = (int)(edit - fires->listed);
    }
    cg_scenarios scenarios = s->study.base;
    scenarios.count = count;
    scenarios.listed_first = fires->listed_first;
    scenarios.listed = fires->listed;
    return scenarios;
}

static cg_status run_trials(stand *s, bool picks_heads, cg_batch_sink sink, cg_error *err)
{
    const cg_fires *fires = s->fires;
    const cg_scenarios scenarios = scenarios_of(s, 0, fires->trial_count);
    cg_batch_options options = cg_study_options(&s->study);
    options.warm_base = cg_study_warm_base(&s->study);
    options.watch = fires->watch;
    if (picks_heads) {
        options.picks = fires->heads;
        options.pick_count = fires->problem->model->node_count;
        options.times_s = &fires->time_s;
        options.time_count = 1;
    }
    return cg_search_run(fires->problem->search, &scenarios, &options, sink, s, err);
}

static void slacks_of(const cg_fires *fires, const cg_outcome *outcome, float *slacks)
{
    const double least_ft = fires->problem->options->fire_pressure_ft + margin_ft;
    const bool has_own = outcome->verdict != CG_VERDICT_NOT_CONVERGED && !isnan(outcome->focus_pressure_ft);
    const double others_ft = isnan(outcome->min_pressure_ft) ? outcome->focus_pressure_ft : outcome->min_pressure_ft;
    slacks[0] = has_own ? (float)fmax(outcome->focus_pressure_ft - least_ft, CG_NO_SUPPLY) : CG_NO_SUPPLY;
    slacks[1] = has_own ? (float)fmax(others_ft - least_ft, CG_NO_SUPPLY) : CG_NO_SUPPLY;
}

static cg_status take_slacks(void *context, const cg_batch_rows *rows, cg_error *err)
{
    (void)err;
    const stand *s = context;
    const cg_design_problem *problem = s->fires->problem;
    for (int i = 0; i < rows->count; i++) {
        const cg_fire_trial *trial = &s->fires->trials[rows->first + i];
        const int row = cg_fire_row(problem, trial->fire);
        float slacks[2];
        slacks_of(s->fires, &rows->outcomes[i], trial->move ? slacks : s->slacks + row);
        for (int k = 0; trial->move && k < 2; k++)
            cg_move_note(s->chain, trial->move, row + k, slacks[k]);
    }
    return CG_OK;
}

static void list_fires(cg_fires *fires, bool starts_calm)
{
    fires->trial_count = 0;
    for (int f = starts_calm ? CG_NONE : 0; f < fires->problem->fire_count; f++)
        if (f == CG_NONE || !fires->problem->is_waived[cg_fire_row(fires->problem, f)])
            fires->trials[fires->trial_count++] = (cg_fire_trial){f, NULL};
}

cg_status cg_fires_try_design(cg_fires *fires, cg_solved_design *design, cg_error *err)
{
    const cg_design_problem *problem = fires->problem;
    stand s = {.fires = fires, .slacks = design->slacks};
    for (int r = cg_fire_row(problem, 0); r < problem->row_count; r++)
        design->slacks[r] = CG_NO_SUPPLY;
    list_fires(fires, false);
    if (fires->trial_count == 0)
        return CG_OK;
    cg_status status = arrive(&s, design->ranks, err);
    if (status == CG_OK && s.has_arrived)
        status = run_trials(&s, false, take_slacks, err);
    cg_study_release(&s.study);
    return status;
}

// The moves with the highest scores.
typedef struct shortlist {
    int count;
    double scores[MOVES_EACH_WAY];
    cg_move *moves[MOVES_EACH_WAY];
} shortlist;

static void consider(shortlist *list, cg_move *move, double score)
{
    int at = list->count;
    list->count += at < MOVES_EACH_WAY;
    for (; at > 0 && list->scores[at - 1] < score; at--) {
        if (at < MOVES_EACH_WAY) {
            list->scores[at] = list->scores[at - 1];
            list->moves[at] = list->moves[at - 1];
        }
    }
    if (at < MOVES_EACH_WAY) {
        list->scores[at] = score;
        list->moves[at] = move;
    }
}

static double loss_ft(const cg_design_problem *problem, const double *heads_ft, int pipe)
{
    const cg_link *link = &problem->model->links[problem->options->pipes[pipe]];
    return heads_ft[link->from] - heads_ft[link->to];
}

// Were the flows to stay as they are, a move would change the fire's part of its pipe's loss by so much.
static void single_out(const stand *s, int fire, const double *heads_ft, cg_fire_trial *trials, int *count)
{
    const cg_fires *fires = s->fires;
    const float *slacks = s->chain->now.slacks + cg_fire_row(fires->problem, fire);
    const double slack_ft = fminf(slacks[0], slacks[1]), least_ft = 0.05;
    shortlist harmful = {0}, helpful = {0};
    for (int m = 0; m < s->chain->move_count; m++) {
        cg_move *move = &s->chain->moves[m];
        const double drawn_ft = fabs(loss_ft(fires->problem, heads_ft, move->pipe) - fires->calm_loss_ft[move->pipe]);
        const double change_ft = drawn_ft * (fires->loss_ratios[m] - 1);
        if (change_ft > least_ft + fmax(slack_ft, 0) / 3)
            consider(&harmful, move, change_ft);
        else if (-change_ft > least_ft)
            consider(&helpful, move,
                     -change_ft / (fabsf(move->cost) + 1e-9) * (1 + cg_random_fraction(&s->chain->random)));
    }
    for (int i = 0; i < harmful.count; i++)
        trials[(*count)++] = (cg_fire_trial){fire, harmful.moves[i]};
    for (int i = 0; i < helpful.count && slack_ft < harmful.scores[0]; i++)
        trials[(*count)++] = (cg_fire_trial){fire, helpful.moves[i]};
}

// The trials that are singled out are listed after those of this batch.
static cg_status take_heads(void *context, const cg_batch_rows *rows, cg_error *err)
{
    (void)err;
    const stand *s = context;
    cg_fires *fires = s->fires;
    for (int i = 0; i < rows->count; i++) {
        const double *heads_ft = rows->values + (size_t)i * rows->stride;
        const int fire = fires->trials[rows->first + i].fire;
        if (fire != CG_NONE)
            single_out(s, fire, heads_ft, fires->trials, &fires->trial_count);
        for (int k = 0; fire == CG_NONE && k < fires->problem->pipe_count; k++)
            fires->calm_loss_ft[k] = loss_ft(fires->problem, heads_ft, k);
    }
    return CG_OK;
}

static cg_status try_moves(stand *s, cg_error *err)
{
    cg_fires *fires = s->fires;
    const double most_ratio = 1000;
    for (int m = 0; m < s->chain->move_count; m++) {
        const cg_move *move = &s->chain->moves[m];
        const double from_ft = cg_choice_of(fires->problem, move->pipe, move->from)->diameter_ft;
        const double to_ft = cg_choice_of(fires->problem, move->pipe, move->to)->diameter_ft;
        const double ratio = fmin(pow(from_ft / to_ft, loss_power), most_ratio);
        fires->loss_ratios[m] = ratio != 1 ? (float)ratio : move->to > move->from ? 0.5F : 2; // or only smoother
    }
    list_fires(fires, true);
    const int fire_count = fires->trial_count;
    CG_TRY(run_trials(s, true, take_heads, err));
    fires->trial_count -= fire_count;
    memmove(fires->trials, fires->trials + fire_count, (size_t)fires->trial_count * sizeof *fires->trials);
    fires->trial_count = cg_search_room(fires->problem->search, fires->trial_count);
    return fires->trial_count > 0 && cg_search_goes_on(fires->problem->search) ? run_trials(s, false, take_slacks, err)
                                                                               : CG_OK;
}

cg_status cg_fires_try_moves(cg_fires *fires, cg_chain *chain, cg_error *err)
{
    stand s = {.fires = fires, .chain = chain};
    cg_status status = arrive(&s, chain->now.ranks, err);
    if (status == CG_OK && s.has_arrived)
        status = try_moves(&s, err);
    cg_study_release(&s.study);
    return status;
}

// Those are watched who have the pressure without a fire, in the existing design if it may be kept, or else the widest.
static cg_status watch_customers(cg_fires *fires, cg_error *err)
{
    const cg_design_problem *problem = fires->problem;
    stand s = {.fires = fires};
    cg_status status = arrive(&s, problem->options->keeps_existing ? problem->existing : problem->widest, err);
    if (status == CG_OK && !s.has_arrived)
        status = err->status;
    fires->time_s = s.study.time_s;
    for (int j = 0; status == CG_OK && j < problem->model->junction_count; j++) {
        const bool counts = s.study.required_cfs[j] > 0 && s.study.pressure_ft[j] > problem->options->fire_pressure_ft;
        fires->watch[j] = counts ? CG_WATCH_ALWAYS : CG_WATCH_NEVER;
    }
    if (status == CG_OK)
        status = cg_fireflow_find_suctions(&s.study, s.study.pressure_ft, problem->options->fire_pressure_ft,
                                           fires->is_suction, err);
    cg_study_release(&s.study);
    return status;
}

static cg_status waive_hopeless(cg_fires *fires, cg_chain *scratch, cg_error *err)
{
    const cg_design_problem *problem = fires->problem;
    cg_solved_design existing = {.ranks = problem->existing, .slacks = scratch->now.slacks};
    cg_solved_design widest = {.ranks = problem->widest, .slacks = scratch->tried.slacks};
    CG_TRY(cg_fires_try_design(fires, &existing, err));
    CG_TRY(cg_fires_try_design(fires, &widest, err));
    for (int f = 0; f < problem->fire_count; f++) {
        const int r = cg_fire_row(problem, f);
        if (fires->is_suction[problem->hydrants[f]]) {
            problem->is_waived[r] = problem->is_waived[r + 1] = true;
            continue;
        }
        const float before = fminf(existing.slacks[r], existing.slacks[r + 1]);
        problem->is_waived[r] = problem->is_waived[r + 1] =
            before < 0 && fminf(widest.slacks[r], widest.slacks[r + 1]) < 0;
        fires->failing_before += before < -margin_ft;
        fires->out_of_reach += problem->is_waived[r];
    }
    return CG_OK;
}

cg_status cg_fires_init(const cg_design_problem *problem, cg_chain *scratch, cg_fires *fires, cg_error *err)
{
    const cg_model *model = problem->model;
    const size_t most = ((size_t)problem->fire_count + 1) * (2 * MOVES_EACH_WAY + 1);
    *fires = (cg_fires){.problem = problem, .time_s = problem->options->request.at_s};
    if (problem->fire_count == 0)
        return CG_OK;
    fires->watch = cg_design_alloc(problem, (size_t)model->junction_count, 1, err);
    fires->is_suction = cg_design_alloc(problem, (size_t)model->junction_count, sizeof(bool), err);
    fires->shared = cg_design_alloc(problem, cg_design_edit_room(problem), sizeof(cg_edit), err);
    fires->listed = cg_design_alloc(problem, most * EDITS_PER_TRIAL, sizeof(cg_edit), err);
    fires->listed_first = cg_design_alloc(problem, most + 1, sizeof(int), err);
    fires->trials = cg_design_alloc(problem, most, sizeof *fires->trials, err);
    fires->heads = cg_design_alloc(problem, (size_t)model->node_count, sizeof(cg_pick), err);
    fires->calm_loss_ft = cg_design_alloc(problem, (size_t)problem->pipe_count, sizeof(double), err);
    fires->loss_ratios = cg_design_alloc(problem, (size_t)scratch->move_room, sizeof(float), err);
    if (!fires->watch || !fires->is_suction || !fires->shared || !fires->listed || !fires->listed_first ||
        !fires->trials || !fires->heads || !fires->calm_loss_ft || !fires->loss_ratios)
        return err->status;
    for (int i = 0; i < model->node_count; i++)
        fires->heads[i] = (cg_pick){CG_FIELD_HEAD, i, 1};
    CG_TRY(watch_customers(fires, err));
    return waive_hopeless(fires, scratch, err);
}

typedef struct lowest {
    const cg_fires *fires;
    int hydrant;
    double pressure_ft;
} lowest;

static void find_lowest(void *context, const cg_instant *instant)
{
    lowest *l = context;
    const cg_model *model = l->fires->problem->model;
    l->pressure_ft = instant->converged ? INFINITY : NAN;
    for (int j = 0; j < model->junction_count && !isnan(l->pressure_ft); j++) {
        const double pressure_ft = instant->head_ft[j] - model->nodes[j].elevation_ft;
        if ((j == l->hydrant || l->fires->watch[j] == CG_WATCH_ALWAYS) && !(pressure_ft >= l->pressure_ft))
            l->pressure_ft = pressure_ft;
    }
}

cg_status cg_fires_confirm(cg_fires *fires, const cg_rank *design, double *pressure_ft, cg_error *err)
{
    const cg_design_problem *problem = fires->problem;
    stand s = {.fires = fires};
    cg_status status = arrive(&s, design, err);
    for (int f = 0; status == CG_OK && f < problem->fire_count; f++) {
        lowest l = {fires, problem->hydrants[f], NAN};
        fires->trials[0] = (cg_fire_trial){f, NULL};
        const cg_scenarios scenario = scenarios_of(&s, 0, 1);
        const cg_run_options options = {
            .report_start_s = fires->time_s, .scenarios = &scenario, .start_state = s.study.start_state};
        if (s.has_arrived)
            status = cg_search_confirm(problem->search, &options, find_lowest, &l, err);
        pressure_ft[f] = l.pressure_ft;
    }
    cg_study_release(&s.study);
    return status;
}
