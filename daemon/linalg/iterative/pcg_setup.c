#include "linalg/iterative/pcg_setup.h"

#include <stdlib.h>

typedef struct device_copies {
    cg_device_matrix *matrix;
    cg_device_amg *amg; // NULL until a solve needs it
} device_copies;

typedef struct upload {
    const cg_matrix *matrix;
    cg_pool *pool;
    cg_task *task;
} upload;

static cg_status create_copies(cg_gpu *gpu, void *context, void **out, cg_error *err)
{
    const upload *job = context;
    device_copies *copies = calloc(1, sizeof *copies);
    if (!copies)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the GPU's copy of the matrix");
    const cg_status status = cg_device_matrix_create(job->matrix, gpu, job->pool, job->task, &copies->matrix, err);
    if (status == CG_OK)
        *out = copies;
    else
        free(copies);
    return status;
}

static void destroy_copies(void *thing)
{
    device_copies *copies = thing;
    cg_device_amg_destroy(copies->amg);
    cg_device_matrix_destroy(copies->matrix);
    free(copies);
}

cg_status cg_pcg_setup_provide(cg_pcg_setup *setup, const cg_matrix *matrix, cg_pcg_needs needs, cg_task *task,
                               cg_solve_options *options, cg_error *err)
{
    static const cg_kept_recipe recipe = {create_copies, destroy_copies};
    void *kept = NULL;
    if (needs.gpu)
        CG_TRY(cg_kept_get(&setup->on_device, needs.gpu, &recipe, &(upload){matrix, options->pool, task},
                           needs.has_other_users, &kept, err));
    device_copies *copies = kept;
    if (needs.amg && !setup->amg)
        CG_TRY(cg_amg_create(matrix, needs.modes, &setup->inherited, options->pool, task, &setup->amg, err));
    if (needs.amg && copies && !copies->amg)
        CG_TRY(cg_device_amg_create(setup->amg, copies->matrix, options->pool, task, &copies->amg, err));
    if (copies)
        setup->device_bytes = copies->matrix->size_bytes + (copies->amg ? copies->amg->size_bytes : 0);
    options->amg = needs.amg ? setup->amg : NULL;
    options->device = copies ? copies->matrix : NULL;
    options->device_amg = needs.amg && copies ? copies->amg : NULL;
    return CG_OK;
}

void cg_pcg_setup_free(cg_pcg_setup *setup)
{
    cg_kept_free(&setup->on_device);
    cg_amg_destroy(setup->amg);
    cg_amg_splits_free(&setup->inherited);
    *setup = (cg_pcg_setup){0};
}

size_t cg_pcg_setup_bytes(const cg_pcg_setup *setup)
{
    return (setup->amg ? setup->amg->size_bytes : 0) + setup->device_bytes;
}

bool cg_pcg_setup_inherit(cg_pcg_setup *setup, const cg_pcg_setup *from)
{
    cg_amg_splits_copy(&setup->inherited, from->amg ? &from->amg->splits : &from->inherited);
    return setup->inherited.points[0] != NULL;
}
