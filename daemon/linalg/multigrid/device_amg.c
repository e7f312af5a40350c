#include "linalg/multigrid/device_amg.h"

#include <stdlib.h>

static cg_status upload_level(cg_device_amg *copy, int depth, cg_pool *pool, cg_task *task, cg_error *err)
{
    const cg_amg_level *level = &copy->amg->levels[depth];
    cg_gpu *gpu = copy->fine->gpu;
    for (int matrix = depth == 0 ? CG_AMG_A + 1 : CG_AMG_A; matrix < CG_AMG_MATRICES; matrix++) {
        cg_device_rows *rows = &copy->matrices[depth][matrix];
        if (level->matrices[matrix])
            CG_TRY(cg_device_rows_upload(level->matrices[matrix], false, gpu, pool, task, rows, err));
        copy->size_bytes += rows->size_bytes;
    }
    size_t size_bytes = (size_t)level->matrices[CG_AMG_A]->n * sizeof(double);
    for (int sweep = 0; sweep < copy->amg->sweeps; sweep++) {
        copy->size_bytes += size_bytes;
        CG_TRY(cg_device_upload(gpu, pool, cg_amg_weights(copy->amg, depth, sweep), size_bytes, task,
                                &copy->weights[depth][sweep], err));
    }
    return CG_OK;
}

cg_status cg_device_amg_create(const cg_amg *amg, const cg_device_matrix *fine, cg_pool *pool, cg_task *task,
                               cg_device_amg **out, cg_error *err)
{
    *out = NULL;
    cg_device_amg *copy = calloc(1, sizeof *copy);
    if (!copy)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the GPU's copy of the multigrid levels");
    copy->amg = amg;
    copy->fine = fine;
    cg_status status = CG_OK;
    for (int depth = 0; depth < amg->level_count && status == CG_OK; depth++)
        status = upload_level(copy, depth, pool, task, err);
    if (status == CG_OK)
        *out = copy;
    else
        cg_device_amg_destroy(copy);
    return status;
}

void cg_device_amg_destroy(cg_device_amg *copy)
{
    if (!copy)
        return;
    for (int depth = 0; depth < CG_AMG_LEVELS; depth++) {
        for (int matrix = 0; matrix < CG_AMG_MATRICES; matrix++)
            cg_device_rows_release(&copy->matrices[depth][matrix]);
        for (int sweep = 0; sweep < CG_AMG_SWEEPS; sweep++)
            cg_gpu_release(copy->fine->gpu, copy->weights[depth][sweep]);
    }
    free(copy);
}

cg_status cg_device_cycle_acquire(cg_gl *gl, void *cycle, cg_error *err)
{
    cg_device_cycle *use = cycle;
    const cg_amg *amg = use->copy->amg;
    for (int v = CG_AMG_X; v < amg->level_count * CG_AMG_VECTORS; v++) {
        size_t n = (size_t)amg->levels[v / CG_AMG_VECTORS].matrices[CG_AMG_A]->n;
        CG_TRY(cg_gl_acquire(gl, n * (size_t)use->width * sizeof(double), &use->vectors[v], err));
    }
    return CG_OK;
}

void cg_device_cycle_release(cg_device_cycle *cycle)
{
    for (int v = CG_AMG_X; cycle->copy && v < CG_AMG_LEVELS * CG_AMG_VECTORS; v++) {
        cg_gpu_release(cycle->copy->fine->gpu, cycle->vectors[v]);
        cycle->vectors[v] = NULL;
    }
}

void cg_device_cycle_apply(cg_gl *gl, void *cycle, const cg_buffer *r, cg_buffer *z)
{
    cg_device_cycle *use = cycle;
    const cg_device_amg *copy = use->copy;
    cg_buffer **vectors = use->vectors;
    vectors[CG_AMG_B] = (cg_buffer *)r;
    vectors[CG_AMG_Z] = z;
    for (const cg_amg_step *step = copy->amg->steps; step < copy->amg->steps + copy->amg->step_count; step++) {
        bool is_fine = step->level == 0 && step->matrix == CG_AMG_A;
        cg_device_rows_apply(gl,
                             &(cg_device_job){step->operation, use->width,
                                              is_fine ? &copy->fine->rows : &copy->matrices[step->level][step->matrix],
                                              copy->weights[step->weights_level][step->sweep], vectors[step->x],
                                              vectors[step->b], vectors[step->y]});
    }
}
