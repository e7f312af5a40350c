#include "water/study/schedule/generation.h"

#include "water/study/schedule/operation.h"

#include <limits.h>

// What each fault adds to the shortfall.
static const double per_junction = 0.005, per_foot = 0.002, per_cut_off = 0.05, per_failure = 2;

static cg_status choose_picks(cg_generation *g, cg_error *err)
{
    const cg_schedule_options *options = g->rules->options;
    const cg_model *model = options->model;
    const int duration_s = options->request.duration_s, step_s = model->times.report_step_s;
    cg_study *study = g->search->study;
    cg_pick *picks = cg_study_alloc(study, (size_t)model->node_count, sizeof *picks, err);
    unsigned char *watch = cg_study_alloc(study, (size_t)model->junction_count, 1, err);
    if (!picks || !watch)
        return err->status;
    for (int i = 0; i < model->tank_count; i++)
        if (model->tanks[i].area_ft2 > 0)
            picks[g->tank_count++] = (cg_pick){CG_FIELD_HEAD, model->junction_count + i, 1};
    int count = g->tank_count;
    for (int j = 0; j < model->junction_count; j++) {
        watch[j] = isfinite(options->limits.least_ft[j]) ? CG_WATCH_ALWAYS : CG_WATCH_NEVER;
        if (isfinite(options->limits.most_ft[j]))
            picks[count++] = (cg_pick){CG_FIELD_PRESSURE, j, 1};
    }
    const int time_count = count > g->tank_count ? (duration_s - 1) / step_s + 2 : 1;
    int *times_s = cg_study_alloc(study, (size_t)time_count, sizeof *times_s, err);
    if (!times_s)
        return err->status;
    for (int t = 0; t < time_count; t++)
        times_s[t] = t + 1 < time_count ? t * step_s : duration_s;
    g->batch = (cg_batch_options){.pool = options->request.pool,
                                  .duration_s = duration_s,
                                  .pick_count = count,
                                  .picks = picks,
                                  .time_count = count > 0 ? time_count : 0,
                                  .times_s = times_s,
                                  .watch = watch,
                                  .wants_margin = true,
                                  .pressure_limit_ft = options->limits.least_ft,
                                  .wants_energy = true};
    return CG_OK;
}

cg_status cg_generation_init(cg_generation *g, int room, cg_error *err)
{
    cg_study *study = g->search->study;
    g->timetables = cg_study_alloc(study, (size_t)room, g->rules->length, err);
    g->cells = cg_study_alloc(study, (size_t)room * (size_t)cg_timetable_cell_count(g->rules), sizeof *g->cells, err);
    g->scores = cg_study_alloc(study, (size_t)room, sizeof *g->scores, err);
    if (!g->timetables || !g->cells || !g->scores)
        return err->status;
    CG_TRY(cg_timetable_scenarios(g->rules, study, &g->scenarios, err));
    g->scenarios.cells = g->cells;
    g->scenarios.count = 0;
    return choose_picks(g, err);
}

static double shortfall_of_picks(const cg_generation *g, const double *values)
{
    const cg_schedule_options *options = g->rules->options;
    const cg_batch_options *batch = &g->batch;
    double shortfall = 0;
    for (int t = 0; t < batch->time_count; t++, values += batch->pick_count) {
        for (int p = g->tank_count; p < batch->pick_count; p++)
            shortfall += per_foot * fmax(values[p] - options->limits.most_ft[batch->picks[p].index], 0);
        for (int p = 0; t == batch->time_count - 1 && p < g->tank_count; p++) {
            const cg_tank *tank = &options->model->tanks[batch->picks[p].index - options->model->junction_count];
            if (values[p] < tank->initial_head_ft - CG_LEVEL_TOLERANCE_FT)
                shortfall += (tank->initial_head_ft - values[p]) * tank->area_ft2 / g->demand_ft3;
        }
    }
    return shortfall;
}

static cg_score score_of(const cg_generation *g, const cg_outcome *outcome, const double *values)
{
    const cg_schedule_options *options = g->rules->options;
    if (outcome->has_stopped)
        return (cg_score){0, per_failure * (2 - (double)outcome->time_s / options->request.duration_s)};
    cg_score score = {g->has_prices ? outcome->energy_cost : outcome->energy_kwh, shortfall_of_picks(g, values)};
    score.value *= outcome->departures & CG_DOUBTFUL_DEPARTURES ? CG_DOUBT_FACTOR : 1;
    score.shortfall += per_junction * sqrt(outcome->failing_count);
    if (outcome->min_pressure_node != CG_NONE)
        score.shortfall += fmin(per_foot * fmax(-outcome->margin_ft, 0), per_failure / 4);
    if (outcome->cut_off_count > g->cut_off_count)
        score.shortfall += per_cut_off + 2 * outcome->unmet_ft3 / g->demand_ft3;
    return score;
}

static cg_status take_rows(void *context, const cg_batch_rows *rows, cg_error *err)
{
    (void)err;
    cg_generation *g = context;
    for (int i = 0; i < rows->count; i++) {
        const cg_outcome *outcome = &rows->outcomes[i];
        g->scores[rows->first + i] = score_of(g, outcome, rows->values + (size_t)i * rows->stride);
        g->cut_short_count += outcome->has_stopped && outcome->verdict != CG_VERDICT_NOT_CONVERGED;
    }
    return CG_OK;
}

// A tank that stays full or empty may take thousands of tiny steps, and a whole generation would wait for that one run.
// So runs are cut short at a few times the usual number of steps, unless most of them need more.
static void limit_instants(cg_generation *g)
{
    const cg_schedule_options *options = g->rules->options;
    const double usual = (double)options->request.duration_s / options->model->times.hydraulic_step_s +
                         fmin(options->pump_count * g->rules->most_switches, g->rules->slot_count) + 2 * g->tank_count;
    const double share = g->scenarios.count > 0 ? (double)g->cut_short_count / g->scenarios.count : 0;
    const double factor = share > 0.6 ? 1.5 : share < 0.4 ? 0.95 : 1;
    g->batch.most_instants = (int)fmin(fmax(factor * g->batch.most_instants, 3 * usual + 2), INT_MAX / 2);
    g->cut_short_count = 0;
}

cg_status cg_generation_score(cg_generation *g, int count, cg_error *err)
{
    limit_instants(g);
    g->scenarios.count = count;
    for (int row = 0; row < count; row++)
        g->scores[row] = (cg_score){0, INFINITY};
    return cg_search_run_in_time(g->search, &g->scenarios, &g->batch, take_rows, g, err);
}

cg_scenarios cg_generation_scenario(const cg_generation *g, int row)
{
    cg_scenarios scenario = g->scenarios;
    scenario.count = 1;
    scenario.cells += (size_t)row * (size_t)scenario.column_count;
    return scenario;
}
