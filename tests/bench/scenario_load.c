#include "tests/bench/scenario_load.h"

#include "base/clock.h"
#include "client/cli/json.h"
#include "client/formats/input/input.h"
#include "proto/array.h"
#include "water/document/inp.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cg_input read_file(const char *path)
{
    cg_input input;
    cg_error err;
    if (cg_input_read(&input, path, &err) != CG_OK)
        bench_die("%s", err.message);
    return input;
}

bool load_open(scenario_load *load, const char *name, bool closes, int duration_s, int count)
{
    *load = (scenario_load){.name = name, .closes = closes, .duration_s = duration_s, .count = count};
    char relative[64];
    snprintf(relative, sizeof relative, "networks/%s.inp", name);
    if (!bench_find_data(relative, load->path))
        return false;
    cg_input input = read_file(load->path);
    cg_inp_errors errors;
    cg_error err;
    load->elements = calloc((size_t)count, sizeof *load->elements);
    if (!load->elements ||
        cg_inp_read(input.bytes, input.size_bytes, &(cg_task){0}, &load->model, &errors, &err) != CG_OK)
        bench_die("cannot read %s", load->path);
    cg_input_release(&input);

    // 500 gpm at one instant; a tenth of that for a whole day, which a town's tanks can bear.
    const cg_model *model = load->model;
    load->fire_flow = (duration_s > 0 ? 50.0 : 500.0) / 448.831 * model->units.flow_per_cfs;
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < count;) {
        load->elements[i] = (int)(nrand48(seed) % (closes ? model->link_count : model->junction_count));
        i += !closes || model->links[load->elements[i]].type == CG_PIPE;
    }
    for (int i = 0; i < LOAD_PRESSURES; i++)
        load->sensors[i] = (2 * i + 1) * model->junction_count / (2 * LOAD_PRESSURES);
    return true;
}

void load_close(scenario_load *load)
{
    cg_model_destroy(load->model);
    free(load->elements);
}

static void write_table(cg_writer *params, const scenario_load *load, int count)
{
    cg_write_object(params, "table");
    cg_write_list(params, "columns");
    cg_write_object(params, NULL);
    cg_write_string(params, "name", load->closes ? "link_index" : "node_index");
    cg_write_array(params, "values", CG_I32, load->elements, (cg_shape){1, {(size_t)count}});
    cg_write_end(params);
    cg_write_object(params, NULL);
    cg_write_string(params, "name", load->closes ? "status" : "add_demand");
    if (load->closes)
        cg_write_string(params, "value", "closed");
    else
        cg_write_double(params, "value", load->fire_flow);
    cg_write_end(params);
    cg_write_end(params);
    cg_write_end(params);
}

static void write_report(cg_writer *params, const scenario_load *load, bool everything)
{
    cg_write_object(params, "report");
    cg_write_doubles(params, "times", &(double){load->duration_s}, 1);
    if (everything) {
        cg_write_string(params, "nodes", "all");
        cg_write_string(params, "links", "all");
    } else {
        cg_write_list(params, "nodes");
        for (int i = 0; i < LOAD_PRESSURES; i++)
            cg_write_string(params, NULL, load->model->nodes[load->sensors[i]].id);
        cg_write_end(params);
    }
    cg_write_list(params, "fields");
    cg_write_string(params, NULL, "pressure");
    if (everything)
        cg_write_string(params, NULL, "flow");
    cg_write_end(params);
    cg_write_end(params);
}

static cg_status take_chunk(void *context, const cg_reply *chunk, cg_error *err)
{
    const load_answers *answers = context;
    int first = cg_json_at(chunk->json, "first")->valueint, count = cg_json_at(chunk->json, "count")->valueint;
    if (!answers || count == 0)
        return CG_OK;
    cg_array pressures, verdicts, departures;
    CG_TRY(cg_array_open(cg_json_at(chunk->json, "nodes.pressure"), chunk->payload, "pressure", &pressures, err));
    CG_TRY(cg_array_open(cg_json_at(chunk->json, "scenarios.verdict"), chunk->payload, "verdict", &verdicts, err));
    CG_TRY(
        cg_array_open(cg_json_at(chunk->json, "scenarios.departures"), chunk->payload, "departures", &departures, err));
    CG_TRY(cg_array_to_ints(&departures, "departures", answers->departures + first, err));
    CG_TRY(cg_array_to_ints(&verdicts, "verdict", answers->verdicts + first, err));
    return cg_array_to_doubles(&pressures, "pressure", answers->pressures[first], err);
}

static double run_once_us(const scenario_load *load, bench_daemon *daemon, const char *handle, load_job *job)
{
    double start_us = cg_clock_us();
    cg_writer *params = cg_client_begin_request(&daemon->client, "network.batch");
    cg_write_string(params, "handle", handle);
    cg_write_string(params, "backend", job->backend);
    cg_write_int(params, "duration", load->duration_s);
    cg_write_bool(params, "binary", true);
    cg_write_bool(params, "stream", true);
    write_table(params, load, job->count);
    write_report(params, load, job->everything);
    cg_reply reply = bench_call(daemon, &(cg_chunk_reader){take_chunk, job->answers});
    double elapsed_us = cg_clock_us() - start_us;
    job->trial_count = cg_json_at(reply.json, "iterations.count")->valuedouble;
    job->solve_us = cg_json_at(reply.json, "timing.solve")->valuedouble;
    job->ran_on_gpu = strcmp(cg_json_at(reply.json, "backend")->valuestring, "gpu") == 0;
    cg_reply_release(&reply);
    return elapsed_us;
}

double load_cgd_us(const scenario_load *load, bench_daemon *daemon, load_job *job)
{
    cg_input input = read_file(load->path);
    cg_write_file(cg_client_begin_request(&daemon->client, "network.load"), "inp", input.bytes, input.size_bytes);
    cg_reply loaded = bench_call(daemon, NULL);
    cg_input_release(&input);
    const char *handle = cg_json_at(loaded.json, "handle")->valuestring;
    double best_us = INFINITY, end_us = cg_clock_us() + job->least_us;
    const load_job asked = *job;
    for (int i = 0; i < asked.repeats || cg_clock_us() < end_us; i++) {
        load_job run = asked;
        double elapsed_us = run_once_us(load, daemon, handle, &run);
        *job = elapsed_us < best_us ? run : *job;
        best_us = fmin(best_us, elapsed_us);
    }
    if (job->answers)
        job->answers->count = job->count;
    cg_write_string(cg_client_begin_request(&daemon->client, "release"), "handle", handle);
    cg_reply released = bench_call(daemon, NULL);
    cg_reply_release(&released);
    cg_reply_release(&loaded);
    return best_us;
}
