#include "linalg/iterative/equipment.h"

cg_status cg_equipment_provide(cg_equipment *equipment, const cg_matrix *matrix, bool amg, const cg_amg_splits *kept,
                               cg_gpu *gpu, cg_task *task, cg_solve_options *options, cg_error *err)
{
    if (gpu && !equipment->device)
        CG_TRY(cg_device_matrix_create(matrix, gpu, options->pool, task, &equipment->device, err));
    if (amg && !equipment->amg)
        CG_TRY(cg_amg_create(matrix, kept, options->pool, task, &equipment->amg, err));
    if (amg && gpu && !equipment->device_amg)
        CG_TRY(cg_device_amg_create(equipment->amg, equipment->device, task, &equipment->device_amg, err));
    options->amg = amg ? equipment->amg : NULL;
    options->device = gpu ? equipment->device : NULL;
    options->device_amg = amg && gpu ? equipment->device_amg : NULL;
    return CG_OK;
}

void cg_equipment_free(cg_equipment *equipment)
{
    cg_device_amg_destroy(equipment->device_amg);
    cg_device_matrix_destroy(equipment->device);
    cg_amg_destroy(equipment->amg);
    *equipment = (cg_equipment){0};
}

size_t cg_equipment_bytes(const cg_equipment *equipment)
{
    return (equipment->amg ? equipment->amg->size_bytes : 0) + (equipment->device ? equipment->device->size_bytes : 0) +
           (equipment->device_amg ? equipment->device_amg->size_bytes : 0);
}
