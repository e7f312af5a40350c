#include "water/study/design/answer.h"
#include "water/study/design/population.h"

// The cheapest record that single runs agree with; or else the nearest design.
static cg_status choose_answer(cg_population *p, cg_design *out, const cg_rank **answer, cg_error *err)
{
    bool keeps_limits = false;
    for (int r = p->record_count - 1; r >= 0; r = r > p->record_count - CG_RECORDS + 1 || r == 0 ? r - 1 : 0) {
        *answer = cg_record_of(p, r);
        CG_TRY(cg_design_confirm(&p->problem, &p->fires, *answer, out, &keeps_limits, err));
        if (keeps_limits)
            return CG_OK;
    }
    *answer = p->nearest;
    return cg_design_confirm(&p->problem, &p->fires, *answer, out, &keeps_limits, err);
}

static cg_status confirm_front(cg_population *p, cg_design *out, cg_error *err)
{
    const cg_design_problem *problem = &p->problem;
    cg_front_design *front = cg_design_alloc(problem, (size_t)p->front.count, sizeof *front, err);
    double *diameter_ft =
        cg_design_alloc(problem, (size_t)p->front.count, (size_t)problem->pipe_count * sizeof(double), err);
    if (!front || !diameter_ft)
        return err->status;
    out->front = front;
    for (const cg_solved_design *design = p->front.designs; design < p->front.designs + p->front.count; design++) {
        bool keeps_limits = false;
        CG_TRY(cg_design_confirm(problem, &p->fires, design->ranks, out, &keeps_limits, err));
        if (!keeps_limits)
            continue;
        front[out->front_count++] = (cg_front_design){design->cost, design->resilience, diameter_ft};
        for (int k = 0; k < problem->pipe_count; k++)
            *diameter_ft++ = cg_choice_of(problem, k, design->ranks[k])->diameter_ft;
    }
    return CG_OK;
}

cg_status cg_design_run(cg_search *search, const cg_design_options *options, cg_design *out, cg_error *err)
{
    cg_population p;
    *out = (cg_design){0};
    CG_TRY(cg_population_start(search, options, &p, err));
    CG_TRY(cg_population_search(&p, err));
    if (p.front.count > 0)
        CG_TRY(confirm_front(&p, out, err));
    const cg_rank *answer = NULL;
    CG_TRY(choose_answer(&p, out, &answer, err));
    cg_search_settle(search, out->cost, out->breaches.count == 0);

    cg_pipe_choice *choices = cg_design_alloc(&p.problem, (size_t)options->pipe_count, sizeof *choices, err);
    cg_edit *room = cg_design_alloc(&p.problem, cg_design_edit_room(&p.problem), sizeof *room, err);
    if (!choices || !room)
        return err->status;
    for (int k = 0; k < options->pipe_count; k++)
        choices[k] = *cg_choice_of(&p.problem, k, answer[k]);
    out->choices = choices;
    out->scenario = cg_design_scenario(&p.problem, answer, 0, room);
    return cg_search_show_answer(search, &out->scenario, err);
}
