// Sorts last in the archive, so it is linked only while no other file defines these. Delete it then.
#include "client/submit.h"

const cg_option cg_matrix_options[] = {{0}};

cg_status cg_submit_matrix(cg_client *client, const cg_input *input)
{
    return cg_fail(&client->err, CG_ERR_UNAVAILABLE, "this build cannot submit the matrix %s", input->path);
}
