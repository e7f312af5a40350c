#include "client/cli/connection/recovery.h"

#include "client/cli/json.h"
#include "client/cli/output/summary.h"

#include <string.h>
#include <xxhash.h>

char *cg_kept_model_find(const cg_kept_model *model, const cg_writer *request)
{
    if (!*model->first)
        return NULL;
    char *found = memmem(request->text.data, request->text.size, model->first, CG_HANDLE_LENGTH);
    return found ? found : memmem(request->text.data, request->text.size, model->current, CG_HANDLE_LENGTH);
}

void cg_kept_model_embed(const cg_kept_model *model, const cg_writer *unfinished, cg_writer *request)
{
    enum { PARAMS_DEPTH = 2 };
    cJSON *load = cJSON_ParseWithLength(model->load.text.data, model->load.text.size);
    const cJSON *file = cg_json_at(load, "params.inp");
    char *handle = cg_kept_model_find(model, request);
    if (handle && cJSON_IsObject(file)) {
        static const char absent[] = {'n', 'u', 'l', 'l'};
        memset(handle - 1, ' ', CG_HANDLE_LENGTH + 2); // with its quotes
        memcpy(handle, absent, sizeof absent);

        cg_writer reopened = *unfinished;
        reopened.text = request->text;
        reopened.text.size = unfinished->text.size;
        reopened.payload = request->payload;
        while (reopened.depth > PARAMS_DEPTH)
            cg_write_end(&reopened);
        cg_write_file(&reopened, "inp", model->load.payload.data + (size_t)cg_member_number(file, "offset"),
                      (size_t)cg_member_number(file, "count"));
        cg_write_finish(&reopened);
        *request = reopened;
    }
    cJSON_Delete(load);
}

static cg_status differs(cg_error *err)
{
    return cg_fail(err, CG_ERR_SYSTEM, "the daemon restarted and now gives other results: run the command again");
}

cg_status cg_replay_take(cg_replay *replay, const cg_message *chunk, bool *is_new, cg_error *err)
{
    cg_stream_mark *seen = &replay->seen;
    seen->hash = XXH3_64bits_withSeed(chunk->text, chunk->text_size, seen->hash);
    seen->hash = XXH3_64bits_withSeed(chunk->payload.data, chunk->payload.size, seen->hash);
    *is_new = ++seen->count > replay->delivered.count;
    if (*is_new)
        replay->delivered = *seen;
    return seen->count == replay->delivered.count && seen->hash != replay->delivered.hash ? differs(err) : CG_OK;
}

cg_status cg_replay_end(const cg_replay *replay, cg_error *err)
{
    return replay->seen.count < replay->delivered.count ? differs(err) : CG_OK;
}
