// What a table needs to know of its network: the units and the IDs.
#pragma once
#include "client/cli/client.h"
#include "client/formats/input/input.h"
#include "client/formats/input/tables/headings.h"

// Zeroed, it knows nothing: it has no IDs, and refuses every unit.
typedef struct cg_known_network {
    const cJSON *description; // the result of network.load: borrowed, or in `reply`
    cg_reply reply;
    const char **ids[2]; // of the nodes and the links, sorted when first needed
    size_t id_counts[2];
} cg_known_network;

// Has the daemon describe the network's file.
cg_status cg_known_network_load(cg_known_network *network, cg_client *client, const cg_input *input,
                                const cJSON *scenario);
void cg_known_network_release(cg_known_network *network);

// The ID as the network spells it, or NULL. Failing an exact match, one ID in another letter case will do, and so
// will 12 for the 12.0 that pandas makes of it.
const char *cg_known_id(cg_known_network *network, bool is_link, const char *id);

// Whether the text is an ID and then only IDs and numbers, with spaces between: a row whose commas are missing, and no
// remark.
bool cg_is_unseparated_row(cg_known_network *network, bool is_link, const char *text);

typedef enum cg_measure {
    CG_MEASURE_PLAIN,
    CG_MEASURE_FLOW,
    CG_MEASURE_HEAD,
    CG_MEASURE_PRESSURE,
    CG_MEASURE_DIAMETER,
    CG_MEASURE_ROUGHNESS,
    CG_MEASURE_SETTING, // a flow or a pressure, as its unit says
    CG_MEASURE_TIME,
} cg_measure;

// What to multiply values in `unit` by, for the network's own unit; 1 for "". `name` is for the message.
cg_status cg_known_factor(const cg_known_network *network, cg_measure measure, const char *name, const char *unit,
                          double *factor, cg_error *err);
