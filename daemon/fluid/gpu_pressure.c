#include "fluid/gpu_pressure.h"

static void dispatch_blocks(const cg_fluid_gpu_cycle *cycle, cg_gl *gl, const cg_kernel *kernel, int level)
{
    const cg_fluid_level *blocks = &cycle->grid->levels[level + 1];
    cg_gl_dispatch(gl, kernel, (blocks->nx + CG_FLUID_TILE_X - 1) / CG_FLUID_TILE_X,
                   (blocks->ny + CG_FLUID_TILE_Y - 1) / CG_FLUID_TILE_Y);
}

static void dispatch_level(const cg_fluid_gpu_cycle *cycle, cg_gl *gl, const char *name, int level)
{
    const cg_kernel *kernel = cg_gl_kernel(gl, name);
    cg_gl_set_int(gl, kernel, CG_FLUID_UNIFORM_LEVEL, level);
    dispatch_blocks(cycle, gl, kernel, level);
}

void cg_fluid_gpu_cycle_build(const cg_fluid_gpu_cycle *cycle, cg_gl *gl)
{
    for (int level = 0; level + 1 < cycle->grid->level_count; level++)
        dispatch_level(cycle, gl, "fluid/coarsen", level);
}

static void apply_cycle(cg_gl *gl, void *context, const cg_buffer *r, cg_buffer *z)
{
    const cg_fluid_gpu_cycle *cycle = context;
    const int count = cycle->grid->level_count;
    cg_gl_bind(gl, CG_PCG_BIND_R, r);
    cg_gl_bind(gl, CG_PCG_BIND_Z, z);
    dispatch_blocks(cycle, gl, cg_gl_kernel(gl, "fluid/descend_fine"), 0);
    for (int level = 1; level < cycle->bottom && level + 1 < count; level++)
        dispatch_level(cycle, gl, "fluid/descend", level);
    if (cycle->bottom < count) {
        const cg_kernel *bottom = cg_gl_kernel(gl, "fluid/bottom");
        cg_gl_set_int(gl, bottom, CG_FLUID_UNIFORM_LEVEL, cycle->bottom);
        cg_gl_dispatch(gl, bottom, 1, 1);
    }
    for (int level = cycle->bottom - 1; level >= 1; level--)
        dispatch_level(cycle, gl, "fluid/ascend", level);
    dispatch_blocks(cycle, gl, cg_gl_kernel(gl, "fluid/ascend_fine"), 0);
}

static void bind_nothing(cg_gl *gl, const void *context)
{
    (void)gl;
    (void)context;
}

void cg_fluid_gpu_pressure_init(const cg_fluid_grid *grid, const cg_device *device, cg_fluid_gpu_cycle *cycle,
                                cg_pcg_gpu *solver)
{
    *cycle = (cg_fluid_gpu_cycle){grid, grid->level_count};
    while (!device->software && cycle->bottom > 1 &&
           grid->levels[cycle->bottom].nx * grid->levels[cycle->bottom].ny <= CG_FLUID_BOTTOM_BLOCKS)
        cycle->bottom--;
    const int groups = cg_pcg_gpu_groups(device, (size_t)(grid->size + CG_PCG_GROUP_SIZE - 1) / CG_PCG_GROUP_SIZE);
    *solver = (cg_pcg_gpu){.op = {.n = grid->size, .kernel = "fluid/product", .groups = groups, .bind = bind_nothing},
                           .preconditioner = {.apply = apply_cycle, .context = cycle}};
}
