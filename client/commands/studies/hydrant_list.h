// The file of --hydrants: a table with a column of junctions, or just their IDs, one to a line.
#pragma once
#include "client/formats/input/tables/known_network.h"

// Writes the param `nodes`, with each junction once. After a failure client->blamed_path names the file.
cg_status cg_send_hydrants(cg_client *client, const char *path, cg_known_network *network, cg_writer *params);
