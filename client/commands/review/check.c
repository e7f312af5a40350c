// `cgctl check`.
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/commands/command.h"
#include "client/commands/review/review.h"

#include <limits.h>
#include <string.h>

static cg_status judge(void *context, cg_client *client, const cJSON *result)
{
    (void)context;
    client->not_converged = cg_member_number(cg_json_at(result, "severities"), "error") > 0;
    return CG_OK;
}

// As a compiler does, so that an editor can go to the line.
static void print_finding(const char *path, const cJSON *finding)
{
    char place[24] = "", text[PATH_MAX + 700];
    if (cg_member_number(finding, "line") > 0)
        snprintf(place, sizeof place, ":%.0f", cg_member_number(finding, "line"));
    snprintf(text, sizeof text, "%s%s: %s: %s [%s]", path, place, cg_member_string(finding, "severity"),
             cg_member_string(finding, "message"), cg_member_string(finding, "code"));
    cg_print_harmless_line(stdout, text);
}

static bool are_alike(const cJSON *a, const cJSON *b)
{
    return b && strcmp(cg_member_string(a, "code"), cg_member_string(b, "code")) == 0 &&
           strcmp(cg_member_string(a, "severity"), cg_member_string(b, "severity")) == 0;
}

static void print_findings(const char *path, const cJSON *result)
{
    const cJSON *findings = cg_json_at(result, "findings"), *finding = NULL;
    int alike_count = 0;
    if (cJSON_GetArraySize(findings) > 0)
        putchar('\n');
    cJSON_ArrayForEach (finding, findings) {
        const int most = strcmp(cg_member_string(finding, "severity"), "error") == 0 ? 20 : 8;
        if (++alike_count <= most)
            print_finding(path, finding);
        if (are_alike(finding, finding->next))
            continue;
        if (alike_count > most)
            printf("  and %d more like these, which --output lists\n", alike_count - most);
        alike_count = 0;
    }
}

static cg_status run(cg_client *client)
{
    const cg_review_job job = {.method = "network.check",
                               .title = "Check",
                               .sections = (const char *const[]){"findings", NULL},
                               .read_result = judge,
                               .print_more = print_findings};
    return cg_review_submit(client, &job);
}

static const cg_option options[] = {
    {"duration", CG_OPTION_DURATION, "SECONDS|H:MM", "simulate this long (default: the file's, or what is quick)",
     "duration"},
    CG_REVIEW_OUTPUT_OPTION,
    {0},
};

static const cg_option_group groups[] = {
    {"Options", options}, {"", cg_job_options}, {"Connection", cg_connection_options}, {0}};

const cg_command cg_check_command = {
    .name = "check",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "find the likely mistakes in a network's file",
    .description = "Looks at values, layout and controls, and runs the network to see how its pumps and tanks fare.\n"
                   "Each finding is an error, a warning or a note, with its line. Exits 1 if there is an error.\n",
    .groups = groups,
    .examples = "cgctl check town.inp\n"
                "cgctl check town.inp --output findings.html\n",
    .run = run,
};
