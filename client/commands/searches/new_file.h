// The .inp that a search writes: the user's file with --scenario written into it, and then the result's `answer`.
#pragma once
#include "client/cli/client.h"
#include "proto/array.h"

// Zeroed but for `bytes`, which at first are the user's file.
typedef struct cg_new_file {
    cg_file bytes;
    cg_reply reply; // that holds them
} cg_new_file;

// Has the daemon write a scenario into the file. NULL changes nothing.
cg_status cg_new_file_edit(cg_new_file *file, cg_client *client, const cJSON *scenario, cg_payload payload);
