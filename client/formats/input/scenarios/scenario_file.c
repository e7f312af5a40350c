#include "client/formats/input/scenarios/scenario_file.h"
#include "client/cli/json.h"
#include "client/formats/input/input.h"
#include "proto/text.h"

#include <ctype.h>
#include <string.h>

cg_status cg_scenario_parse(const char *text, size_t size_bytes, cJSON **out, cg_error *err)
{
    const char *stop = text, *end = text + size_bytes;
    *out = cJSON_ParseWithLengthOpts(text, size_bytes, &stop, false);
    while (*out && stop < end && isspace((unsigned char)*stop))
        stop++;
    if (cJSON_IsObject(*out) && stop == end)
        return CG_OK;
    bool is_json = *out && stop == end;
    cJSON_Delete(*out);
    *out = NULL;
    if (is_json)
        return cg_fail_line(err, 1, "a scenario must be a JSON object");
    int line = 1;
    const char *line_start = text;
    for (const char *at = text; at < stop; at++) {
        line += *at == '\n';
        line_start = *at == '\n' ? at + 1 : line_start;
    }
    return cg_fail_line(err, line, "this is not valid JSON, near column %td", stop - line_start + 1);
}

cg_status cg_scenario_option_read(cg_client *client, cJSON **out)
{
    const char *path = cg_option_text(&client->arguments, "scenario");
    *out = NULL;
    if (!path)
        return CG_OK;
    cg_input input;
    CG_TRY(cg_input_read(&input, path, &client->err));
    cg_text text = {0};
    cg_status status = cg_text_decode(input.bytes, input.size_bytes, &text)
                           ? cg_scenario_parse(text.data, text.size_bytes, out, &client->err)
                           : cg_fail(&client->err, CG_ERR_SYSTEM, "%s: %s", path, text.failure);
    if (status != CG_OK)
        client->blamed_path = input.path;
    cg_text_release(&text);
    cg_input_release(&input);
    return status;
}

void cg_scenario_write(cg_writer *params, const cJSON *scenario)
{
    if (scenario)
        cg_write_json(params, "scenario", scenario, (cg_payload){0});
}

void cg_scenario_option_blame(cg_client *client)
{
    const char *path = cg_option_text(&client->arguments, "scenario");
    const char *field = client->err.field;
    if (path && (strcmp(field, "scenario") == 0 || strncmp(field, "scenario.", strlen("scenario.")) == 0))
        client->blamed_path = path;
}
