#include "gpu/kept.h"

#include "gpu/context.h"

#include <stdlib.h>

typedef struct cg_kept_version {
    void *thing;
    const cg_kept_recipe *recipe;
    const cg_gpu *gpu;
    uint64_t generation; // in which the making of it began
    cg_kept older;
} cg_kept_version;

void cg_kept_free(cg_kept *kept)
{
    while (kept->newest) {
        cg_kept_version *version = kept->newest;
        *kept = version->older;
        version->recipe->destroy(version->thing);
        free(version);
    }
}

static cg_status add_version(cg_kept *kept, cg_gpu *gpu, const cg_kept_recipe *recipe, void *context, cg_error *err)
{
    cg_kept_version *version = malloc(sizeof *version);
    if (!version)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the job");
    *version = (cg_kept_version){NULL, recipe, gpu, cg_gpu_generation(gpu), *kept};
    const cg_status status = recipe->create(gpu, context, &version->thing, err);
    if (status == CG_OK)
        kept->newest = version;
    else
        free(version);
    return status;
}

cg_status cg_kept_get(cg_kept *kept, cg_gpu *gpu, const cg_kept_recipe *recipe, void *context, bool has_other_users,
                      void **out, cg_error *err)
{
    *out = NULL;
    cg_kept_version *newest = kept->newest;
    const bool is_current = newest && newest->gpu == gpu && newest->generation == cg_gpu_generation(gpu);
    if (!has_other_users)
        cg_kept_free(is_current ? &newest->older : kept);
    if (!is_current)
        CG_TRY(add_version(kept, gpu, recipe, context, err));
    *out = kept->newest->thing;
    return CG_OK;
}
