#include "water/study/search/search.h"

#include "base/clock.h"

void cg_search_start(cg_search *search, cg_study *study)
{
    search->study = study;
    search->started_us = cg_clock_us();
    search->best = (cg_search_best){.value = NAN};
}

void cg_search_choose_backend(cg_search *search, const cg_scenarios *generation)
{
    if (isfinite(search->most_evaluations))
        search->study->has_chosen = true;
    cg_study_choose_backend(search->study, generation);
}

double cg_search_seconds(const cg_search *search)
{
    return (cg_clock_us() - search->started_us) / 1e6;
}

double cg_search_spent(const cg_search *search)
{
    return fmin(fmax(cg_search_seconds(search) / search->most_seconds, search->evaluations / search->most_evaluations),
                1);
}

bool cg_search_goes_on(cg_search *search)
{
    if (search->end != CG_SEARCH_FINISHED)
        return false;
    if (search->watch && !search->watch(search->watcher, search))
        search->end = CG_SEARCH_INTERRUPTED;
    else if (search->evaluations >= search->most_evaluations)
        search->end = CG_SEARCH_OUT_OF_EVALUATIONS;
    else if (cg_search_seconds(search) >= fmin(search->most_seconds, search->cutoff_seconds))
        search->end = CG_SEARCH_OUT_OF_TIME;
    return search->end == CG_SEARCH_FINISHED;
}

int cg_search_room(const cg_search *search, int wanted)
{
    return (int)fmax(fmin(wanted, search->most_evaluations - search->evaluations), 0);
}

cg_status cg_search_run(cg_search *search, const cg_scenarios *scenarios, const cg_batch_options *options,
                        cg_batch_sink sink, void *context, cg_error *err)
{
    cg_search_choose_backend(search, scenarios);
    search->study->progress_from = search->study->progress_to = cg_search_spent(search);
    search->evaluations += scenarios->count;
    return cg_study_run(search->study, scenarios, options, sink, context, err);
}

// A generation that is nearly done may as well finish.
static bool is_overdue(void *owner)
{
    const double grace_seconds = 0.2;
    cg_search *search = owner;
    if (search->watch && !search->watch(search->watcher, search))
        search->end = CG_SEARCH_INTERRUPTED;
    else if (cg_search_seconds(search) >= fmin(search->most_seconds, search->cutoff_seconds) + grace_seconds)
        search->end = CG_SEARCH_OUT_OF_TIME;
    return search->end != CG_SEARCH_FINISHED;
}

cg_status cg_search_run_in_time(cg_search *search, const cg_scenarios *scenarios, const cg_batch_options *options,
                                cg_batch_sink sink, void *context, cg_error *err)
{
    cg_study *study = search->study;
    const long long solved_before = study->solve_count;
    study->is_overdue = is_overdue;
    study->owner = search;
    const cg_status status = cg_search_run(search, scenarios, options, sink, context, err);
    study->is_overdue = NULL;
    if (status != CG_ERR_CANCELLED || search->end == CG_SEARCH_FINISHED)
        return status;
    search->evaluations -= (double)(scenarios->count - (study->solve_count - solved_before));
    return CG_OK;
}

static void remember_best(cg_search *search)
{
    if (search->history_count == CG_SEARCH_HISTORY) {
        search->history_count /= 2;
        for (size_t i = 0; i < CG_SEARCH_HISTORY / 2; i++)
            search->history[i] = search->history[2 * i];
    }
    search->history[search->history_count++] = search->best;
}

bool cg_search_offer(cg_search *search, double value, bool is_feasible)
{
    const cg_search_best *best = &search->best;
    if (isnan(value) || (is_feasible == best->is_feasible ? value >= best->value : !is_feasible))
        return false;
    search->best = (cg_search_best){value, is_feasible, search->evaluations, cg_search_seconds(search)};
    if (is_feasible)
        remember_best(search);
    return true;
}

void cg_search_settle(cg_search *search, double value, bool is_feasible)
{
    search->best.value = value;
    search->best.is_feasible = is_feasible;
}

cg_status cg_search_show_answer(cg_search *search, const cg_scenarios *answer, cg_error *err)
{
    const cg_study_request before = search->study->request;
    cg_study_request request = before;
    request.scenario = *answer;
    const cg_status status = cg_study_restart(&request, search->study, err);
    return status == CG_ERR_INPUT ? cg_study_restart(&before, search->study, err) : status;
}

static cg_status poll_run(void *owner, double done, double total, cg_error *err)
{
    (void)done, (void)total;
    const double steps = 1000;
    const cg_study *study = owner;
    return cg_task_poll(study->request.task, (int)(study->progress_to * steps), steps, err);
}

cg_task cg_search_side_task(const cg_search *search)
{
    return (cg_task){.owner = search->study, .poll = poll_run};
}

cg_status cg_search_confirm(const cg_search *search, const cg_run_options *options,
                            void (*see)(void *context, const cg_instant *instant), void *context, cg_error *err)
{
    cg_task task = cg_search_side_task(search);
    cg_run *run = NULL;
    cg_status status = cg_run_create(search->study->request.network, options, &task, &run, err);
    for (const cg_instant *instant = NULL; status == CG_OK && !(instant && instant->is_last);) {
        status = cg_run_step(run, &instant, err);
        if (status == CG_OK)
            see(context, instant);
    }
    cg_run_destroy(run);
    search->study->request.task->timing.solve_us += task.timing.setup_us + task.timing.solve_us;
    return status;
}
