// --valves FILE: isolation valves, in a CSV file with the columns link and node, and perhaps id.
#pragma once
#include "client/cli/client.h"

cg_status cg_send_valves(cg_client *client, cg_writer *params); // as "valves", if the option was given
