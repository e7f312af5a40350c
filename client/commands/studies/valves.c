#include "client/commands/studies/valves.h"

#include "client/cli/json.h"
#include "client/formats/input/tables/listing.h"

static cg_status take_valve(void *context, cg_csv_reader *csv, const char *link, const char *node, cg_error *err)
{
    const cJSON *valves = context;
    const int id_column = cg_find_column(&csv->header, "valve valveid id name assetid facilityid");
    const char *const cells[] = {link, node, id_column < 0 ? "" : cg_csv_cell(csv, (size_t)id_column)};
    cJSON *list = valves->child;
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++, list = list->next)
        if (!cJSON_AddItemToArray(list, cJSON_CreateString(cells[i])))
            return cg_fail(err, CG_ERR_MEMORY, "no memory for the valves");
    return CG_OK;
}

cg_status cg_send_valves(cg_client *client, cg_writer *params)
{
    const char *path = cg_option_text(&client->arguments, "valves");
    if (!path)
        return CG_OK;
    cJSON *valves = cJSON_Parse("{\"link\": [], \"node\": [], \"id\": []}");
    const cg_listing listing = {.headings = {"link linkid pipe pipeid", "node nodeid junction junctionid"},
                                .take = take_valve,
                                .context = valves};
    const cg_status status = valves ? cg_listing_read(client, path, &listing)
                                    : cg_fail(&client->err, CG_ERR_MEMORY, "no memory for the valves");
    cg_write_json(params, "valves", valves, (cg_payload){0});
    cJSON_Delete(valves);
    return status;
}
