// `cgctl submit` reads the file, tells its kind, refuses the other kind's options and calls one of these, with
// client->blamed_path set to the file. Each sends the job and does all the printing. Besides its own table, each
// honours cg_job_options and every --output.
#pragma once
#include "client/cli/client.h"
#include "client/formats/input/input.h"

extern const cg_option cg_network_options[];
cg_status cg_submit_network(cg_client *client, const cg_input *input);

extern const cg_option cg_matrix_options[];
cg_status cg_submit_matrix(cg_client *client, const cg_input *input);
