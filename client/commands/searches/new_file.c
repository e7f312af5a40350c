#include "client/commands/searches/new_file.h"

#include "client/cli/json.h"
#include "client/formats/formats.h"
#include "client/formats/study/results.h"

cg_status cg_new_file_edit(cg_new_file *file, cg_client *client, const cJSON *scenario, cg_payload payload)
{
    if (!scenario)
        return CG_OK;
    cg_writer *params = cg_client_begin_request(client, "network.edit");
    cg_write_file(params, "inp", file->bytes.data, file->bytes.size);
    cg_write_json(params, "scenario", scenario, payload);
    cg_reply_release(&file->reply);
    CG_TRY(cg_client_call(client, NULL, &file->reply));
    cg_array edited;
    CG_TRY(cg_array_open(cg_json_at(file->reply.json, "inp"), file->reply.payload, "inp", &edited, &client->err));
    file->bytes = (cg_file){edited.data, edited.count};
    return CG_OK;
}

cg_status cg_search_write_inp(const cg_study_table *table, FILE *stream, cg_error *err)
{
    (void)err;
    fwrite(table->new_file.data, 1, table->new_file.size, stream);
    return CG_OK;
}
