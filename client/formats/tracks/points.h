// The points that `cgctl track` is to follow.
#pragma once
#include "client/cli/client.h"

// Appends x and y, as doubles, for each row of the table that --points names.
cg_status cg_points_read(cg_client *client, cg_bytes *points);
