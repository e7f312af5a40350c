#include "water/simulation/kept_scenarios.h"

#include "water/simulation/backend.h"
#include "water/simulation/saved_state.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static cg_status no_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY, "no memory to keep the scenarios");
}

// NULL only for want of memory.
static void *copy_of(const void *items, size_t size_bytes)
{
    void *copy = malloc(size_bytes + 1);
    return copy && size_bytes > 0 ? memcpy(copy, items, size_bytes) : copy;
}

cg_status cg_kept_scenarios_init(cg_kept_scenarios *kept, const cg_model *model, const cg_simulation_options *options,
                                 cg_task *task, cg_error *err)
{
    *kept = (cg_kept_scenarios){.count = options->kept_count, .room_bytes = SIZE_MAX};
    if (kept->count == 0)
        return CG_OK;
    const cg_scenarios base = options->base ? *options->base : (cg_scenarios){0};
    const size_t edit_bytes = (size_t)base.shared_count * sizeof(cg_edit);
    const size_t series_bytes = (size_t)base.series_count * sizeof(double);
    const size_t state_bytes = options->start_state ? cg_state_length(model) * sizeof(double) : 0;
    const cg_saved_water water = options->start_water ? *options->start_water : (cg_saved_water){0};
    kept->base_bytes = water.length * sizeof(double) + edit_bytes + series_bytes + state_bytes +
                       (size_t)kept->count * (2 * sizeof(int) + sizeof(double));
    CG_TRY(cg_task_reserve(task, kept->base_bytes, err));
    kept->base = (cg_scenarios){.shared_count = base.shared_count,
                                .shared = copy_of(base.shared, edit_bytes),
                                .series_count = base.series_count,
                                .series = copy_of(base.series, series_bytes),
                                .spare_pattern_count = base.spare_pattern_count};
    kept->start_state = options->start_state ? copy_of(options->start_state, state_bytes) : NULL;
    if (water.values)
        kept->start_water = (cg_saved_water){copy_of(water.values, water.length * sizeof(double)), water.length};
    kept->start_s = options->start_state ? cg_state_time_s(options->start_state) : 0;
    kept->has_started = calloc((size_t)kept->count, sizeof(int));
    kept->time_s = calloc((size_t)kept->count, sizeof(int));
    kept->peak_kw = calloc((size_t)kept->count, sizeof(double));
    if (!kept->peak_kw || !kept->base.shared || !kept->base.series || (options->start_state && !kept->start_state) ||
        (water.values && !kept->start_water.values) || !kept->has_started || !kept->time_s)
        return no_memory(err);
    cg_kept_scenarios_reset(kept, NULL);
    return CG_OK;
}

void cg_kept_scenarios_free(cg_kept_scenarios *kept, cg_gpu *gpu)
{
    if (gpu)
        cg_gpu_release(gpu, kept->device_rows);
    free(kept->rows);
    free(kept->edits);
    free(kept->kinds_made);
    free(kept->start_state);
    free(kept->start_water.values);
    free((void *)kept->base.shared);
    free((void *)kept->base.series);
    free(kept->has_started);
    free(kept->time_s);
    free(kept->peak_kw);
    *kept = (cg_kept_scenarios){0};
}

static size_t rows_bytes(const cg_kept_scenarios *kept, int row_size)
{
    return (size_t)kept->count * (size_t)row_size * sizeof(double);
}

size_t cg_kept_scenarios_size_bytes(const cg_kept_scenarios *kept)
{
    return kept->base_bytes + rows_bytes(kept, kept->row_size);
}

void cg_kept_scenarios_reset(cg_kept_scenarios *kept, const bool *chosen)
{
    int started_count = 0;
    for (int i = 0; i < kept->count; i++) {
        if (!chosen || chosen[i]) {
            kept->has_started[i] = false;
            kept->time_s[i] = kept->start_s;
            kept->peak_kw[i] = 0;
        }
        started_count += kept->has_started[i];
    }
    kept->is_spoilt &= started_count > 0;
}

void cg_kept_scenarios_charge(cg_simulation *sim, int scenario, const double *tally, cg_outcome *outcome)
{
    if (sim->job.duration_s == 0) {
        outcome->energy_kwh = outcome->energy_cost = 0;
        return;
    }
    double *peak_kw = &sim->kept.peak_kw[scenario];
    const double charged_kw = fmin(*peak_kw, tally[CG_TALLY_PEAK_KW]);
    outcome->energy_cost -= sim->network->model->demand_charge_per_kw * charged_kw;
    *peak_kw = fmax(*peak_kw, tally[CG_TALLY_PEAK_KW]);
}

void cg_kept_scenarios_move_on(cg_kept_scenarios *kept, int duration_s, bool has_succeeded)
{
    for (int i = 0; i < kept->count; i++) {
        kept->has_started[i] = true;
        kept->time_s[i] += duration_s;
    }
    kept->is_spoilt = !has_succeeded && kept->count > 0;
}

static int listed_count(const cg_scenarios *scenarios)
{
    return scenarios->listed_first ? scenarios->listed_first[scenarios->count] : 0;
}

cg_status cg_kept_scenarios_check_changes(const cg_kept_scenarios *kept, const cg_scenarios *changes, cg_error *err)
{
    if (changes->count != kept->count)
        return cg_fail(err, CG_ERR_INPUT, "there are changes for %d scenarios, but the simulation has %d",
                       changes->count, kept->count);
    bool has_factors = changes->series_count > 0;
    for (int e = 0; e < changes->shared_count; e++)
        has_factors |= changes->shared[e].kind == CG_EDIT_PATTERN;
    for (int e = 0; e < listed_count(changes); e++)
        has_factors |= changes->listed[e].kind == CG_EDIT_PATTERN;
    if (has_factors)
        return cg_fail(err, CG_ERR_INPUT, "a list of factors can be given only in the simulation's base scenario");
    return CG_OK;
}

// Returns false for want of memory.
static bool remember_kind(cg_kept_scenarios *kept, const cg_edit *edit)
{
    for (const cg_edit *made = kept->kinds_made; made && made < kept->kinds_made + kept->kind_count; made++)
        if (made->kind == edit->kind && (edit->kind != CG_EDIT_PARAMETER || made->index == edit->index))
            return true;
    cg_edit *kinds = realloc(kept->kinds_made, ((size_t)kept->kind_count + 1) * sizeof *kinds);
    if (!kinds)
        return false;
    kept->kinds_made = kinds;
    kinds[kept->kind_count] = cg_edit_of(edit->kind, edit->index, edit->operation, edit->offset);
    kinds[kept->kind_count++].time_s = CG_NEVER_S;
    return true;
}

// Copies changes to `next`, and returns where they end; or NULL for want of memory.
static cg_edit *add_changes(cg_kept_scenarios *kept, cg_edit *next, const cg_edit *changes, int count)
{
    for (int e = 0; next && e < count; e++, next++) {
        *next = changes[e];
        if (next->time_s == CG_NONE && next->time_column == CG_NONE)
            next->time_s = CG_AT_ADVANCE;
        if (!remember_kind(kept, next))
            return NULL;
    }
    return next;
}

static cg_status merge_edits(cg_kept_scenarios *kept, const cg_scenarios *changes, cg_task *task, cg_error *err)
{
    const size_t earlier_kinds = (size_t)kept->kind_count, base_count = (size_t)kept->base.shared_count;
    const size_t shared_count = base_count + earlier_kinds + (size_t)changes->shared_count;
    const size_t size_bytes = (shared_count + (size_t)listed_count(changes) + 1) * sizeof(cg_edit);
    CG_TRY(cg_task_reserve(task, size_bytes, err));
    free(kept->edits);
    cg_edit *edits = kept->edits = malloc(size_bytes);
    if (!edits)
        return no_memory(err);
    memcpy(edits, kept->base.shared, base_count * sizeof *edits);
    if (earlier_kinds > 0)
        memcpy(edits + base_count, kept->kinds_made, earlier_kinds * sizeof *edits);
    cg_edit *listed = add_changes(kept, edits + base_count + earlier_kinds, changes->shared, changes->shared_count);
    if (!add_changes(kept, listed, changes->listed, listed_count(changes)))
        return no_memory(err);
    kept->scenarios = *changes;
    kept->scenarios.shared_count = (int)shared_count;
    kept->scenarios.shared = edits;
    kept->scenarios.listed = listed;
    kept->scenarios.series_count = kept->base.series_count;
    kept->scenarios.series = kept->base.series;
    kept->scenarios.spare_pattern_count = kept->base.spare_pattern_count;
    return CG_OK;
}

cg_status cg_kept_scenarios_complete_request(cg_kept_scenarios *kept, cg_workload_request *request, bool commits,
                                             cg_task *task, cg_error *err)
{
    if (kept->is_spoilt)
        return cg_fail(err, CG_ERR_INPUT, "an earlier step of this simulation was cut short: reset all its scenarios");
    for (int i = 0; i < kept->count; i++)
        if (request->duration_s > CG_MAX_TIME_S - kept->time_s[i])
            return cg_fail(err, CG_ERR_INPUT, "scenario %d would pass %d s, the latest time", i, CG_MAX_TIME_S);
    CG_TRY(
        merge_edits(kept, request->scenarios ? request->scenarios : &(cg_scenarios){.count = kept->count}, task, err));
    request->scenarios = &kept->scenarios;
    request->count = kept->count;
    request->start_states = kept->start_state;
    request->start_state_count = kept->start_state != NULL;
    request->has_started = kept->has_started;
    request->writes_kept = commits;
    return CG_OK;
}

// An array can only have grown, at its end, and there it starts as the preset has it.
static void lay_out_row(const cg_kept_scenarios *kept, const cg_workload *job, const double *old_row, double *row)
{
#define PLACE_BEFORE(name, count) kept->at.name,
#define PLACE_NOW(name, count) job->at.name,
    const int before[] = {CG_SCENARIO_STATE(PLACE_BEFORE) kept->row_size - CG_KEPT_COUNTERS};
    const int now[] = {CG_SCENARIO_STATE(PLACE_NOW)};
    memcpy(row, old_row, CG_KEPT_COUNTERS * sizeof *row);
    memcpy(row + CG_KEPT_COUNTERS, job->preset, (size_t)job->kept_size * sizeof *row);
    for (size_t i = 0; i < sizeof now / sizeof *now; i++)
        memcpy(row + CG_KEPT_COUNTERS + now[i], old_row + CG_KEPT_COUNTERS + before[i],
               (size_t)(before[i + 1] - before[i]) * sizeof *row);
}

bool cg_kept_scenarios_have_started(const cg_kept_scenarios *kept)
{
    for (int i = 0; i < kept->count; i++)
        if (kept->has_started[i])
            return true;
    return false;
}

static cg_status copy_rows(cg_simulation *sim, double *rows, int row_size, cg_error *err)
{
    const cg_kept_scenarios *kept = &sim->kept;
    double *old_rows = NULL;
    CG_TRY(sim->backend->take_rows(sim, rows_bytes(kept, kept->row_size), &old_rows, err));
    for (size_t i = 0; i < (size_t)kept->count; i++)
        if (kept->has_started[i])
            lay_out_row(kept, &sim->job, old_rows + i * (size_t)kept->row_size, rows + i * (size_t)row_size);
    free(old_rows);
    return CG_OK;
}

cg_status cg_kept_scenarios_fit_rows(cg_simulation *sim, cg_error *err)
{
    cg_kept_scenarios *kept = &sim->kept;
    const int row_size = CG_KEPT_COUNTERS + sim->job.kept_size;
    const size_t size_bytes = rows_bytes(kept, row_size);
    const bool has_state = cg_kept_scenarios_have_started(kept);
    const uint64_t rebuilds = sim->options.gpu ? cg_gpu_count(sim->options.gpu).rebuilds : 0;
    const bool is_lost = kept->device_rows && rebuilds != kept->device_rebuilds;
    kept->is_spoilt = is_lost && has_state;
    if (kept->is_spoilt)
        return cg_fail(err, CG_ERR_DEVICE, "%s lost its context, and with it the scenarios that were kept there",
                       cg_gpu_device(sim->options.gpu)->name);
    if (row_size == kept->row_size && !is_lost)
        return CG_OK;
    const size_t growth_bytes = size_bytes - rows_bytes(kept, kept->row_size);
    if (row_size > kept->row_size && growth_bytes > kept->room_bytes)
        return cg_fail(err, CG_ERR_LIMIT,
                       "%d scenarios need %zu more bytes to be kept, and %zu are free of the half of memory_bytes that "
                       "simulations may take",
                       kept->count, growth_bytes, kept->room_bytes);
    if (size_bytes / sizeof(double) > INT_MAX)
        return cg_fail(err, CG_ERR_LIMIT, "%d scenarios of this network are too many to keep; at most %d fit",
                       kept->count, INT_MAX / row_size);
    CG_TRY(cg_task_reserve(sim->task, size_bytes + (has_state ? rows_bytes(kept, kept->row_size) : 0), err));
    double *rows = calloc(size_bytes, 1);
    if (!rows)
        return no_memory(err);
    cg_status status = has_state ? copy_rows(sim, rows, row_size, err) : CG_OK;
    if (status != CG_OK) {
        free(rows);
        return status;
    }
    kept->at = sim->job.at;
    kept->device_rebuilds = rebuilds;
    status = sim->backend->give_rows(sim, size_bytes, rows, err);
    kept->row_size = status == CG_OK ? row_size : 0;
    kept->is_spoilt = status != CG_OK && has_state;
    return status;
}
