// Brings the base scenario to the study's time.
#include "proto/clock_time.h"
#include "water/report/balance.h"
#include "water/simulation/run.h"
#include "water/study/peak.h"

#include <math.h>

static cg_status poll_at_start(void *owner, double done, double total, cg_error *err)
{
    (void)done, (void)total;
    return cg_task_poll(owner, 0, 1, err);
}

static cg_status reserve(void *owner, size_t size_bytes, cg_error *err)
{
    return cg_task_reserve(owner, size_bytes, err);
}

cg_task cg_study_setup_task(const cg_study *study)
{
    return (cg_task){.owner = study->request.task, .poll = poll_at_start, .reserve = reserve};
}

static cg_status keep_solution(cg_study *study, const cg_instant *instant, cg_error *err)
{
    const cg_model *model = &study->edited.model;
    double *values = cg_study_alloc(study, 2 * (size_t)model->junction_count, sizeof *values, err);
    if (!values)
        return err->status;
    double *pressure_ft = values, *required_cfs = values + model->junction_count;
    for (int j = 0; j < model->junction_count; j++) {
        pressure_ft[j] = instant->head_ft[j] - model->nodes[j].elevation_ft;
        required_cfs[j] = instant->required_cfs[j];
        study->total_demand_cfs += fmax(required_cfs[j], 0);
    }
    study->pressure_ft = pressure_ft;
    study->required_cfs = required_cfs;
    study->cut_off_count = instant->cut_off_count;
    study->trial_count = instant->trial_count < CG_STUDY_KEPT_TRIALS ? instant->trial_count : CG_STUDY_KEPT_TRIALS;
    for (int i = 0; i < study->trial_count; i++) {
        study->trial_error[i] = instant->trial_error[i];
        study->trial_us[i] = instant->trial_us[i];
    }
    return CG_OK;
}

static cg_status check_solution(cg_study *study, const cg_instant *instant, cg_error *err)
{
    const cg_model *model = &study->edited.model;
    cg_verdict *verdict = cg_verdict_create(model);
    if (!verdict)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to check the study's solution");
    cg_verdict_observe(verdict, instant);
    study->checks = cg_verdict_findings(verdict);
    cg_verdict_destroy(verdict);
    cg_balance balance = {0};
    cg_balance_observe(&balance, model, 0, instant);
    study->outflow_cfs = balance.latest_cfs[CG_FLOW_OUTFLOW];
    return CG_OK;
}

// One run of `base` from the present start state.
typedef struct leg {
    int duration_s;
    bool is_watched;     // by the study's warnings
    bool keeps_solution; // the last one
    bool checks_solution;
    bool looks_ahead; // past the study's time, and leaves the study where it is
} leg;

static void observe(cg_study *study, const leg *leg, const cg_instant *instant)
{
    if (!leg->is_watched || (leg->looks_ahead && instant->time_s == study->time_s))
        return;
    cg_warnings_observe(study->warnings, instant);
    if (study->request.overrides)
        cg_overrides_observe(study->request.overrides, instant);
    study->warned_departures |= instant->departures;
    study->unsettled_count +=
        study->request.takes_file_levels && !instant->converged && instant->time_s < study->time_s;
}

// Of any earlier warnings, this keeps only what may have moved a status. The new ones get no time to end at, since a
// study counts no energy up to one.
static cg_status begin_warnings(cg_study *study, cg_error *err)
{
    if (study->warnings)
        study->quirks |= cg_quirk_log_bits(cg_warnings_quirks(study->warnings));
    study->departures |= study->warned_departures;
    study->warned_departures = 0;
    cg_warnings_destroy(study->warnings);
    const bool has_span = study->time_s + study->request.duration_s > 0;
    study->warnings = cg_warnings_create(&study->edited.model, has_span ? CG_NONE : 0);
    return study->warnings ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for the study's warnings");
}

static cg_status check_arrival(const cg_study *study, const cg_instant *last, bool must_converge, cg_error *err)
{
    if (last->time_s < study->time_s)
        return cg_fail_field(err, "at",
                             "the simulation stops at %s, where the flows do not converge, and so never reaches %s; "
                             "choose an earlier time, or give the file the option UNBALANCED CONTINUE",
                             cg_clock_time(last->time_s).text, cg_clock_time(study->time_s).text);
    if (must_converge && !last->converged)
        return cg_fail_field(err, "at", "the flows do not converge at %s, before the study changes anything",
                             cg_clock_time(study->time_s).text);
    return CG_OK;
}

static cg_status step_to_end(cg_study *study, const leg *leg, cg_run *run, cg_error *err)
{
    const cg_instant *instant = NULL;
    do {
        CG_TRY(cg_run_step(run, &instant, err));
        observe(study, leg, instant);
    } while (!instant->is_last);
    if (leg->looks_ahead)
        return CG_OK;
    CG_TRY(check_arrival(study, instant, leg->keeps_solution, err));
    double *state = cg_study_alloc(study, cg_state_length(study->model), sizeof *state, err);
    if (!state)
        return err->status;
    cg_run_end_state(run, state);
    study->start_state = state;
    if (leg->checks_solution)
        CG_TRY(check_solution(study, instant, err));
    return leg->keeps_solution ? keep_solution(study, instant, err) : CG_OK;
}

static cg_status advance(cg_study *study, leg leg, cg_error *err)
{
    const cg_run_options options = {.duration_s = leg.duration_s,
                                    .report_start_s = study->start_state ? study->time_s : 0,
                                    .scenarios = &study->base,
                                    .start_state = study->start_state,
                                    .accuracy = study->request.accuracy,
                                    .wants_end_state = !leg.looks_ahead};
    cg_task task = cg_study_setup_task(study);
    cg_run *run = NULL;
    cg_status status = cg_run_create(study->request.network, &options, &task, &run, err);
    if (status == CG_OK)
        status = step_to_end(study, &leg, run, err);
    cg_run_destroy(run);
    study->request.task->timing.setup_us += task.timing.setup_us + task.timing.solve_us;
    return status;
}

static bool lives_in_state(const cg_model *model, const cg_edit *edit)
{
    if (edit->kind == CG_EDIT_HEAD)
        return model->tanks[edit->index - model->junction_count].area_ft2 > 0;
    return edit->kind == CG_EDIT_STATUS || edit->kind == CG_EDIT_SETTING;
}

// A state carries tank levels, statuses and settings, which the edits made before `time_s` must not set again.
static cg_status drop_spent_edits(cg_study *study, int time_s, cg_error *err)
{
    cg_scenarios *base = &study->base;
    cg_edit *kept = cg_study_alloc(study, (size_t)base->shared_count, sizeof *kept, err);
    if (!kept)
        return err->status;
    int count = 0;
    for (int e = 0; e < base->shared_count; e++)
        if (base->shared[e].time_s >= time_s || !lives_in_state(study->model, &base->shared[e]))
            kept[count++] = base->shared[e];
    base->shared = kept;
    base->shared_count = count;
    return CG_OK;
}

static cg_status multiply_demands(cg_study *study, double multiplier, cg_error *err)
{
    const cg_edit edit = cg_edit_of(CG_EDIT_PARAMETER, CG_DEMAND_MULTIPLIER, CG_SCALE, multiplier);
    return multiplier == 1 ? CG_OK : cg_study_share(study, &edit, 1, err);
}

static cg_status restore_levels(cg_study *study, cg_error *err)
{
    const cg_model *edited = &study->edited.model;
    cg_edit *edits = cg_study_alloc(study, (size_t)edited->tank_count, sizeof *edits, err);
    if (!edits)
        return err->status;
    int count = 0;
    for (int t = 0; t < edited->tank_count; t++) {
        edits[count] = cg_edit_of(CG_EDIT_HEAD, edited->junction_count + t, CG_SET, edited->tanks[t].initial_head_ft);
        edits[count].time_s = study->time_s; // after the scenario's own of that time, which `edited` has already
        count += edited->tanks[t].area_ft2 > 0;
    }
    return cg_study_share(study, edits, count, err);
}

// Only the first arrival is watched, and may restore the levels.
static cg_status arrive(cg_study *study, int time_s, bool is_first, cg_error *err)
{
    const int span_s = time_s - (study->start_state ? cg_state_time_s(study->start_state) : 0);
    const bool restores = is_first && study->request.takes_file_levels && span_s > 0;
    study->time_s = time_s;
    study->total_demand_cfs = 0;
    if (span_s > 0) {
        CG_TRY(advance(study, (leg){span_s, .is_watched = is_first}, err));
        CG_TRY(drop_spent_edits(study, study->time_s, err));
    }
    if (restores) {
        CG_TRY(restore_levels(study, err));
        CG_TRY(begin_warnings(study, err));
    }
    // A run over a duration goes on from the state before the solution, just as an unbroken one would.
    const double *unsolved_state = study->start_state;
    CG_TRY(advance(
        study,
        (leg){.is_watched = restores || (is_first && span_s == 0), .keeps_solution = true, .checks_solution = is_first},
        err));
    if (study->request.duration_s == 0)
        return drop_spent_edits(study, study->time_s + 1, err);
    study->start_state = unsolved_state;
    return CG_OK;
}

cg_status cg_study_move_on(cg_study *study, int time_s, cg_error *err)
{
    return arrive(study, time_s, false, err);
}

void cg_study_return(cg_study *study, const cg_study *earlier)
{
    study->request = earlier->request;
    study->time_s = earlier->time_s;
    study->base = earlier->base;
    study->start_state = earlier->start_state;
    study->total_demand_cfs = earlier->total_demand_cfs;
    study->pressure_ft = earlier->pressure_ft;
    study->required_cfs = earlier->required_cfs;
    study->cut_off_count = earlier->cut_off_count;
    study->unsettled_count = earlier->unsettled_count;
}

cg_status cg_study_start(const cg_study_request *request, cg_study *study, cg_error *err)
{
    *study = (cg_study){.request = *request,
                        .model = cg_network_model(request->network),
                        .time_s = request->at_s,
                        .base = request->scenario,
                        .progress_to = 1,
                        .gpu = request->gpu};
    study->base.count = 1;
    CG_TRY(multiply_demands(study, request->demand_multiplier, err));
    if (request->at_s == CG_AT_PEAK)
        CG_TRY(cg_study_find_peak(study, &study->time_s, err));
    if (request->duration_s > CG_MAX_TIME_S - study->time_s)
        return cg_fail_field(err, "duration", "the study would end after %d seconds", CG_MAX_TIME_S);
    CG_TRY(cg_edited_model_init(&study->edited, study->model, &study->base, 0, study->time_s, request->task, err));
    CG_TRY(begin_warnings(study, err));
    CG_TRY(arrive(study, study->time_s, true, err));
    if (request->duration_s == 0)
        return CG_OK;
    return advance(study, (leg){request->duration_s, .is_watched = true, .looks_ahead = true}, err);
}
