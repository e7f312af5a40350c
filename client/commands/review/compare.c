// `cgctl compare`.
#include "client/cli/output/summary.h"
#include "client/cli/selection.h"
#include "client/commands/command.h"
#include "client/commands/review/review.h"
#include "client/commands/studies/required_flows.h"
#include "client/formats/input/scenarios/scenario_file.h"
#include "client/formats/review/review.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PLANS = 8 };

typedef struct plans {
    int count;
    const char *paths[MOST_PLANS];
    char names[MOST_PLANS][80];
    cg_known_network network;
} plans;

// A plan is called by its scenario's `id`, or else after its file.
static const char *name_plan(plans *p, const char *path, const char *id)
{
    const char *file = basename(path), *dot = strrchr(file, '.');
    char *name = p->names[p->count];
    const int length = *id ? (int)strlen(id) : dot && dot > file ? (int)(dot - file) : (int)strlen(file);
    const int kept = snprintf(name, sizeof *p->names, "%.*s", length < 60 ? length : 60, *id ? id : file);
    bool is_taken = strcmp(name, "base") == 0;
    for (int other = 0; other < p->count; other++)
        is_taken |= strcmp(name, p->names[other]) == 0;
    if (is_taken)
        snprintf(name + kept, sizeof *p->names - (size_t)kept, " (%d)", p->count + 1);
    p->paths[p->count++] = path;
    return name;
}

static cg_status write_plan(plans *p, cg_client *client, const char *path, bool is_scenario, cg_writer *params)
{
    if (p->count == MOST_PLANS)
        return cg_fail(&client->err, CG_ERR_INPUT, "at most %d plans can be compared; a batch takes more", MOST_PLANS);
    cg_input input = {0};
    cJSON *scenario = NULL;
    cg_status status = cg_input_read(&input, path, &client->err);
    if (status == CG_OK && is_scenario) {
        status = cg_scenario_parse(input.bytes, input.size_bytes, &scenario, &client->err);
        client->blamed_path = status == CG_OK ? NULL : path;
    }
    cg_write_object(params, NULL);
    cg_write_string(params, "name", name_plan(p, path, cg_member_string(scenario, "id")));
    cg_scenario_write(params, scenario);
    if (status == CG_OK && !is_scenario)
        cg_write_file(params, "inp", input.bytes, input.size_bytes);
    cg_write_end(params);
    cJSON_Delete(scenario);
    cg_input_release(&input);
    return status;
}

static cg_status write_params(void *context, cg_client *client, cg_writer *params)
{
    plans *p = context;
    const cg_arguments *arguments = &client->arguments;
    cg_write_list(params, "plans");
    if (arguments->operand_count > 1)
        CG_TRY(write_plan(p, client, arguments->operands[1], false, params));
    for (size_t i = 0; cg_option_text_at(arguments, "scenario", i); i++)
        CG_TRY(write_plan(p, client, cg_option_text_at(arguments, "scenario", i), true, params));
    cg_write_end(params);
    if (p->count == 0)
        return cg_fail(&client->err, CG_ERR_INPUT,
                       "there is nothing to compare with: give a second file or --scenario");
    for (const char *const *name = (const char *const[]){"nodes", "links", NULL}; *name; name++)
        if (cg_option_text(arguments, *name))
            cg_write_name_list(params, *name, cg_option_text(arguments, *name));
    return cg_send_required_flows(client, &p->network, params);
}

static void blame(void *context, cg_client *client)
{
    const plans *p = context;
    const char *field = client->err.field;
    const long plan = strncmp(field, "plans[", 6) == 0 ? strtol(field + 6, NULL, 10) : -1;
    if (plan >= 0 && plan < p->count)
        client->blamed_path = p->paths[plan];
}

static void print_lists(const char *path, const cJSON *result)
{
    (void)path;
    cg_review_print_list(result, "plans", "Plans",
                         (const char *const[]){"plan", "min_pressure", "lowest_at", "low_customers", "dry_customers",
                                               "energy", "cost_per_day", "failing_hydrants", NULL},
                         1 + MOST_PLANS);
    cg_review_print_list(
        result, "changes", "What changed in the inputs",
        (const char *const[]){"plan", "kind", "id", "property", "time", "unit", "before", "after", NULL}, 20);
    cg_review_print_list(result, "hydrants", "Hydrants that newly pass or fail",
                         (const char *const[]){"plan", "node", "verdict", "flow_before", "flow_after", NULL}, 20);
}

static cg_status run(cg_client *client)
{
    plans p = {0};
    const cg_review_job job = {.method = "network.compare",
                               .title = "Comparison",
                               .sections = (const char *const[]){"plans", "changes", "hydrants", "series", NULL},
                               .context = &p,
                               .network = cg_option_given(&client->arguments, "required") ? &p.network : NULL,
                               .write_params = write_params,
                               .blame = blame,
                               .print_more = print_lists};
    const cg_status status = cg_review_submit(client, &job);
    cg_known_network_release(&p.network);
    return status;
}

static const cg_option options[] = {
    {"scenario", CG_OPTION_REPEATED, "FILE", "a plan, as a JSON scenario of changes to the first file", NULL},
    {"required", CG_OPTION_TEXT, "FLOW|FILE", "list the hydrants that newly pass or fail at this fire flow", NULL},
    {"at", CG_OPTION_TEXT, "peak|H:MM", "the time of the fire (default: the first file's peak)", NULL},
    {"min-pressure", CG_OPTION_NUMBER, "P", "the pressure that customers need (default: 20 psi, or 14 m)",
     "min_pressure"},
    {"duration", CG_OPTION_DURATION, "SECONDS|H:MM", "simulate this long (default: the first file's)", "duration"},
    {"nodes", CG_OPTION_TEXT, "A,B", "plot these pressures (default: the one that changes most)", NULL},
    {"links", CG_OPTION_TEXT, "A,B", "plot these flows (default: the one that changes most)", NULL},
    CG_CORRECTED_OPTION,
    CG_REVIEW_OUTPUT_OPTION,
    {0},
};

static const cg_option_group groups[] = {
    {"Options", options}, {"", cg_job_options}, {"Connection", cg_connection_options}, {0}};

const cg_command cg_compare_command = {
    .name = "compare",
    .operands = "FILE [OTHER]",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "compare a network with another, or with scenarios",
    .description =
        "Lists what each plan changes in the inputs, and what that does to pressures, flows, energy and cost.\n"
        "Elements are matched by ID. Values are in the first file's units.\n",
    .groups = groups,
    .examples = "cgctl compare town.inp town-2030.inp --output comparison.html\n"
                "cgctl compare town.inp --scenario new-main.json --scenario bigger-pump.json --required 20\n",
    .run = run,
};
