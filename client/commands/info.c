#include "client/cli/connection/connection.h"
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/commands/command.h"

#include <string.h>
#include <unistd.h>

static void print_number(const char *name, double value)
{
    if (strstr(name, "_bytes"))
        puts(cg_size_text(value).text);
    else
        printf("%.15g\n", value);
}

static void print_value(const cJSON *item)
{
    if (cJSON_IsString(item)) {
        cg_print_harmless_line(stdout, item->valuestring);
    } else if (cJSON_IsBool(item)) {
        puts(cJSON_IsTrue(item) ? "yes" : "no");
    } else if (cJSON_IsNumber(item)) {
        print_number(item->string, item->valuedouble);
    } else {
        for (const cJSON *name = item->child; name; name = name->next)
            printf("%s%s", cJSON_IsString(name) ? name->valuestring : "?", name->next ? ", " : "");
        puts(item->child ? "" : "none");
    }
}

static void print_values(const cJSON *object)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, object) {
        if (item->string && !cJSON_IsObject(item) && strcmp(item->string, "version") != 0) {
            printf("  %-24s ", item->string);
            print_value(item);
        }
    }
}

// Prints whatever the daemon reports, so that a new limit or counter needs nothing here.
static void print_info(const cJSON *info, const char *address)
{
    printf("cgd %s at %s\n", cg_member_string(info, "version"), address);
    print_values(info);
    const cJSON *group;
    cJSON_ArrayForEach (group, info) {
        if (group->string && cJSON_IsObject(group)) {
            printf("\n%s\n", group->string);
            print_values(group);
        }
    }
}

// A daemon that has just started needs a moment to find its device, and much longer to compile for it.
static cg_status ask(cg_client *client, cg_reply *reply)
{
    enum { PAUSE_US = 20000, MOST_PAUSES = 150 };
    for (int pause = 0;; pause++) {
        cg_write_bool(cg_client_begin_request(client, "info"), "wait", cg_option_given(&client->arguments, "wait"));
        CG_TRY(cg_client_call(client, NULL, reply));
        if (pause == MOST_PAUSES || !cJSON_IsFalse(cg_json_at(reply->json, "ready")) ||
            cJSON_IsTrue(cg_json_at(cg_json_at(reply->json, "device"), "available")))
            return CG_OK;
        cg_reply_release(reply);
        usleep(PAUSE_US);
    }
}

static cg_status run(cg_client *client)
{
    cg_reply reply;
    CG_TRY(ask(client, &reply));
    if (cg_option_given(&client->arguments, "json"))
        cg_print_json(&reply);
    else
        print_info(reply.json, client->connection->address);
    cg_reply_release(&reply);
    return CG_OK;
}

static const cg_option info_options[] = {
    {"json", CG_OPTION_FLAG, NULL, "print it as JSON", NULL},
    {"wait", CG_OPTION_FLAG, NULL, "first wait until the shaders are compiled", NULL},
    {0},
};

static const cg_option_group groups[] = {{"Options", info_options}, {"Connection", cg_connection_options}, {0}};

const cg_command cg_info_command = {
    .name = "info",
    .operands = "",
    .summary = "show the daemon's version, device, limits and counters",
    .description = "Shows the daemon's version and address, its GPU or why it has none, its limits and its counters.\n",
    .groups = groups,
    .examples = "cgctl info\n"
                "cgctl info --socket gpubox:7400 --token-file ~/.cgd-token --json\n",
    .run = run,
};
