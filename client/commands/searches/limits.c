#include "client/commands/searches/limits.h"

const cg_option cg_limit_options[] = {
    {"limits", CG_OPTION_TEXT, "FILE", "a CSV of node, min_pressure and optionally max_pressure", NULL},
    {"min-pressure", CG_OPTION_NUMBER, "P", "for every other customer (default without --limits: 20 psi, or 14 m)",
     "min_pressure"},
    {0},
};

cg_status cg_send_table_option(cg_client *client, const char *option, const cg_wanted_column *columns,
                               cg_known_network *network, cg_writer *params)
{
    const char *path = cg_option_text(&client->arguments, option);
    if (!path)
        return CG_OK;
    cg_write_object(params, option);
    CG_TRY(cg_columns_send(client, path, columns, network, params));
    cg_write_end(params);
    return CG_OK;
}

cg_status cg_send_limits(cg_client *client, cg_known_network *network, cg_writer *params)
{
    static const cg_wanted_column columns[] = {
        {"node", "node nodeid junction junctionid id", .kind = CG_CELL_NODE},
        {"min_pressure", "minpressure minimumpressure pressuremin requiredpressure pmin minimum min pressure",
         .measure = CG_MEASURE_PRESSURE, .is_optional = true},
        {"max_pressure", "maxpressure maximumpressure pressuremax pmax maximum max", .measure = CG_MEASURE_PRESSURE,
         .is_optional = true},
        {0},
    };
    return cg_send_table_option(client, "limits", columns, network, params);
}
