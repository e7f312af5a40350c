#include "client/commands/studies/required_flows.h"

#include "client/formats/input/tables/listing.h"
#include "proto/number.h"

#include <string.h>
#include <unistd.h>

typedef struct required_flows {
    cg_writer *params;
    cg_known_network *network;
    double factor; // from the file's unit to the network's
} required_flows;

static cg_status take_flow(void *context, cg_csv_reader *csv, const char *node, const char *cell, cg_error *err)
{
    double flow = 0;
    if (!cg_csv_number(csv, cell, &flow) || flow < 0)
        return cg_fail(err, CG_ERR_INPUT, "the required flow must be a number, 0 or more, not '%.60s'", cell);
    const required_flows *flows = context;
    const char *id = cg_known_id(flows->network, false, node);
    cg_write_double(flows->params, id ? id : node, flow * flows->factor);
    return CG_OK;
}

cg_status cg_send_required_flows(cg_client *client, cg_known_network *network, cg_writer *params)
{
    const char *text = cg_option_text(&client->arguments, "required");
    if (!text)
        return CG_OK;
    double flow = 0;
    if (cg_number_parse(text, strlen(text), &flow)) {
        cg_write_double(params, "required", flow);
        return CG_OK;
    }
    if (strcmp(text, "-") != 0 && access(text, F_OK) != 0)
        return cg_fail(&client->err, CG_ERR_INPUT, "--required takes a flow or a CSV file, and '%s' is neither", text);
    required_flows flows = {.params = params, .network = network};
    const cg_listing listing = {.headings = {"node nodeid junction junctionid hydrant hydrantid id",
                                             "required requiredflow requiredfireflow neededfireflow fireflow flow"},
                                .take = take_flow,
                                .context = &flows,
                                .network = network,
                                .flow_factor = &flows.factor};
    cg_write_object(params, "required");
    CG_TRY(cg_listing_read(client, text, &listing));
    cg_write_end(params);
    return CG_OK;
}
