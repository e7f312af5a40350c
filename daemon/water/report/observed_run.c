#include "water/report/observed_run.h"
#include "base/clock.h"

#include <stdlib.h>

static cg_status attach(cg_observed_run *s, const cg_network *network, cg_error *err)
{
    const cg_run_options *run = &s->options.run;
    CG_TRY(cg_run_create(network, run, s->task, &s->run, err));
    CG_TRY(cg_edited_model_init(&s->edited, cg_network_model(network), run->scenarios, run->scenario,
                                cg_run_start_s(run), s->task, err));
    s->warnings = cg_warnings_create(s->model, cg_run_end_s(run));
    s->verdict = cg_verdict_create(s->model);
    s->energy = cg_energy_create(s->model, run->duration_s);
    s->events = s->options.events ? cg_events_create(s->model) : NULL;
    if (!s->warnings || !s->verdict || !s->energy || (s->options.events && !s->events))
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the report of a network of %d nodes", s->model->node_count);
    if (!s->options.quality)
        return CG_OK;
    return cg_quality_create(cg_network_model(network), s->model, run, s->options.quality,
                             cg_warnings_quirks(s->warnings), s->task, &s->quality, err);
}

cg_status cg_observed_run_create(const cg_network *network, const cg_observed_run_options *options, cg_task *task,
                                 cg_observed_run **out, cg_error *err)
{
    *out = NULL;
    cg_observed_run *s = malloc(sizeof *s);
    if (!s)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for a simulation");
    *s = (cg_observed_run){
        .model = &s->edited.model, .options = *options, .network = network, .task = task, .converged = true};
    cg_status status = attach(s, network, err);
    if (status == CG_OK)
        *out = s;
    else
        cg_observed_run_destroy(s);
    return status;
}

void cg_observed_run_destroy(cg_observed_run *simulation)
{
    if (!simulation)
        return;
    cg_energy_destroy(simulation->energy);
    cg_verdict_destroy(simulation->verdict);
    cg_warnings_destroy(simulation->warnings);
    cg_events_destroy(simulation->events);
    cg_quality_destroy(simulation->quality);
    cg_run_destroy(simulation->run);
    cg_edited_model_release(&simulation->edited);
    free(simulation);
}

static void observe(cg_observed_run *s, const cg_instant *instant)
{
    s->instant = instant;
    s->converged = s->converged && instant->converged;
    s->time_s = instant->time_s;
    s->instant_count++;
    s->report_count += instant->is_report_time;
    s->trial_count += instant->trial_count;

    cg_warnings_observe(s->warnings, instant);
    cg_instant from_start = *instant; // totals count time from the start of the run, also of a resumed one
    from_start.time_s -= cg_run_start_s(&s->options.run);
    cg_energy_observe(s->energy, &from_start);
    cg_balance_observe(&s->balance, s->model, s->options.run.duration_s, &from_start);
    if (s->events)
        cg_events_observe(s->events, instant);
    if (instant->is_report_time || (instant->is_last && s->report_count == 0))
        cg_verdict_observe(s->verdict, instant);
}

cg_status cg_observed_run_step(cg_observed_run *simulation, const cg_instant **out, cg_error *err)
{
    CG_TRY(cg_run_step(simulation->run, out, err));
    // Quality and the observers count as solving, whether or not they add their own time.
    cg_timing *timing = &simulation->task->timing;
    double solve_us = timing->solve_us;
    double start_us = cg_clock_us();
    const cg_run_options *run = &simulation->options.run;
    if (simulation->quality)
        CG_TRY(cg_quality_advance(simulation->quality, *out, err));
    observe(simulation, *out);
    timing->solve_us = solve_us + (cg_clock_us() - start_us);
    return cg_task_poll(simulation->task, (*out)->time_s - cg_run_start_s(run), run->duration_s, err);
}
