// How a failure reaches the user: a message on standard error and an exit code.
#pragma once
#include "client/cli/client.h"

typedef enum cg_exit_code {
    CG_EXIT_SOLVED = 0,
    CG_EXIT_NOT_CONVERGED = 1,
    CG_EXIT_INPUT = 2,
    CG_EXIT_DAEMON = 3,
} cg_exit_code;

extern const char cg_path_field[]; // the field of an error that names its own file

// Fails with "cannot VERB PATH: " and the text of errno. This is the user's fault, yet not one in the input file.
cg_status cg_fail_path(cg_error *err, const char *verb, const char *path);

// Turns a JSON-RPC error into client->err.
cg_status cg_fail_remote(cg_client *client, const cJSON *error);

cg_exit_code cg_report_failure(const cg_client *client, cg_status status);
