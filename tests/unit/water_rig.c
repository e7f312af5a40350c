#include "tests/unit/water_rig.h"

#include "water/document/inp.h"
#include "water/simulation/saved_state.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

cg_network *water_network(const char *inp)
{
    cg_task task = {0};
    cg_model *model = NULL;
    cg_network *network = NULL;
    cg_inp_errors errors;
    cg_error err;
    cr_assert_eq(cg_inp_read(inp, strlen(inp), &task, &model, &errors, &err), CG_OK, "%d: %s", err.line, err.message);
    cr_assert_eq(cg_network_create(model, &task, &network, &err), CG_OK, "%s", err.message);
    return network;
}

cg_network *water_town(int junction_count, int headloss, int duration_h)
{
    cg_generate_options options = cg_generate_defaults(junction_count, 7);
    options.headloss = headloss;
    options.duration_h = duration_h;
    options.tanks = options.pumps = options.valves = options.patterns = options.controls = true;
    char *text = NULL;
    size_t size_bytes = 0;
    cg_error err;
    cr_assert_eq(cg_generate_inp(&options, &text, &size_bytes, &err), CG_OK);
    cg_network *network = water_network(text);
    free(text);
    return network;
}

water_answer water_run(const cg_network *network, cg_run_options options)
{
    const cg_model *model = cg_network_model(network);
    size_t nodes = (size_t)model->node_count, links = (size_t)model->link_count;
    water_answer answer = {.values = calloc(nodes + links, sizeof(double)), .converged = true};
    cg_task task = {0};
    cg_run *run = NULL;
    const cg_instant *instant = NULL;
    cg_error err;
    cr_assert_eq(cg_run_create(network, &options, &task, &run, &err), CG_OK, "%s", err.message);
    do {
        cr_assert_eq(cg_run_step(run, &instant, &err), CG_OK, "%s", err.message);
        answer.trial_count += instant->trial_count;
        answer.departures |= instant->departures;
        answer.converged &= instant->converged;
    } while (!instant->is_last);
    answer.quirks = instant->quirks;
    answer.cut_off_count = instant->cut_off_count;
    memcpy(answer.values, instant->head_ft, nodes * sizeof(double));
    memcpy(answer.values + nodes, instant->flow_cfs, links * sizeof(double));
    cg_run_destroy(run);
    return answer;
}

static cg_status keep(void *context, const cg_batch_rows *rows, cg_error *err)
{
    (void)err;
    water_batch *batch = context;
    size_t first = (size_t)rows->first, count = (size_t)rows->count, width = (size_t)batch->width;
    memcpy(batch->outcomes + first, rows->outcomes, count * sizeof *rows->outcomes);
    for (size_t i = 0; i < count; i++)
        memcpy(batch->values + (first + i) * width, rows->values + i * rows->stride, width * sizeof(double));
    if (rows->end_states)
        memcpy(batch->end_states + first * batch->state_length, rows->end_states,
               count * batch->state_length * sizeof(double));
    return CG_OK;
}

water_batch water_run_batch(const cg_network *network, const cg_scenarios *scenarios, cg_batch_options options)
{
    const cg_model *model = cg_network_model(network);
    size_t count = (size_t)scenarios->count;
    water_batch batch = {.width = model->node_count + model->link_count, .state_length = cg_state_length(model)};
    batch.values = calloc(count * (size_t)batch.width, sizeof(double));
    batch.outcomes = calloc(count, sizeof *batch.outcomes);
    batch.end_states = calloc(count * batch.state_length, sizeof(double));
    cg_pick *picks = calloc((size_t)batch.width, sizeof *picks);
    for (int i = 0; i < batch.width; i++)
        picks[i] =
            i < model->node_count ? (cg_pick){CG_FIELD_HEAD, i, 1} : (cg_pick){CG_FIELD_FLOW, i - model->node_count, 1};
    int end_s = options.duration_s + (options.start_state_count ? cg_state_time_s(options.start_states) : 0);
    options.picks = picks;
    options.pick_count = batch.width;
    options.times_s = &end_s;
    options.time_count = 1;
    cg_error err;
    cr_assert_eq(cg_batch_run(network, scenarios, &options, &(cg_task){0}, keep, &batch, NULL, &err), CG_OK, "%s",
                 err.message);
    free(picks);
    return batch;
}

void water_batch_free(water_batch *batch)
{
    free(batch->values);
    free(batch->outcomes);
    free(batch->end_states);
}
