#include "client/recovery.h"

#include <string.h>
#include <xxhash.h>

char *cg_kept_model_find(const cg_kept_model *model, const cg_writer *request)
{
    if (!*model->first)
        return NULL;
    char *found = memmem(request->text.data, request->text.size, model->first, CG_HANDLE_LENGTH);
    return found ? found : memmem(request->text.data, request->text.size, model->current, CG_HANDLE_LENGTH);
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
