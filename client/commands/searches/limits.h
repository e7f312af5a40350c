// The limits on pressure, as `design` and `schedule` take them.
#pragma once
#include "client/formats/input/tables/columns.h"

extern const cg_option cg_limit_options[]; // --limits, --min-pressure

// Sends the columns of the file that an option gives, if it was given, as the object param of the same name.
cg_status cg_send_table_option(cg_client *client, const char *option, const cg_wanted_column *columns,
                               cg_known_network *network, cg_writer *params);
cg_status cg_send_limits(cg_client *client, cg_known_network *network, cg_writer *params);
