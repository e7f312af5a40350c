#include "client/cli/json.h"
#include "client/cli/output/output.h"
#include "client/cli/selection.h"
#include "client/commands/command.h"
#include "client/commands/studies/study.h"
#include "client/commands/studies/uncertainty.h"
#include "client/formats/formats.h"
#include "client/formats/study/samples.h"
#include "proto/array.h"

#include <stdlib.h>
#include <string.h>

const cg_option cg_uncertainty_options[] = {
    {"demand-spread", CG_OPTION_NUMBER, "X", "of each junction's demand, by itself (default: 0.1)", "demand_spread"},
    {"system-spread", CG_OPTION_NUMBER, "X", "of all demands together (default: 0, and 0.05 for leaks)",
     "system_spread"},
    {"roughness-spread", CG_OPTION_NUMBER, "X", "of each pipe's roughness (default: 0.1)", "roughness_spread"},
    {"distribution", CG_OPTION_CHOICE, "lognormal|normal|uniform", "of those factors (default: lognormal)",
     "distribution"},
    {"seed", CG_OPTION_COUNT, "N", "the same seed draws the same samples (default: 1)", "seed"},
    {0},
};

static const cg_option options[] = {
    {"samples", CG_OPTION_COUNT, "N", "how many to draw (default: 1000)", "samples"},
    {"first-sample", CG_OPTION_COUNT, "N", "the number of the first, to go on from another run (default: 0)",
     "first_sample"},
    {"min-pressure", CG_OPTION_NUMBER, "P", "pressures under this are low (default: 20 psi or 14 m)", "min_pressure"},
    {"percentiles", CG_OPTION_TEXT, "A,B", "which to report (default: 5,50,95)", NULL},
    {"nodes", CG_OPTION_TEXT, "A,B", "the junctions to report (default: all)", NULL},
    {"duration", CG_OPTION_DURATION, "D", "simulate this long, and take each junction's lowest pressure", "duration"},
    {"accuracy", CG_OPTION_NUMBER, "X", "solve more closely than the file's ACCURACY", "accuracy"},
    {"keep", CG_OPTION_TEXT, "FILE", "write every sample's pressures as CSV", NULL},
    {"keep-factors", CG_OPTION_FLAG, NULL, "with the factors that were drawn", NULL},
    {0},
};

typedef struct keeper {
    cg_output output;
    long long next_sample;
} keeper;

static cg_status write_percentiles(const char *list, cg_writer *params, cg_error *err)
{
    cg_write_list(params, "percentiles");
    for (const char *next = list; next;) {
        char *end = NULL;
        cg_write_double(params, NULL, strtod(next, &end));
        if (end == next || (*end && *end != ','))
            return cg_fail(err, CG_ERR_INPUT, "--percentiles takes numbers such as 5,50,95, not '%s'", list);
        next = *end ? end + 1 : NULL;
    }
    cg_write_end(params);
    return CG_OK;
}

static cg_status write_params(void *context, cg_client *client, cg_writer *params)
{
    keeper *k = context;
    const cg_arguments *arguments = &client->arguments;
    const char *nodes = cg_option_text(arguments, "nodes"), *percentiles = cg_option_text(arguments, "percentiles");
    const char *path = cg_option_text(arguments, "keep");
    const bool keeps_factors = cg_option_given(arguments, "keep-factors");
    if (nodes)
        cg_write_name_list(params, "nodes", nodes);
    if (percentiles)
        CG_TRY(write_percentiles(percentiles, params, &client->err));
    if (!path)
        return keeps_factors ? cg_fail(&client->err, CG_ERR_INPUT, "--keep-factors needs --keep FILE") : CG_OK;
    cg_write_string(params, "keep", keeps_factors ? "all" : "pressures");
    cg_write_bool(params, "stream", true);
    k->next_sample = (long long)cg_option_number(arguments, "first-sample", 0);
    return cg_format_add_output(&k->output, arguments, CG_SUBJECT_samples, "keep", path, NULL, &client->err);
}

static cg_status write_samples(void *context, const cg_reply *chunk, cg_error *err)
{
    keeper *k = context;
    FILE *stream = k->output.stream;
    const cJSON *columns = cg_json_at(chunk->json, "samples.columns");
    cg_array array;
    CG_TRY(cg_array_open(cg_json_at(chunk->json, "samples.values"), chunk->payload, "samples", &array, err));
    if (!stream || array.shape.rank != 2)
        return cg_fail(err, CG_ERR_SYSTEM, "the daemon sent samples that were not asked for");
    double *values = calloc(array.count + 1, sizeof *values);
    if (!values)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the samples");
    const cg_sample_chunk samples = {columns, k->next_sample, array.shape.size[0], array.shape.size[1], values};
    k->next_sample += (long long)samples.row_count;
    cg_status status = cg_array_to_doubles(&array, "samples", values, err);
    if (status == CG_OK)
        status = k->output.format->write.samples(&samples, stream, err);
    free(values);
    return status;
}

static cg_status commit_samples(void *context, cg_client *client, const cg_reply *reply)
{
    (void)reply;
    keeper *k = context;
    return k->output.stream ? cg_output_commit(&k->output, &client->err) : CG_OK;
}

static cg_status run(cg_client *client)
{
    keeper k = {0};
    const cg_study_job job = {.method = "network.montecarlo",
                              .title = "Uncertain pressures",
                              .context = &k,
                              .write_params = write_params,
                              .read_result = commit_samples,
                              .chunks = &(cg_chunk_reader){write_samples, &k}};
    const cg_status status = cg_study_submit(client, &job);
    cg_output_discard(&k.output);
    return status;
}

const cg_command cg_montecarlo_command = {
    .name = "montecarlo",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "find how uncertain demands and roughness spread the pressures",
    .description = "Solves the network for many random draws of demands and roughness. For each junction it gives the\n"
                   "mean, standard deviation and percentiles of the pressure, and the chance that it is low.\n",
    .groups = (const cg_option_group[]){{"Options", options},
                                        {"Spreads, as standard deviations of factors around 1", cg_uncertainty_options},
                                        {"Every study", cg_shared_study_options},
                                        {"", cg_job_options},
                                        {"", cg_connection_options},
                                        {0}},
    .examples = "cgctl montecarlo town.inp --samples 100000 --output pressures.html\n"
                "cgctl montecarlo town.inp --system-spread 0.2 --at 0:00 --duration 24h --keep samples.csv\n",
    .run = run,
};
