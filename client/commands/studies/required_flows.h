// --required FLOW|FILE: the fire flow that every junction must give, or those in a CSV file.
#pragma once
#include "client/formats/input/tables/known_network.h"

// Writes the param "required", if the option was given. The network need be known only for a file.
cg_status cg_send_required_flows(cg_client *client, cg_known_network *network, cg_writer *params);
