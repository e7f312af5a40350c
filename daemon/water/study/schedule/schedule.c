#include "water/study/schedule/chains.h"

#include <string.h>

static bool has_prices(const cg_model *model)
{
    for (int p = 0; p < model->pump_count; p++)
        if (model->pumps[p].price_per_kwh > 0)
            return true;
    return model->demand_charge_per_kw > 0;
}

// Each slot takes the speed that the pump has at its middle.
static void follow(const cg_timetable_rules *rules, const cg_operation *own, cg_gear *timetable)
{
    const cg_schedule_options *options = rules->options;
    for (int slot = 0, t = 0; slot < rules->slot_count; slot++) {
        while (t + 1 < own->time_count && own->times_s[t + 1] <= (slot + 0.5) * options->step_s)
            t++;
        for (int p = 0; p < options->pump_count; p++)
            timetable[p * rules->slot_count + slot] =
                cg_nearest_gear(&options->pumps[p], own->speeds[t * options->pump_count + p]);
    }
    cg_timetable_mend(rules, timetable);
}

// One timetable as a scenario of its own, in the study's memory.
static cg_status scenario_of(const cg_timetable_rules *rules, cg_study *study, const cg_gear *timetable,
                             cg_scenarios *out, cg_error *err)
{
    double *cells = cg_study_alloc(study, (size_t)cg_timetable_cell_count(rules), sizeof *cells, err);
    if (!cells)
        return err->status;
    cg_timetable_fill_cells(rules, timetable, cells);
    CG_TRY(cg_timetable_scenarios(rules, study, out, err));
    cg_edit *edits = (cg_edit *)out->shared, *kept = edits;
    for (const cg_edit *edit = edits; edit < edits + out->shared_count; edit++) {
        if (edit->column == CG_NONE) {
            *kept++ = *edit;
        } else if (!isnan(cells[edit->column])) {
            const int time_s = edit->time_column == CG_NONE ? CG_NONE : (int)cells[edit->time_column];
            *kept = cg_edit_of(edit->kind, edit->index, CG_SET, cells[edit->column]);
            kept++->time_s = time_s;
        }
    }
    out->count = 1;
    out->shared_count = (int)(kept - edits);
    out->column_count = 0;
    return CG_OK;
}

// A junction that fails both with every pump running and in the file's own operation may be beyond the pumps' help. Its
// eased limit is the lower of those two pressures. `eased_ft` comes with the first, and the judge has seen the second.
static void find_eased_limits(cg_schedule_chains *chains, double *eased_ft)
{
    const double margin_ft = 0.1;
    for (size_t j = 0; j < (size_t)chains->judge->options->model->junction_count; j++) {
        const cg_breach *own = &chains->judge->worst[2 * j];
        const bool fails_both = eased_ft[j] < chains->least_ft[j] && own->severity > 0;
        eased_ft[j] = fails_both ? fmin(eased_ft[j], own->value) - margin_ft : chains->least_ft[j];
        chains->eased_ft = fails_both ? eased_ft : chains->eased_ft;
    }
}

// The study starts with every pump running, which shows what is cut off whatever they do, and gives a scale of costs.
static cg_status start(cg_schedule_chains *chains, cg_gear *timetable, cg_schedule *out, cg_error *err)
{
    cg_generation *g = &chains->generation;
    const cg_schedule_options *options = g->rules->options;
    cg_study *study = g->search->study;
    cg_study_request request = options->request;
    for (int p = 0; p < options->pump_count; p++)
        memset(timetable + (size_t)p * (size_t)out->slot_count, cg_top_gear(&options->pumps[p]),
               (size_t)out->slot_count);
    CG_TRY(scenario_of(g->rules, study, timetable, &request.scenario, err));
    const cg_status status = cg_study_restart(&request, study, err);
    if (status != CG_OK)
        CG_TRY(status == CG_ERR_INPUT ? cg_study_restart(&options->request, study, err) : status);
    g->cut_off_count = chains->judge->cut_off_count = study->cut_off_count;
    CG_TRY(cg_judge_operation(chains->judge, &request.scenario, false, &out->found, err));
    double *eased_ft = cg_study_alloc(study, (size_t)options->model->junction_count, sizeof *eased_ft, err);
    if (!eased_ft)
        return err->status;
    for (size_t j = 0; j < (size_t)options->model->junction_count; j++)
        eased_ft[j] = chains->judge->worst[2 * j].value;
    CG_TRY(cg_judge_operation(chains->judge, &options->request.scenario, true, &out->own, err));
    find_eased_limits(chains, eased_ft);
    const cg_operation *usual = out->own.energy_kwh > 0.1 * out->found.energy_kwh ? &out->own : &out->found;
    chains->usual_cost = fmax(g->has_prices ? usual->cost : usual->energy_kwh, 1e-9);
    g->demand_ft3 = fmax(chains->judge->demand_ft3, 1);
    follow(g->rules, &out->own, timetable);
    chains->own = timetable;
    return CG_OK;
}

cg_status cg_schedule_run(cg_search *search, const cg_schedule_options *given, cg_schedule *out, cg_error *err)
{
    cg_schedule_options own = *given, *options = &own; // with limits that the chains may ease
    const size_t limit_bytes = (size_t)given->model->junction_count * sizeof(double);
    const cg_timetable_rules rules = cg_timetable_rules_of(options);
    *out = (cg_schedule){.has_prices = has_prices(options->model), .slot_count = rules.slot_count};
    search->study->request = options->request;
    cg_operation_judge judge;
    cg_schedule_chains chains = {.generation = {search, &rules, .has_prices = out->has_prices}, .judge = &judge};
    cg_gear *timetable = cg_study_alloc(search->study, 1, rules.length, err);
    double *speeds = cg_study_alloc(search->study, rules.length, sizeof *speeds, err);
    chains.least_ft = cg_study_alloc(search->study, 1, limit_bytes, err);
    if (!timetable || !speeds || !chains.least_ft)
        return err->status;
    own.limits.least_ft = memcpy(chains.least_ft, given->limits.least_ft, limit_bytes);
    CG_TRY(cg_operation_judge_init(search, options, &judge, err));
    CG_TRY(start(&chains, timetable, out, err));
    CG_TRY(cg_schedule_chains_run(&chains, err));
    own.limits = given->limits;

    for (size_t i = 0; i < rules.length; i++)
        speeds[i] = cg_gear_speed(&options->pumps[i / (size_t)rules.slot_count], chains.best[i]);
    out->speeds = speeds;
    CG_TRY(scenario_of(&rules, search->study, chains.best, &out->scenario, err));
    CG_TRY(cg_judge_operation(&judge, &out->scenario, true, &out->found, err));
    cg_search_settle(search, out->has_prices ? out->found.cost : out->found.energy_kwh, out->found.breaches.count == 0);
    return cg_search_show_answer(search, &out->scenario, err);
}
