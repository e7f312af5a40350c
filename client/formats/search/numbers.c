#include "client/formats/search/numbers.h"

#include "client/cli/json.h"
#include "proto/array.h"

#include <stdlib.h>

cg_status cg_numbers_read(const cg_reply *reply, const char *path, size_t count, cg_numbers *out, cg_error *err)
{
    cg_array array;
    *out = (cg_numbers){0};
    CG_TRY(cg_array_open(cg_json_at(reply->json, path), reply->payload, path, &array, err));
    if (count != SIZE_MAX && array.count != count)
        return cg_fail(err, CG_ERR_SYSTEM, "the daemon sent %zu values in %s, not %zu", array.count, path, count);
    *out = (cg_numbers){calloc(array.count + 1, sizeof *out->values), array.count};
    if (!out->values)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for %s", path);
    return cg_array_to_doubles(&array, path, out->values, err);
}
