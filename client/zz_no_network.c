// Sorts last in the archive, so it is linked only while no other file defines these. Delete it then.
#include "client/submit.h"

const cg_option cg_network_options[] = {{0}};

cg_status cg_submit_network(cg_client *client, const cg_input *input)
{
    return cg_fail(&client->err, CG_ERR_UNAVAILABLE, "this build cannot submit the network %s", input->path);
}
