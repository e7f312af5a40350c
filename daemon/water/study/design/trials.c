#include "water/study/design/trials.h"

#include "water/study/design/front.h"

#include <string.h>

static const size_t most_cell_bytes = (size_t)96 << 20;
static const double quick_batch_s = 0.1; // so that Ctrl-C and the end of the time are soon seen
enum { TRIALS_PER_TASK = 64 };

typedef struct batch {
    const cg_trial_bench *bench;
    const cg_trial *trials;
    int loading, pick_count;
    cg_scenarios scenarios;
    int own_columns; // of the case, which come first
    const double *own_cells;
    const cg_batch_rows *rows;
} batch;

static bool is_needed(const cg_design_problem *problem, int kind)
{
    for (int k = 0; k < problem->pipe_count; k++)
        for (int rank = 0; rank < cg_choice_count(problem, k); rank++)
            if (!isnan(cg_choice_operand(problem, k, rank, kind)))
                return true;
    return false;
}

cg_status cg_trial_bench_init(const cg_design_problem *problem, int most_trials, cg_trial_bench *bench, cg_error *err)
{
    static const int kinds[] = {CG_EDIT_DIAMETER, CG_EDIT_ROUGHNESS, CG_EDIT_STATUS};
    *bench = (cg_trial_bench){.problem = problem, .batch_size = 1};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (i == 0 || is_needed(problem, kinds[i]))
            bench->kinds[bench->kind_count++] = kinds[i];
    const cg_scenarios *cases = problem->options->cases;
    const size_t kind_count = (size_t)bench->kind_count;
    const size_t width = kind_count * (size_t)problem->pipe_count + (size_t)(cases ? cases->column_count : 0);
    const size_t fitting = most_cell_bytes / sizeof(double) / width + 1;
    bench->batch_room = fitting < (size_t)most_trials ? (int)fitting : most_trials;
    bench->operands =
        cg_design_alloc(problem, (size_t)problem->first_choice[problem->pipe_count] * kind_count, sizeof(double), err);
    bench->cells = cg_design_alloc(problem, (size_t)bench->batch_room * width, sizeof(double), err);
    bench->edits = cg_design_alloc(problem, cg_design_edit_room(problem), sizeof(cg_edit), err);
    bench->trials = cg_design_alloc(problem, (size_t)most_trials, sizeof(cg_trial), err);
    if (!bench->operands || !bench->cells || !bench->edits || !bench->trials)
        return err->status;
    double *operand = bench->operands;
    for (int k = 0; k < problem->pipe_count; k++)
        for (int rank = 0; rank < cg_choice_count(problem, k); rank++)
            for (int i = 0; i < bench->kind_count; i++)
                *operand++ = cg_choice_operand(problem, k, rank, bench->kinds[i]);
    return CG_OK;
}

// The sizes go after what all cases share and ahead of the case's own edits, as in cg_design_scenario.
static void make_scenarios(batch *b)
{
    const cg_trial_bench *bench = b->bench;
    const cg_design_problem *problem = bench->problem;
    const cg_design_options *options = problem->options;
    b->scenarios = cg_design_scenario(problem, NULL, b->loading, bench->edits);
    b->own_columns = b->scenarios.column_count;
    b->own_cells = b->scenarios.cells;
    const int first = b->loading > 0 ? options->cases->shared_count : b->scenarios.shared_count;
    const int count = problem->pipe_count * bench->kind_count;
    cg_edit *edits = bench->edits + first;
    memmove(edits + count, edits, (size_t)(b->scenarios.shared_count - first) * sizeof *edits);
    for (int i = 0; i < count; i++)
        edits[i] = (cg_edit){bench->kinds[i % bench->kind_count],
                             options->pipes[i / bench->kind_count],
                             CG_SET,
                             b->own_columns + i,
                             CG_NONE,
                             CG_NONE,
                             1,
                             0};
    b->scenarios.shared_count += count;
    b->scenarios.column_count += count;
    b->scenarios.cells = bench->cells;
}

static void put_choice(const cg_trial_bench *bench, double *sizes, int pipe, int rank)
{
    const size_t count = (size_t)bench->kind_count, choice = (size_t)bench->problem->first_choice[pipe] + (size_t)rank;
    for (size_t i = 0; i < count; i++)
        sizes[(size_t)pipe * count + i] = bench->operands[choice * count + i];
}

static int task_end(int task, int count)
{
    return (task + 1) * TRIALS_PER_TASK < count ? (task + 1) * TRIALS_PER_TASK : count;
}

// A row that follows another move of the same chain is a copy of that one, but for two pipes.
static void fill_cells(void *context, int task)
{
    const batch *b = context;
    const size_t width = (size_t)b->scenarios.column_count;
    for (int first = task * TRIALS_PER_TASK, i = first; i < task_end(task, b->scenarios.count); i++) {
        const cg_trial *trial = &b->trials[i];
        double *row = b->bench->cells + (size_t)i * width, *sizes = row + b->own_columns;
        if (i > first && trial[-1].chain == trial->chain) {
            memcpy(row, row - width, width * sizeof *row);
            put_choice(b->bench, sizes, trial[-1].move->pipe, trial[-1].move->from);
        } else {
            const cg_rank *ranks = trial->move ? trial->chain->now.ranks : trial->chain->tried.ranks;
            for (int c = 0; c < b->own_columns; c++)
                row[c] = b->own_cells[c];
            for (int k = 0; k < b->bench->problem->pipe_count; k++)
                put_choice(b->bench, sizes, k, ranks[k]);
        }
        if (trial->move)
            put_choice(b->bench, sizes, trial->move->pipe, trial->move->to);
    }
}

static void note_effects(const batch *b, const cg_trial *trial, const double *values)
{
    const cg_design_problem *problem = b->bench->problem;
    const int first_row = b->loading * problem->gauge_count;
    for (int g = 0; g < problem->gauge_count - 1; g++)
        if (!trial->chain->is_shadowed[first_row + g])
            cg_move_note(trial->chain, trial->move, first_row + g,
                         cg_gauge_slack(problem, &problem->gauges[g], values, (size_t)b->pick_count));
}

static void read_rows(void *context, int task)
{
    const batch *b = context;
    const cg_design_problem *problem = b->bench->problem;
    const int first_row = b->loading * problem->gauge_count, supply_row = first_row + problem->gauge_count - 1;
    for (int i = task * TRIALS_PER_TASK; i < task_end(task, b->rows->count); i++) {
        const cg_trial *trial = &b->trials[b->rows->first + i];
        cg_chain *chain = trial->chain;
        const double *values = b->rows->values + (size_t)i * b->rows->stride;
        const bool is_supplied = cg_is_supplied(problem, &b->rows->outcomes[i]);
        if (!trial->move)
            cg_design_slacks(problem, values, (size_t)b->pick_count, is_supplied, chain->tried.slacks + first_row);
        else if (is_supplied || chain->now.slacks[supply_row] < 0)
            note_effects(b, trial, values);
        else
            trial->move->is_barred = true;
        if (b->pick_count == problem->pick_count)
            continue;
        const double resilience = cg_resilience(problem, values + problem->pick_count, (size_t)b->pick_count);
        if (trial->move)
            trial->move->resilience = (float)(resilience - chain->now.resilience);
        else
            chain->tried.resilience = resilience;
    }
}

static cg_status take_rows(void *context, const cg_batch_rows *rows, cg_error *err)
{
    (void)err;
    batch *b = context;
    b->rows = rows;
    cg_pool_run(b->bench->problem->options->request.pool, (rows->count - 1) / TRIALS_PER_TASK + 1, read_rows, b);
    return CG_OK;
}

static cg_status run_case(cg_trial_bench *bench, int loading, int count, bool must_finish, cg_error *err)
{
    const cg_design_problem *problem = bench->problem;
    cg_search *search = problem->search;
    batch b = {bench, .loading = loading, .pick_count = problem->pick_count};
    if (bench->wants_resilience && loading == 0)
        b.pick_count += cg_resilience_picks(problem->model, problem->picks + problem->pick_count);
    const cg_batch_options options = {.pool = problem->options->request.pool,
                                      .duration_s = problem->options->request.duration_s,
                                      .starts_cold = true,
                                      .pick_count = b.pick_count,
                                      .picks = problem->picks,
                                      .time_count = problem->time_count,
                                      .times_s = problem->times_s};
    make_scenarios(&b);
    for (int done = 0; done < count && (must_finish || cg_search_goes_on(search)); done += b.scenarios.count) {
        const int wanted = count - done < bench->batch_size ? count - done : bench->batch_size;
        const double start_s = cg_search_seconds(search);
        b.trials = bench->trials + done;
        b.scenarios.count = must_finish ? wanted : cg_search_room(search, wanted);
        cg_pool_run(options.pool, (b.scenarios.count - 1) / TRIALS_PER_TASK + 1, fill_cells, &b);
        CG_TRY(cg_search_run(search, &b.scenarios, &options, take_rows, &b, err));
        if (wanted == bench->batch_size && cg_search_seconds(search) < start_s + quick_batch_s)
            bench->batch_size = 4 * wanted < bench->batch_room ? 4 * wanted : bench->batch_room;
    }
    return CG_OK;
}

cg_status cg_try_designs(cg_trial_bench *bench, cg_chain *chains, int count, bool must_finish, cg_error *err)
{
    for (int i = 0; i < count; i++) {
        bench->trials[i] = (cg_trial){&chains[i], NULL};
        chains[i].tried.cost = cg_design_cost(bench->problem, chains[i].tried.ranks);
    }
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
