// `cgctl generate`, which needs no daemon.
#include "water/model/generate.h"
#include "client/cli/output/output.h"
#include "client/commands/command.h"
#include "water/model/units.h"

#include <stdlib.h>
#include <strings.h>

static cg_status read_options(const cg_arguments *arguments, cg_generate_options *options, cg_error *err)
{
    char *end = NULL;
    long count = strtol(arguments->operands[0], &end, 10);
    if (*end != '\0' || count < 2 || count > CG_GENERATE_MAX_JUNCTIONS)
        return cg_fail(err, CG_ERR_INPUT, "JUNCTIONS must be a whole number from 2 to %d, not '%s'",
                       CG_GENERATE_MAX_JUNCTIONS, arguments->operands[0]);
    *options = cg_generate_defaults((int)count, (uint64_t)cg_option_number(arguments, "seed", 1));
    const char *units = cg_option_text(arguments, "units");
    for (int code = 0; units && code < CG_FLOW_UNIT_COUNT; code++)
        if (strcasecmp(units, CG_FLOW_UNIT_WORDS[code]) == 0)
            options->flow_code = code;
    if (cg_option_given(arguments, "operated")) {
        options->tanks = options->pumps = options->valves = options->patterns = options->controls = true;
        options->duration_h = 24;
    }
    return CG_OK;
}

static cg_status run(cg_client *client)
{
    cg_error *err = &client->err;
    cg_generate_options options;
    CG_TRY(read_options(&client->arguments, &options, err));
    cg_output output = {0};
    char *text = NULL;
    size_t size_bytes = 0;
    cg_status status = cg_output_add_given_or_standard(&output, &client->arguments, err);
    if (status == CG_OK)
        status = cg_generate_inp(&options, &text, &size_bytes, err);
    if (status == CG_OK)
        status = cg_output_commit_text(&output, text, size_bytes, err);
    cg_output_discard(&output);
    free(text);
    return status;
}

static const cg_option generate_options[] = {
    {"output", CG_OPTION_REPEATED, "FILE", "write the .inp here (default: standard output)", NULL},
    {"seed", CG_OPTION_COUNT, "N", "another seed gives another town (default: 1)", NULL},
    {"units", CG_OPTION_CHOICE, "lps|cmh|gpm|cfs", "the flow unit (default: lps)", NULL},
    {"operated", CG_OPTION_FLAG, NULL, "add pumps, tanks, valves, demand patterns and controls, for 24 hours", NULL},
    {0},
};

static const cg_option_group groups[] = {{"Options", generate_options}, {0}};

const cg_command cg_generate_command = {
    .name = "generate",
    .operands = "JUNCTIONS",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "write a made-up town of up to a million junctions",
    .description = "Writes a looped network as an EPANET .inp file: streets, dead ends and trunk mains on rolling\n"
                   "ground, with a reservoir for about every 2,300 junctions.\n",
    .groups = groups,
    .examples = "cgctl generate 1000000 --output city.inp\n"
                "cgctl generate 5000 --operated | cgctl submit -\n",
    .run = run,
};
