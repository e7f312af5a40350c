// Something on the device that is kept from job to job, made of any number of buffers. The device drops its buffers
// when the context is lost, and may when no job is using it; cg_kept_get then makes the thing again.
// One thread at a time may call these, outside a slice.
#pragma once
#include "gpu/gpu.h"

typedef struct cg_kept_recipe {
    cg_status (*create)(cg_gpu *gpu, void *context, void **out, cg_error *err); // leaves nothing if it fails
    void (*destroy)(void *thing);
} cg_kept_recipe;

// Starts zeroed.
typedef struct cg_kept {
    struct cg_kept_version *newest;
} cg_kept;

// Gives the thing, made anew if it never was or if the device has dropped it. The recipe must outlive `kept`. With
// `has_other_users`, what earlier calls gave stays allocated until a call without it, since a job may still hold that.
cg_status cg_kept_get(cg_kept *kept, cg_gpu *gpu, const cg_kept_recipe *recipe, void *context, bool has_other_users,
                      void **out, cg_error *err);
void cg_kept_free(cg_kept *kept); // leaves it zeroed
