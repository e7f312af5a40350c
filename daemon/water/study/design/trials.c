#include "water/study/design/trials.h"

#include "water/study/design/front.h"

#include <string.h>

static const size_t most_cell_bytes = (size_t)64 << 20;
static const double quick_batch_s = 0.05; // so that Ctrl-C and the end of the time are soon seen
enum { TRIALS_PER_TASK = 128 };

typedef struct cg_size_column {
    int pipe, kind;
} size_column;

typedef struct batch {
    const cg_trial_bench *bench;
    const cg_trial *trials;
    int loading;
    cg_scenarios scenarios;
    int own_columns; // of the case, which come first
    const double *own_cells;
    int gauge_count; // those of resilience are picked after them
    cg_batch_options options;
    const cg_batch_rows *rows;
} batch;

cg_status cg_trial_bench_init(const cg_design_problem *problem, int most_trials, cg_trial_bench *bench, cg_error *err)
{
    const cg_scenarios *cases = problem->options->cases;
    const size_t pipes = (size_t)problem->pipe_count, gauges = (size_t)problem->gauge_count;
    const size_t width = pipes * (size_t)problem->kind_count + (size_t)(cases ? cases->column_count : 0);
    const size_t fitting = most_cell_bytes / sizeof(double) / width + 1;
    const size_t room = fitting < (size_t)most_trials ? fitting : (size_t)most_trials;
    const size_t picks = gauges + 2 * (size_t)problem->model->node_count + (size_t)problem->model->pump_count;
    *bench = (cg_trial_bench){.problem = problem, .batch_size = 1, .batch_room = (int)room};
    bench->trials = cg_design_alloc(problem, (size_t)most_trials, sizeof(cg_trial), err);
    bench->shared = cg_design_alloc(problem, cg_design_edit_room(problem), sizeof(cg_edit), err);
    bench->listed = cg_design_alloc(problem, room * CG_CHOICE_KINDS, sizeof(cg_edit), err);
    bench->listed_first = cg_design_alloc(problem, room + 1, sizeof(int), err);
    bench->cells = cg_design_alloc(problem, room * width, sizeof(double), err);
    bench->columns = cg_design_alloc(problem, width, sizeof(size_column), err);
    bench->differs = cg_design_alloc(problem, pipes, sizeof(bool), err);
    bench->gauges = cg_design_alloc(problem, gauges, sizeof(int), err);
    bench->picks = cg_design_alloc(problem, picks, sizeof(cg_pick), err);
    bench->watch = cg_design_alloc(problem, (size_t)problem->model->junction_count, 1, err);
    const bool has_all = bench->watch && bench->trials && bench->shared && bench->listed && bench->listed_first &&
                         bench->cells && bench->columns && bench->differs && bench->gauges && bench->picks;
    return has_all ? CG_OK : err->status;
}

static const cg_rank *ranks_of(const cg_trial *trial)
{
    return trial->move ? trial->chain->now.ranks : trial->chain->tried.ranks;
}

// A batch's chains lie side by side.
static const cg_chain *chains_end(const batch *b, int count)
{
    return b->trials[count - 1].chain + 1;
}

static void find_differences(const batch *b, int count)
{
    const size_t pipes = (size_t)b->bench->problem->pipe_count;
    const cg_rank *first = ranks_of(b->trials);
    bool *differs = memset(b->bench->differs, 0, pipes);
    for (const cg_chain *chain = b->trials->chain + 1; chain < chains_end(b, count); chain++) {
        const cg_rank *ranks = b->trials->move ? chain->now.ranks : chain->tried.ranks;
        for (size_t k = 0; k < pipes; k++)
            differs[k] |= ranks[k] != first[k];
    }
}

// The sizes go after what all cases share and ahead of the case's own edits, as in cg_design_scenario.
static void make_scenarios(batch *b, int count)
{
    const cg_trial_bench *bench = b->bench;
    const cg_design_problem *problem = bench->problem;
    cg_scenarios *scenarios = &b->scenarios;
    *scenarios = cg_design_scenario(problem, NULL, b->loading, bench->shared);
    b->own_columns = scenarios->column_count;
    b->own_cells = scenarios->cells;
    const int first = b->loading > 0 ? problem->options->cases->shared_count : scenarios->shared_count;
    const size_t own_bytes = (size_t)(scenarios->shared_count - first) * sizeof(cg_edit);
    cg_edit *edit = bench->shared + first;
    const cg_edit *own = memmove(edit + (size_t)problem->pipe_count * CG_CHOICE_KINDS, edit, own_bytes);
    find_differences(b, count);
    for (int k = 0; k < problem->pipe_count; k++) {
        if (!bench->differs[k])
            edit += cg_choice_edits(problem, k, ranks_of(b->trials)[k], edit);
        for (int i = 0; bench->differs[k] && i < problem->kind_count; i++) {
            bench->columns[scenarios->column_count - b->own_columns] = (size_column){k, i};
            *edit++ = (cg_edit){problem->kinds[i],
                                problem->options->pipes[k],
                                CG_SET,
                                scenarios->column_count++,
                                CG_NONE,
                                CG_NONE,
                                1,
                                0};
        }
    }
    memmove(edit, own, own_bytes);
    scenarios->shared_count += (int)(edit - bench->shared) - first;
    scenarios->count = count;
    scenarios->cells = bench->cells;
    scenarios->listed = bench->listed;
    scenarios->listed_first = b->trials->move ? bench->listed_first : NULL;
    for (int i = 0; i < count && b->trials->move; i++)
        bench->listed_first[i + 1] =
            bench->listed_first[i] + cg_move_edits(problem, b->trials[i].move, bench->listed + bench->listed_first[i]);
}

static bool is_needed(const batch *b, int row)
{
    for (const cg_chain *chain = b->trials->chain; chain < chains_end(b, b->scenarios.count); chain++)
        if (!b->trials->move || !chain->is_shadowed[row])
            return true;
    return false;
}

// Picks are of report times. A tank may run dry between two of those, so the engine also watches every instant.
static void watch_every_instant(batch *b)
{
    const cg_design_problem *problem = b->bench->problem;
    const int first_row = b->loading * problem->gauge_count;
    for (int j = 0; j < problem->model->junction_count; j++) {
        const int g = problem->low_gauge[j];
        b->bench->watch[j] = g != CG_NONE && !cg_is_given_up(problem, first_row + g) ? CG_WATCH_ALWAYS : CG_WATCH_NEVER;
    }
    b->options.watch = b->bench->watch;
    b->options.wants_margin = true;
    b->options.pressure_limit_ft = problem->options->limits.least_ft;
}

static void make_options(batch *b)
{
    const cg_trial_bench *bench = b->bench;
    const cg_design_problem *problem = bench->problem;
    b->gauge_count = 0;
    for (int g = 0; g < problem->gauge_count - 1; g++) {
        const cg_gauge *gauge = &problem->gauges[g];
        if (!is_needed(b, b->loading * problem->gauge_count + g))
            continue;
        bench->picks[b->gauge_count] =
            (cg_pick){gauge->kind == CG_LIMIT_VELOCITY ? CG_FIELD_VELOCITY : CG_FIELD_PRESSURE, gauge->element, 1};
        bench->gauges[b->gauge_count++] = g;
    }
    b->options = (cg_batch_options){.pool = problem->options->request.pool,
                                    .duration_s = problem->options->request.duration_s,
                                    .starts_cold = true,
                                    .pick_count = b->gauge_count,
                                    .picks = bench->picks,
                                    .time_count = problem->time_count,
                                    .times_s = problem->times_s};
    if (b->options.duration_s > 0)
        watch_every_instant(b);
    if (bench->wants_resilience && b->loading == 0)
        b->options.pick_count += cg_resilience_picks(problem->model, bench->picks + b->gauge_count);
}

static int task_end(int task, int count)
{
    return (task + 1) * TRIALS_PER_TASK < count ? (task + 1) * TRIALS_PER_TASK : count;
}

static void fill_cells(void *context, int task)
{
    const batch *b = context;
    const cg_design_problem *problem = b->bench->problem;
    const size_t width = (size_t)b->scenarios.column_count;
    for (int first = task * TRIALS_PER_TASK, i = first; i < task_end(task, b->scenarios.count); i++) {
        double *row = b->bench->cells + (size_t)i * width;
        if (i > first && b->trials[i - 1].chain == b->trials[i].chain) {
            memcpy(row, row - width, width * sizeof *row);
            continue;
        }
        const cg_rank *ranks = ranks_of(&b->trials[i]);
        for (int c = 0; c < b->own_columns; c++)
            *row++ = b->own_cells[c];
        for (const size_column *c = b->bench->columns; c < b->bench->columns + width - b->own_columns; c++)
            *row++ = cg_choice_operand(problem, c->pipe, ranks[c->pipe], problem->kinds[c->kind]);
    }
}

// The least over the times.
static float slack_of(const batch *b, const cg_gauge *gauge, const cg_outcome *outcome, const double *value)
{
    const bool is_tightest =
        b->options.watch && gauge->kind == CG_LIMIT_MIN_PRESSURE && gauge->element == outcome->min_pressure_node;
    double least = is_tightest ? outcome->margin_ft : -CG_NO_SUPPLY;
    for (int t = 0; t < b->options.time_count; t++, value += b->options.pick_count) {
        const double slack = gauge->scale * (*value - gauge->limit);
        if (slack < least)
            least = slack;
        else if (isnan(slack) && gauge->kind == CG_LIMIT_MIN_PRESSURE)
            return CG_NO_SUPPLY;
    }
    return least > CG_NO_SUPPLY ? (float)least : CG_NO_SUPPLY;
}

static void read_row(const batch *b, const cg_trial *trial, const cg_outcome *outcome, const double *values)
{
    const cg_design_problem *problem = b->bench->problem;
    const int first_row = b->loading * problem->gauge_count, supply_row = first_row + problem->gauge_count - 1;
    // A watched junction that fails without a lack of pressure was cut off.
    const bool lost_watched = b->options.wants_margin && outcome->failing_count > 0 && !(outcome->margin_ft < 0);
    const bool is_supplied = outcome->verdict != CG_VERDICT_NOT_CONVERGED &&
                             outcome->cut_off_count <= problem->cut_off_count && !lost_watched;
    cg_chain *chain = trial->chain;
    if (!trial->move)
        chain->tried.slacks[supply_row] = is_supplied ? -CG_NO_SUPPLY : CG_NO_SUPPLY;
    else if (!is_supplied && chain->now.slacks[supply_row] >= 0)
        trial->move->is_barred = true;
    else if (is_supplied && chain->now.slacks[supply_row] < 0)
        cg_move_note(chain, trial->move, supply_row, 0);
    for (int p = 0; p < b->gauge_count; p++) {
        const int g = b->bench->gauges[p], row = first_row + g;
        if (trial->move && chain->is_shadowed[row])
            continue;
        const float slack = slack_of(b, &problem->gauges[g], outcome, values + p) + problem->eased_by[row];
        if (trial->move)
            cg_move_note(chain, trial->move, row, slack);
        else
            chain->tried.slacks[row] = slack;
    }
    if (b->options.pick_count == b->gauge_count)
        return;
    const double resilience = cg_resilience(problem, values + b->gauge_count, (size_t)b->options.pick_count);
    if (trial->move)
        trial->move->resilience = (float)(resilience - chain->now.resilience);
    else
        chain->tried.resilience = resilience;
}

static void read_rows(void *context, int task)
{
    const batch *b = context;
    const cg_batch_rows *rows = b->rows;
    for (int i = task * TRIALS_PER_TASK; i < task_end(task, rows->count); i++)
        read_row(b, &b->trials[rows->first + i], &rows->outcomes[i], rows->values + (size_t)i * rows->stride);
}

static cg_status take_rows(void *context, const cg_batch_rows *rows, cg_error *err)
{
    (void)err;
    batch *b = context;
    b->rows = rows;
    cg_pool_run(b->options.pool, (rows->count - 1) / TRIALS_PER_TASK + 1, read_rows, b);
    return CG_OK;
}

static cg_status run_case(cg_trial_bench *bench, int loading, int count, bool must_finish, cg_error *err)
{
    cg_search *search = bench->problem->search;
    batch b = {bench, .loading = loading};
    for (int done = 0; done < count && (must_finish || cg_search_goes_on(search)); done += b.scenarios.count) {
        const int batches_left = (count - done - 1) / bench->batch_size + 1,
                  wanted = (count - done - 1) / batches_left + 1;
        const double start_s = cg_search_seconds(search);
        b.trials = bench->trials + done;
        make_scenarios(&b, must_finish ? wanted : cg_search_room(search, wanted));
        make_options(&b);
        if (b.scenarios.column_count > 0)
            cg_pool_run(b.options.pool, (b.scenarios.count - 1) / TRIALS_PER_TASK + 1, fill_cells, &b);
        CG_TRY(cg_search_run(search, &b.scenarios, &b.options, take_rows, &b, err));
        if (batches_left > 1 && cg_search_seconds(search) < start_s + quick_batch_s)
            bench->batch_size = 2 * bench->batch_size < bench->batch_room ? 2 * bench->batch_size : bench->batch_room;
    }
    return CG_OK;
}

cg_status cg_try_designs(cg_trial_bench *bench, cg_chain *chains, int count, bool must_finish, cg_error *err)
{
    for (int i = 0; i < count; i++)
        bench->trials[i] = (cg_trial){&chains[i], NULL};
    for (int loading = 0; loading < bench->problem->case_count; loading++)
        CG_TRY(run_case(bench, loading, count, must_finish, err));
    return CG_OK;
}

cg_status cg_try_moves(cg_trial_bench *bench, cg_chain *chains, int count, cg_error *err)
{
    int trial_count = 0;
    for (cg_chain *chain = chains; chain < chains + count; chain++)
        for (int m = 0; m < chain->move_count; m++)
            bench->trials[trial_count++] = (cg_trial){chain, &chain->moves[m]};
    for (int loading = 0; loading < bench->problem->case_count; loading++)
        CG_TRY(run_case(bench, loading, trial_count, false, err));
    return CG_OK;
}
