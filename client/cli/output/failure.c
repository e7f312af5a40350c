#include "client/cli/output/failure.h"

#include "client/cli/output/summary.h"
#include "proto/rpc.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

const char cg_path_field[] = "(path)";

cg_status cg_fail_path(cg_error *err, const char *verb, const char *path)
{
    return cg_fail_field(err, cg_path_field, "cannot %s %s: %s", verb, path, strerror(errno));
}

static cg_status status_of(double code)
{
    if (code == CG_RPC_INPUT)
        return CG_ERR_INPUT;
    if (code == CG_RPC_LIMIT)
        return CG_ERR_LIMIT;
    return code == CG_RPC_CANCELLED ? CG_ERR_CANCELLED : CG_ERR_SYSTEM;
}

static int line_of(const cJSON *object)
{
    const double line = cg_member_number(object, "line");
    return line >= 1 && line <= INT_MAX ? (int)line : 0;
}

cg_status cg_fail_remote(cg_client *client, const cJSON *error)
{
    const cJSON *data = cJSON_GetObjectItemCaseSensitive(error, "data");
    const cg_status status =
        cg_fail(&client->err, status_of(cg_member_number(error, "code")), "%s", cg_member_string(error, "message"));
    client->err.line = line_of(data);
    snprintf(client->err.field, sizeof client->err.field, "%s", cg_member_string(data, "field"));
    cJSON_Delete(client->more_errors);
    client->more_errors = cJSON_Duplicate(cJSON_GetObjectItemCaseSensitive(data, "errors"), true);
    return status;
}

static void print_error(const char *place, int line, const char *message)
{
    if (line > 0)
        fprintf(stderr, "%s:%d: ", place, line);
    else
        fprintf(stderr, "%s: ", place);
    cg_print_harmless_line(stderr, message);
}

cg_exit_code cg_report_failure(const cg_client *client, cg_status status)
{
    const cg_error *err = &client->err;
    const bool bad_input = status == CG_ERR_INPUT || status == CG_ERR_LIMIT;
    const bool in_file = bad_input && client->blamed_path && strcmp(err->field, cg_path_field) != 0;
    if (in_file && cJSON_GetArraySize(client->more_errors) > 0) {
        const cJSON *error;
        cJSON_ArrayForEach (error, client->more_errors)
            print_error(client->blamed_path, line_of(error), cg_member_string(error, "message"));
    } else {
        print_error(in_file ? client->blamed_path : "cgctl", in_file ? err->line : 0, err->message);
    }
    return bad_input ? CG_EXIT_INPUT : CG_EXIT_DAEMON;
}
