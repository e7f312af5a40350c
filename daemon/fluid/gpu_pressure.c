#include "fluid/gpu_pressure.h"

#include "gpu/launch.h"

// A level's blocks are the next one's cells.
static int count_blocks(const cg_fluid_grid *grid, int level)
{
    return grid->levels[level + 1].nx * grid->levels[level + 1].ny;
}

void cg_fluid_gpu_cycle_build(const cg_fluid_gpu_cycle *cycle, cg_gl *gl)
{
    for (int level = 0; level + 1 < cycle->grid->level_count; level++)
        cg_gl_launch(gl, "fluid/coarsen", &level, 1,
                     cg_groups_for(count_blocks(cycle->grid, level), CG_FLUID_GROUP_SIZE), 1);
}

// The kernels for the grid itself do not take the level.
static void dispatch_tiles(const cg_fluid_gpu_cycle *cycle, cg_gl *gl, const char *name, int level)
{
    const cg_fluid_level *blocks = &cycle->grid->levels[level + 1];
    cg_gl_launch(gl, name, &level, level > 0, cg_groups_for(blocks->nx, CG_FLUID_TILE_X - 2 * CG_FLUID_HALO),
                 cg_groups_for(blocks->ny, CG_FLUID_TILE_Y - 2 * CG_FLUID_HALO));
}

static void apply_cycle(cg_gl *gl, void *context, const cg_buffer *r, cg_buffer *z)
{
    const cg_fluid_gpu_cycle *cycle = context;
    cg_gl_bind(gl, CG_PCG_BIND_R, r);
    cg_gl_bind(gl, CG_PCG_BIND_Z, z);
    for (int level = 0; level < cycle->bottom; level++)
        dispatch_tiles(cycle, gl, level == 0 ? "fluid/descend_fine" : "fluid/descend", level);
    cg_gl_launch(gl, "fluid/bottom", &cycle->bottom, 1, 1, 1);
    for (int level = cycle->bottom - 1; level >= 0; level--)
        dispatch_tiles(cycle, gl, level == 0 ? "fluid/ascend_fine" : "fluid/ascend", level);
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
    for (int room = CG_FLUID_BOTTOM_BLOCKS; cycle->bottom > 1 && count_blocks(grid, cycle->bottom - 1) <= room;)
        room -= count_blocks(grid, --cycle->bottom);
    const int groups = cg_gpu_operator_groups(device, (size_t)(grid->size + CG_PCG_GROUP_SIZE - 1) / CG_PCG_GROUP_SIZE);
    *solver = (cg_pcg_gpu){.op = {.n = grid->size, .kernel = "fluid/product", .groups = groups, .bind = bind_nothing},
                           .preconditioner = {.apply = apply_cycle, .context = cycle}};
}
