// A study's result as the daemon gives it in JSON.
#include "client/cli/json.h"
#include "client/formats/formats.h"
#include "client/formats/study/results.h"

cg_status cg_study_write_json(const cg_study_table *table, FILE *stream, cg_error *err)
{
    cg_writer writer = {0};
    cg_write_json(&writer, NULL, table->reply->json, table->reply->payload);
    cg_write_finish(&writer);
    const cg_status status = cg_writer_status(&writer);
    if (status == CG_OK)
        fwrite(writer.text.data, 1, writer.text.size, stream);
    cg_writer_free(&writer);
    return status == CG_OK ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory to write JSON");
}
