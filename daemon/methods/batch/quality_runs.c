#include "methods/batch/quality_runs.h"
#include "base/clock.h"
#include "water/quality/quirks.h"
#include "water/report/observed_run.h"
#include "water/simulation/saved_state.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct runs {
    cg_call *call;
    const cg_result_columns *result;
    const cg_batch_rows *rows;
    pthread_mutex_t lock; // over the rest, and the call's task
    int done;
    int *quirk_counts;
    size_t used_bytes, reserved_bytes;
    cg_error failure; // the first
} runs;

typedef struct single {
    runs *runs;
    size_t used_bytes;
    int quirks; // of water quality
} single;

static cg_status poll_runs(void *owner, double done, double total, cg_error *err)
{
    (void)done;
    (void)total;
    runs *c = ((single *)owner)->runs;
    pthread_mutex_lock(&c->lock);
    cg_status status = c->failure.status;
    if (status == CG_OK)
        status = cg_task_poll(&c->call->task, c->rows->first + c->done, c->result->request->set.scenarios.count, err);
    else
        *err = c->failure;
    pthread_mutex_unlock(&c->lock);
    return status;
}

// A finished run's memory is free for the next, so only the most that is in use at once is claimed.
static cg_status reserve_for_runs(void *owner, size_t size_bytes, cg_error *err)
{
    single *s = owner;
    runs *c = s->runs;
    pthread_mutex_lock(&c->lock);
    size_t spare_bytes = c->reserved_bytes - c->used_bytes;
    size_t extra_bytes = size_bytes > spare_bytes ? size_bytes - spare_bytes : 0;
    cg_status status = cg_task_reserve(&c->call->task, extra_bytes, err);
    if (status == CG_OK) {
        c->reserved_bytes += extra_bytes;
        c->used_bytes += size_bytes;
        s->used_bytes += size_bytes;
    }
    pthread_mutex_unlock(&c->lock);
    return status;
}

static void record(const cg_result_columns *result, const cg_observed_run *simulation, int scenario, int time,
                   double *values)
{
    const cg_batch_request *request = result->request;
    for (cg_field field = 0; field < CG_FIELD_COUNT; field++) {
        const cg_elements *elements = &request->selection.elements[cg_field_kinds[field].space];
        if (!request->selection.fields[field] || !cg_field_kinds[field].needs_quality)
            continue;
        cg_field_values(simulation, field, elements, values);
        cg_result_columns_put(result, field, scenario, time, values);
    }
}

// The engine has given those of the hydraulics, and a batch reports no mean rates.
static int quality_quirks(const cg_observed_run *simulation)
{
    const int bits = cg_quirk_log_bits(cg_warnings_quirks(simulation->warnings));
    return bits & ~((1 << CG_QUIRK_FIRST_OF_QUALITY) - 1) & ~(1 << CG_QUIRK_MEAN_RATES);
}

static cg_status simulate(single *s, int scenario, cg_task *task, double *values, cg_error *err)
{
    const cg_result_columns *result = s->runs->result;
    const cg_batch_request *request = result->request;
    const cg_selection *selection = &request->selection;
    cg_observed_run_options options = {.run = request->run, .quality = true};
    options.run.scenario = scenario;
    if (request->options.start_state_count > 1)
        options.run.start_state += (size_t)scenario * cg_state_length(request->model);
    cg_observed_run *simulation = NULL;
    const cg_instant *instant = NULL;
    cg_status status = cg_observed_run_create(request->network, &options, task, &simulation, err);
    for (int time = 0; status == CG_OK && time < selection->time_count && !(instant && instant->is_last);) {
        status = cg_observed_run_step(simulation, &instant, err);
        if (status == CG_OK && instant->time_s == selection->times_s[time])
            record(result, simulation, scenario, time++, values);
    }
    if (status == CG_OK) {
        s->quirks = quality_quirks(simulation);
        cg_result_columns_add_quirks(result, scenario, s->quirks);
    }
    cg_observed_run_destroy(simulation);
    return status;
}

static void run_one(void *context, int row)
{
    runs *c = context;
    const cg_elements *elements = c->result->request->selection.elements;
    single s = {.runs = c};
    cg_task task = {.owner = &s, .poll = poll_runs, .reserve = reserve_for_runs};
    cg_error err;
    cg_status status = poll_runs(&s, 0, 0, &err);
    if (status == CG_OK && !c->rows->outcomes[row].has_stopped) {
        double *values = calloc((size_t)elements[CG_NODES].count + (size_t)elements[CG_LINKS].count, sizeof *values);
        status = values ? simulate(&s, c->rows->first + row, &task, values, &err)
                        : cg_fail(&err, CG_ERR_MEMORY, "no memory for a scenario's values");
        free(values);
    }
    pthread_mutex_lock(&c->lock);
    c->done++;
    for (int bit = 0; bit < CG_QUIRK_BITS; bit++)
        c->quirk_counts[bit] += s.quirks >> bit & 1;
    c->used_bytes -= s.used_bytes;
    if (status != CG_OK && c->failure.status == CG_OK)
        c->failure = err;
    pthread_mutex_unlock(&c->lock);
}

cg_status cg_batch_run_quality(cg_call *call, const cg_result_columns *result, const cg_batch_rows *rows,
                               size_t *reserved_bytes, int *quirk_counts, cg_error *err)
{
    const double start_us = cg_clock_us();
    runs c = {call, result, rows, PTHREAD_MUTEX_INITIALIZER, .reserved_bytes = *reserved_bytes};
    c.quirk_counts = quirk_counts;
    cg_pool_run(call->pool, rows->count, run_one, &c);
    pthread_mutex_destroy(&c.lock);
    *reserved_bytes = c.reserved_bytes;
    call->task.timing.solve_us += cg_clock_us() - start_us;
    if (c.failure.status != CG_OK)
        *err = c.failure;
    return c.failure.status;
}
