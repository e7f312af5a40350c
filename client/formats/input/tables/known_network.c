#include "client/formats/input/tables/known_network.h"

#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/formats/input/scenarios/scenario_file.h"
#include "client/formats/input/tables/numbers.h"
#include "client/formats/study/results.h"
#include "water/model/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

cg_status cg_known_network_load(cg_known_network *network, cg_client *client, const cg_input *input,
                                const cJSON *scenario)
{
    client->blamed_path = input->path;
    cg_writer *params = cg_client_begin_request(client, "network.load");
    cg_write_file(params, "inp", input->bytes, input->size_bytes);
    cg_scenario_write(params, scenario); // which may add and remove elements
    if (cg_client_load(client, &network->reply) != CG_OK) {
        cg_scenario_option_blame(client);
        return client->err.status;
    }
    client->blamed_path = NULL;
    network->description = network->reply.json;
    return CG_OK;
}

void cg_known_network_release(cg_known_network *network)
{
    free((void *)network->ids[0]);
    free((void *)network->ids[1]);
    cg_reply_release(&network->reply);
    *network = (cg_known_network){0};
}

static int compare_ids(const void *left, const void *right)
{
    const char *const *a = (const char *const *)left, *const *b = (const char *const *)right;
    return strcasecmp(*a ? *a : "", *b ? *b : "");
}

static const char *find_id(const char **ids, size_t count, const char *id)
{
    const char **first = (const char **)bsearch((const void *)&id, (const void *)ids, count, sizeof *ids, compare_ids);
    if (!first)
        return NULL;
    while (first > ids && compare_ids((const void *)(first - 1), (const void *)&id) == 0)
        first--;
    const char **last = first;
    for (; last < ids + count && compare_ids((const void *)last, (const void *)&id) == 0; last++)
        if (*last && strcmp(*last, id) == 0)
            return *last;
    return last - first == 1 ? *first : NULL;
}

const char *cg_known_id(cg_known_network *network, bool is_link, const char *id)
{
    size_t *count = &network->id_counts[is_link];
    if (!network->ids[is_link]) {
        const cJSON *list = cg_json_at(cg_json_at(network->description, is_link ? "links" : "nodes"), "id");
        network->ids[is_link] = cg_study_texts(list, count);
        if (!network->ids[is_link])
            return NULL;
        qsort((void *)network->ids[is_link], *count, sizeof(char *), compare_ids);
    }
    const char *found = find_id(network->ids[is_link], *count, id);
    char whole[32] = "";
    const size_t digits = strspn(id, "0123456789");
    if (found || digits == 0 || digits >= sizeof whole || strcmp(id + digits, ".0") != 0)
        return found;
    return find_id(network->ids[is_link], *count, memcpy(whole, id, digits));
}

bool cg_is_unseparated_row(cg_known_network *network, bool is_link, const char *text)
{
    for (const char *at = text; *at; at += strspn(at, " ")) {
        char word[256];
        const size_t length = strcspn(at, " ");
        snprintf(word, sizeof word, "%.*s", (int)length, at);
        if (!cg_known_id(network, is_link, word) && (at == text || !cg_cell_is_number(word)))
            return false;
        at += length;
    }
    return strchr(text, ' ') != NULL;
}

// The network's unit. A pressure is given as the height of its liquid.
static cg_unit own_unit(const cg_units *units, bool has_wall_height, cg_measure measure, cg_dimension given)
{
    switch (measure) {
    case CG_MEASURE_FLOW:
        return (cg_unit){CG_FLOW, units->flow_per_cfs};
    case CG_MEASURE_HEAD:
        return (cg_unit){CG_PRESSURE, units->length_per_ft};
    case CG_MEASURE_PRESSURE:
        return (cg_unit){CG_PRESSURE, units->pressure_per_ft};
    case CG_MEASURE_DIAMETER:
        return (cg_unit){CG_LENGTH, units->diameter_per_ft};
    case CG_MEASURE_ROUGHNESS:
        return (cg_unit){has_wall_height ? CG_LENGTH : CG_NO_DIMENSION, units->roughness_per_internal};
    case CG_MEASURE_SETTING:
        return given == CG_FLOW ? (cg_unit){CG_FLOW, units->flow_per_cfs}
                                : (cg_unit){CG_PRESSURE, units->pressure_per_ft};
    case CG_MEASURE_TIME:
        return (cg_unit){CG_TIME, 1};
    default:
        return (cg_unit){CG_NO_DIMENSION, 1};
    }
}

cg_status cg_known_factor(const cg_known_network *network, cg_measure measure, const char *name, const char *unit,
                          double *factor, cg_error *err)
{
    static const char *const examples[] = {[CG_MEASURE_PLAIN] = "",
                                           [CG_MEASURE_FLOW] = "L/s, m3/h or gpm, or ",
                                           [CG_MEASURE_HEAD] = "m or ft, or ",
                                           [CG_MEASURE_PRESSURE] = "m, psi or bar, or ",
                                           [CG_MEASURE_DIAMETER] = "mm or in, or ",
                                           [CG_MEASURE_ROUGHNESS] = "mm for Darcy-Weisbach, or ",
                                           [CG_MEASURE_SETTING] = "m, psi, L/s or gpm, or ",
                                           [CG_MEASURE_TIME] = "s, min or h, or "};
    cg_unit given;
    *factor = 1;
    if (!cg_unit_find(unit, &given))
        return cg_fail(err, CG_ERR_INPUT,
                       "'%.40s' is no unit that is known for %.100s; write %sno unit for values in the network's own",
                       unit, name, examples[measure]);
    if (given.dimension == CG_NO_DIMENSION && given.per_base == 1)
        return CG_OK;
    const cJSON *options = cg_json_at(network->description, "options");
    const double flow_code = cg_member_number(options, "flow_code");
    const double pressure_code = cg_member_number(options, "pressure_code");
    if (!(flow_code >= 0 && flow_code < CG_FLOW_UNIT_COUNT && pressure_code >= 0 &&
          pressure_code < CG_PRESSURE_UNIT_COUNT))
        return cg_fail(err, CG_ERR_INPUT, "%.100s is in %.40s, but the network's own units are not known", name, unit);
    const double stated_gravity = cg_member_number(options, "specific_gravity");
    const double gravity = isnan(stated_gravity) ? 1 : stated_gravity;
    const bool is_darcy = strcmp(cg_member_string(options, "headloss"), "D-W") == 0;
    const cg_units units =
        cg_units_make((int)flow_code, (int)pressure_code, is_darcy ? CG_DARCY_WEISBACH : CG_HAZEN_WILLIAMS, gravity);
    const cg_unit own = own_unit(&units, is_darcy, measure, given.dimension);
    if (given.dimension != own.dimension && !(given.dimension == CG_LENGTH && own.dimension == CG_PRESSURE))
        return cg_fail(err, CG_ERR_INPUT, "%.100s cannot be in %.40s, which measures something else", name, unit);
    *factor = own.per_base / (given.per_base * (given.dimension == CG_PRESSURE ? gravity : 1));
    if (fabs(*factor - 1) < 1e-12) // the network's own unit leaves every bit as it is
        *factor = 1;
    return CG_OK;
}
