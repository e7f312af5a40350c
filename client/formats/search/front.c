// The front of cost against resilience, from the result of network.design.
#include "client/cli/json.h"
#include "client/formats/csv.h"
#include "client/formats/formats.h"
#include "client/formats/search/numbers.h"

#include <stdlib.h>

cg_status cg_front_write_csv(const cg_reply *reply, FILE *stream, cg_error *err)
{
    cg_numbers costs = {0}, resiliences = {0}, diameters = {0};
    const cJSON *links = cg_json_at(reply->json, "front.link"), *link = NULL;
    const size_t link_count = (size_t)cJSON_GetArraySize(links);
    cg_status status = cg_numbers_read(reply, "front.cost", SIZE_MAX, &costs, err);
    if (status == CG_OK)
        status = cg_numbers_read(reply, "front.resilience", costs.count, &resiliences, err);
    if (status == CG_OK)
        status = cg_numbers_read(reply, "front.diameter", costs.count * link_count, &diameters, err);
    fputs("cost,resilience", stream);
    cJSON_ArrayForEach (link, links) {
        char *name = NULL;
        if (asprintf(&name, "links.%s.diameter", cJSON_GetStringValue(link)) < 0)
            continue;
        fputc(',', stream);
        cg_csv_write_text(stream, name);
        free(name);
    }
    for (size_t i = 0; status == CG_OK && i < costs.count; i++) {
        fputc('\n', stream);
        cg_csv_write_number(stream, costs.values[i]);
        fputc(',', stream);
        cg_csv_write_number(stream, resiliences.values[i]);
        for (size_t k = 0; k < link_count; k++) {
            fputc(',', stream);
            cg_csv_write_number(stream, diameters.values[i * link_count + k]);
        }
    }
    fputc('\n', stream);
    free(costs.values);
    free(resiliences.values);
    free(diameters.values);
    return status;
}
