#include "water/study/design/problem.h"

#include <string.h>

static const double feet_per_velocity = 10; // what 1 ft/s too many weighs at first, against a lack of head
static const double same_size = 1e-6;       // feet

static const cg_link *link_of(const cg_design_problem *problem, int pipe)
{
    return &problem->model->links[problem->options->pipes[pipe]];
}

// A pipe that may be kept is never replaced by a narrower one, nor by its like.
static int list_choices(const cg_design_options *options, const cg_link *link, cg_pipe_choice *choices)
{
    int count = 0;
    const double present_ft = link->state > CG_CLOSED ? link->diameter_ft : 0;
    if (options->keeps_existing)
        choices[count++] = (cg_pipe_choice){present_ft, link->roughness, 0, CG_NONE};
    for (int s = 0; s < options->size_count; s++) {
        const cg_pipe_size *size = &options->sizes[s];
        const double roughness = isnan(size->roughness) ? link->roughness : size->roughness;
        const bool is_new = roughness != link->roughness && size->diameter_ft > 0;
        if (options->keeps_existing && size->diameter_ft < present_ft + (is_new ? -same_size : same_size))
            continue;
        if (size->diameter_ft > 0 || link->type != CG_CHECK_VALVE)
            choices[count++] = (cg_pipe_choice){size->diameter_ft, roughness, size->cost_per_ft * link->length_ft, s};
    }
    return count;
}

static cg_status fill_choices(cg_design_problem *p, cg_error *err)
{
    const size_t count = (size_t)p->pipe_count;
    p->first_choice = cg_design_alloc(p, count + 1, sizeof *p->first_choice, err);
    p->choices = cg_design_alloc(p, count * (size_t)(p->options->size_count + 1), sizeof *p->choices, err);
    p->widest = cg_design_alloc(p, count, 1, err);
    p->existing = cg_design_alloc(p, count, 1, err);
    if (!p->first_choice || !p->choices || !p->widest || !p->existing)
        return err->status;
    for (int k = 0; k < p->pipe_count; k++) {
        cg_pipe_choice *choices = p->choices + p->first_choice[k];
        const int choice_count = list_choices(p->options, link_of(p, k), choices);
        p->first_choice[k + 1] = p->first_choice[k] + choice_count;
        p->widest[k] = (cg_rank)(choice_count - 1);
        for (int c = 1; c < choice_count; c++)
            p->existing[k] = choices[c].cost < choices[p->existing[k]].cost ? (cg_rank)c : p->existing[k];
    }
    return CG_OK;
}

static void find_kinds(cg_design_problem *p)
{
    static const int kinds[CG_CHOICE_KINDS] = {CG_EDIT_DIAMETER, CG_EDIT_ROUGHNESS, CG_EDIT_STATUS};
    for (int i = 0; i < CG_CHOICE_KINDS; i++) {
        bool is_needed = i == 0;
        for (int k = 0; k < p->pipe_count; k++)
            for (int rank = 0; rank < cg_choice_count(p, k); rank++)
                is_needed = is_needed || !isnan(cg_choice_operand(p, k, rank, kinds[i]));
        if (is_needed)
            p->kinds[p->kind_count++] = kinds[i];
    }
}

static void add_gauges(cg_design_problem *p)
{
    const cg_design_options *options = p->options;
    for (int j = 0; j < p->model->junction_count; j++) {
        const double least_ft = options->limits.least_ft[j], most_ft = options->limits.most_ft[j];
        p->low_gauge[j] = isfinite(least_ft) ? p->gauge_count : CG_NONE;
        if (isfinite(least_ft))
            p->gauges[p->gauge_count++] = (cg_gauge){CG_LIMIT_MIN_PRESSURE, j, least_ft, 1};
        if (isfinite(most_ft))
            p->gauges[p->gauge_count++] = (cg_gauge){CG_LIMIT_MAX_PRESSURE, j, most_ft, -1};
    }
    for (int k = 0; k < p->pipe_count && isfinite(options->max_velocity_ft_per_s); k++)
        p->gauges[p->gauge_count++] =
            (cg_gauge){CG_LIMIT_VELOCITY, options->pipes[k], options->max_velocity_ft_per_s, -feet_per_velocity};
    p->gauges[p->gauge_count++] = (cg_gauge){CG_LIMIT_SUPPLY, CG_NONE, 0, 1};
}

static cg_status fill_rows(cg_design_problem *p, cg_error *err)
{
    const cg_model *model = p->model;
    const size_t junctions = (size_t)model->junction_count, most = 2 * junctions + (size_t)p->pipe_count + 1;
    p->time_count = p->options->request.duration_s / model->times.report_step_s + 1;
    p->gauges = cg_design_alloc(p, most, sizeof *p->gauges, err);
    p->times_s = cg_design_alloc(p, (size_t)p->time_count, sizeof *p->times_s, err);
    p->low_gauge = cg_design_alloc(p, junctions, sizeof *p->low_gauge, err);
    p->hydrants = cg_design_alloc(p, junctions, sizeof *p->hydrants, err);
    if (!p->gauges || !p->times_s || !p->low_gauge || !p->hydrants)
        return err->status;
    add_gauges(p);
    for (int t = 0; t < p->time_count; t++)
        p->times_s[t] = t * model->times.report_step_s;
    for (int j = 0; j < model->junction_count && p->options->fire_cfs; j++)
        if (p->options->fire_cfs[j] > 0)
            p->hydrants[p->fire_count++] = j;
    p->case_count = 1 + (p->options->cases ? p->options->cases->count : 0);
    if ((double)p->case_count * p->gauge_count > 1e8)
        return cg_fail(err, CG_ERR_LIMIT, "%d loading cases of %d limits are too many", p->case_count, p->gauge_count);
    p->row_count = cg_fire_row(p, p->fire_count);
    p->is_waived = cg_design_alloc(p, (size_t)p->row_count, sizeof *p->is_waived, err);
    p->eased_by = cg_design_alloc(p, (size_t)p->row_count, sizeof *p->eased_by, err);
    return p->is_waived && p->eased_by ? CG_OK : err->status;
}

static cg_status start_study(cg_design_problem *p, cg_error *err)
{
    cg_study *study = p->search->study;
    cg_edit *room = cg_design_alloc(p, cg_design_edit_room(p), sizeof *room, err);
    if (!room)
        return err->status;
    cg_study_request request = p->options->request;
    request.scenario = cg_design_scenario(p, p->options->keeps_existing ? p->existing : p->widest, 0, room);
    request.at_s = 0;
    CG_TRY(cg_study_restart(&request, study, err));
    p->cut_off_count = study->cut_off_count;
    return CG_OK;
}

cg_status cg_design_problem_start(cg_search *search, const cg_design_options *options, cg_design_problem *out,
                                  cg_error *err)
{
    *out = (cg_design_problem){
        .search = search, .options = options, .model = options->model, .pipe_count = options->pipe_count};
    search->study->request = options->request;
    CG_TRY(fill_choices(out, err));
    find_kinds(out);
    CG_TRY(fill_rows(out, err));
    return start_study(out, err);
}

double cg_design_cost(const cg_design_problem *problem, const cg_rank *design)
{
    double cost = 0;
    for (int k = 0; k < problem->pipe_count; k++)
        cost += cg_choice_of(problem, k, design[k])->cost;
    return cost;
}

double cg_choice_operand(const cg_design_problem *problem, int pipe, int rank, int kind)
{
    const cg_pipe_choice *choice = cg_choice_of(problem, pipe, rank);
    const cg_link *link = link_of(problem, pipe);
    const bool is_open = choice->diameter_ft > 0;
    if (kind == CG_EDIT_STATUS)
        return is_open == (link->state > CG_CLOSED) ? NAN : is_open ? 1.0 : 0.0;
    if (kind == CG_EDIT_DIAMETER)
        return is_open && choice->size != CG_NONE ? choice->diameter_ft : NAN;
    return is_open && choice->roughness != link->roughness ? choice->roughness : NAN;
}

int cg_choice_edits(const cg_design_problem *problem, int pipe, int rank, cg_edit *edits)
{
    int count = 0;
    for (int i = 0; i < problem->kind_count; i++) {
        const double operand = cg_choice_operand(problem, pipe, rank, problem->kinds[i]);
        if (!isnan(operand))
            edits[count++] = cg_edit_of(problem->kinds[i], problem->options->pipes[pipe], CG_SET, operand);
    }
    return count;
}

static int own_edit_count(const cg_scenarios *cases, int index)
{
    return cases->listed_first ? cases->listed_first[index + 1] - cases->listed_first[index] : 0;
}

size_t cg_design_edit_room(const cg_design_problem *problem)
{
    const cg_scenarios *cases = problem->options->cases;
    int most = problem->options->request.scenario.shared_count;
    for (int c = 0; cases && c < cases->count; c++)
        if (cases->shared_count + own_edit_count(cases, c) > most)
            most = cases->shared_count + own_edit_count(cases, c);
    return (size_t)most + CG_CHOICE_KINDS * (size_t)problem->pipe_count;
}

static int add_edits(cg_edit *room, int count, const cg_edit *edits, int more)
{
    if (more > 0)
        memcpy(room + count, edits, (size_t)more * sizeof *edits);
    return count + more;
}

cg_scenarios cg_design_scenario(const cg_design_problem *problem, const cg_rank *design, int loading, cg_edit *room)
{
    const cg_scenarios *cases = problem->options->cases;
    cg_scenarios scenario = loading > 0 ? *cases : problem->options->request.scenario;
    int count = add_edits(room, 0, scenario.shared, scenario.shared_count);
    for (int k = 0; design && k < problem->pipe_count; k++)
        count += cg_choice_edits(problem, k, design[k], room + count);
    if (loading > 0 && cases->listed_first)
        count = add_edits(room, count, cases->listed + cases->listed_first[loading - 1],
                          own_edit_count(cases, loading - 1));
    if (loading > 0 && cases->cells)
        scenario.cells += (size_t)(loading - 1) * (size_t)cases->column_count;
    scenario.count = 1;
    scenario.shared = room;
    scenario.shared_count = count;
    scenario.listed_first = NULL;
    scenario.listed = NULL;
    scenario.notes = loading > 0 ? NULL : scenario.notes;
    return scenario;
}
