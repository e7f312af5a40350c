#include "fluid/scene.h"

#include "fluid/compartments.h"
#include "fluid/contacts.h"
#include "fluid/openings.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Rows share their margins: the end of one is the west margin of the next.
enum { MARGIN_ROWS = 4, MARGIN_COLUMNS = 4, ROW_ALIGNMENT = 8, ALIGNMENT_BYTES = 64 };

const char *const cg_fluid_side_names[CG_SIDE_COUNT] = {"bottom", "top", "left", "right"};

void *cg_fluid_alloc(size_t count, size_t element_bytes, cg_task *task, cg_error *err)
{
    size_t size_bytes = (count * element_bytes / ALIGNMENT_BYTES + 1) * ALIGNMENT_BYTES;
    if (cg_task_reserve(task, size_bytes, err) != CG_OK || cg_task_poll(task, 0, 1, err) != CG_OK)
        return NULL;
    void *block = aligned_alloc(ALIGNMENT_BYTES, size_bytes);
    if (!block)
        cg_fail(err, CG_ERR_MEMORY, "no memory for %zu bytes of the fluid's state", size_bytes);
    return block ? memset(block, 0, size_bytes) : NULL;
}

// Places a level at *size, and moves that past it.
static cg_fluid_level place_level(int nx, int ny, int *size)
{
    int stride = (nx + MARGIN_COLUMNS + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
    cg_fluid_level level = {nx, ny, stride, *size + MARGIN_ROWS * stride};
    *size += (ny + 2 * MARGIN_ROWS) * stride;
    return level;
}

static cg_fluid_grid plan_grid(const cg_fluid_scene *scene)
{
    cg_fluid_grid grid = {.per_metre = 1 / scene->cell_m,
                          .viscosity_m2_s = scene->viscosity_m2_s,
                          .density_kg_m3 = scene->density_kg_m3,
                          .gravity_m_s2 = {scene->gravity_m_s2[0], scene->gravity_m_s2[1]},
                          .markers_per_cell = scene->marker_rows * scene->marker_rows};
    for (int side = 0; side < CG_SIDE_COUNT; side++)
        grid.wall_m_s[side] = scene->walls[side].speed_m_s;
    cg_fluid_level level = grid.levels[0] = place_level(scene->nx, scene->ny, &grid.size);
    grid.first = level.origin - level.stride;
    grid.end = level.origin + (level.ny + 1) * level.stride;
    for (bool last = false; !last;) {
        last = level.nx == 1 && level.ny == 1;
        level = place_level((level.nx + 1) / 2, (level.ny + 1) / 2, &grid.coarse_size);
        grid.levels[++grid.level_count] = level;
    }
    return grid;
}

static int solid_ground(bool slips)
{
    return CG_CELL_SOLID | (slips ? 0 : CG_CELL_STICKY);
}

static void build_walls(const cg_fluid_scene *scene, cg_fluid_start *start)
{
    cg_fluid_level box = start->grid.levels[0];
    for (int j = -MARGIN_ROWS; j < box.ny + MARGIN_ROWS; j++)
        for (int i = j < 0 || j >= box.ny ? 0 : box.nx; i < box.stride; i++) {
            cg_fluid_side side = j < 0 ? CG_SIDE_BOTTOM : CG_SIDE_TOP;
            if (i == box.stride - 1 && j >= -1 && j < box.ny - 1)
                side = CG_SIDE_LEFT; // of the next row
            else if (j >= 0 && j < box.ny)
                side = CG_SIDE_RIGHT;
            start->ground[box.origin + j * box.stride + i] = solid_ground(scene->walls[side].slips) | CG_CELL_MARGIN;
        }
}

static void pour(cg_fluid_start *start, int c, int points, const double *velocity_m_s)
{
    start->counts[c] |= points; // until the markers are placed
    for (int axis = 0; axis < 2; axis++) {
        int along = axis == 0 ? 1 : start->grid.levels[0].stride;
        double *faces = start->velocity + axis * start->grid.size + c;
        faces[0] = start->ground[c - along] ? 0 : velocity_m_s[axis];
        faces[along] = start->ground[c + along] ? 0 : velocity_m_s[axis];
    }
    start->speed_m_s = fmax(start->speed_m_s, fabs(velocity_m_s[0]) + fabs(velocity_m_s[1]));
}

static int clamp_cell(double at, int cells)
{
    return (int)fmin(fmax(at, 0), cells - 1);
}

// A mask may have wide borders, so its extent is that of its cells.
static void take_cell(const cg_fluid_scene *scene, int index, int i, int j, cg_fluid_start *start)
{
    const cg_fluid_shape *shape = &scene->obstacles[index];
    const cg_fluid_level box = start->grid.levels[0];
    cg_fluid_extent *extent = &start->extents[index];
    start->ground[box.origin + j * box.stride + i] = solid_ground(shape->slips) | index << CG_OBSTACLE_SHIFT;
    for (int axis = 0; axis < 2 && shape->outline == CG_OUTLINE_MASK; axis++) {
        extent->low_m[axis] = fmin(extent->low_m[axis], (axis == 0 ? i : j) * scene->cell_m);
        extent->high_m[axis] = fmax(extent->high_m[axis], ((axis == 0 ? i : j) + 1) * scene->cell_m);
    }
}

static cg_fluid_extent first_extent(const cg_fluid_scene *scene, const cg_fluid_shape *shape)
{
    if (shape->outline == CG_OUTLINE_MASK)
        return (cg_fluid_extent){.low_m = {INFINITY, INFINITY}};
    return (cg_fluid_extent){
        {fmax(shape->low_m[0], 0), fmax(shape->low_m[1], 0)},
        {fmin(shape->high_m[0], scene->nx * scene->cell_m), fmin(shape->high_m[1], scene->ny * scene->cell_m)}};
}

// An obstacle takes the cells whose centres it covers, and liquid the markers' places.
static cg_status paint(const cg_fluid_scene *scene, bool liquid, int index, cg_fluid_start *start, cg_task *task,
                       cg_error *err)
{
    const cg_fluid_shape *shape = liquid ? &scene->liquid[index] : &scene->obstacles[index];
    cg_fluid_level box = start->grid.levels[0];
    double h = scene->cell_m;
    cg_fluid_row row = {clamp_cell(shape->low_m[1] / h, box.ny), clamp_cell(shape->low_m[0] / h, box.nx),
                        clamp_cell(shape->high_m[0] / h, box.nx), h};
    const cg_fluid_lattice lattice = cg_fluid_make_lattice(liquid ? scene->marker_rows : 1);
    int points[CG_FLUID_MAX_SIDE];
    bool seen = false;
    for (; row.j <= clamp_cell(shape->high_m[1] / h, box.ny); row.j++) {
        CG_TRY(cg_task_poll(task, 0, 1, err));
        cg_fluid_cover_row(shape, &lattice, row, points);
        for (int i = row.west; i <= row.east; i++) {
            int c = box.origin + row.j * box.stride + i;
            if (!points[i] || (liquid && start->ground[c]))
                continue;
            seen = true;
            if (liquid)
                pour(start, c, points[i], shape->velocity_m_s);
            else
                take_cell(scene, index, i, row.j, start);
        }
    }
    if (seen)
        return CG_OK;
    char field[48];
    snprintf(field, sizeof field, "scene.%s[%d]", liquid ? "liquid" : "obstacles", index);
    return cg_fail_field(err, field, "%s covers no cell: it lies outside the box%s, or is thinner than a cell of %g m",
                         field, liquid ? " or inside obstacles" : "", h);
}

// Turns each cell's points into markers and their count. Any markers beyond those wait for an inflow.
static cg_status place_markers(const cg_fluid_scene *scene, cg_fluid_start *start, cg_task *task, cg_error *err)
{
    const int count = start->grid.marker_count;
    int placed = 0;
    start->markers = cg_fluid_alloc(2 * (size_t)count, sizeof(float), task, err);
    if (!start->markers)
        return err->status;
    const cg_fluid_lattice lattice = cg_fluid_make_lattice(scene->marker_rows);
    cg_fluid_level box = start->grid.levels[0];
    for (int j = 0; j < box.ny; j++) {
        CG_TRY(cg_task_poll(task, 0, 1, err));
        for (int i = 0; i < box.nx; i++) {
            int *held = &start->counts[box.origin + j * box.stride + i];
            for (unsigned points = (unsigned)*held; points; points &= points - 1) {
                int k = __builtin_ctz(points), marker = placed++;
                start->markers[marker] = (float)(i + lattice.x[k]);
                start->markers[count + marker] = (float)(j + lattice.y[k]);
            }
            *held = __builtin_popcount((unsigned)*held);
        }
    }
    for (int marker = placed; marker < count; marker++)
        start->markers[count + marker] = CG_MARKER_GONE_Y;
    return CG_OK;
}

// A box without an empty cell needs no markers. With an inflow there are enough to fill it, even where they crowd.
static cg_status fill_box(const cg_fluid_scene *scene, cg_fluid_start *start, cg_task *task, cg_error *err)
{
    cg_fluid_grid *grid = &start->grid;
    int open = 0, wet = 0, markers = 0;
    for (int c = 0; c < grid->size; c++) {
        open += !start->ground[c];
        wet += start->counts[c] != 0;
        markers += __builtin_popcount((unsigned)start->counts[c]);
    }
    if (open == 0)
        return cg_fail_field(err, "scene.obstacles", "scene.obstacles fill the box and leave no room for liquid");
    if (scene->starts_dry || (wet > 0 && wet < open)) {
        grid->marker_count = start->inlet_count > 0 ? (open + open / 4) * grid->markers_per_cell : markers;
        return place_markers(scene, start, task, err);
    }
    for (int c = 0; c < grid->size; c++)
        start->counts[c] = start->ground[c] ? 0 : grid->markers_per_cell;
    // The same liquid stands outside an outflow, so its weight moves nothing. The pressure is what is added to it.
    if (start->has_outflow)
        grid->gravity_m_s2[0] = grid->gravity_m_s2[1] = 0;
    return CG_OK;
}

cg_status cg_fluid_start_create(const cg_fluid_scene *scene, cg_fluid_start *start, cg_task *task, cg_error *err)
{
    *start = (cg_fluid_start){.grid = plan_grid(scene), .obstacle_count = scene->obstacle_count};
    size_t size = (size_t)start->grid.size;
    if (!(start->ground = cg_fluid_alloc(2 * size, sizeof(int), task, err)) ||
        !(start->counts = cg_fluid_alloc(size, sizeof(int), task, err)) ||
        !(start->velocity = cg_fluid_alloc(2 * size, sizeof(double), task, err)) ||
        !(start->extents = cg_fluid_alloc((size_t)scene->obstacle_count, sizeof *start->extents, task, err)))
        return err->status;
    build_walls(scene, start);
    for (int i = 0; i < scene->obstacle_count; i++) {
        start->extents[i] = first_extent(scene, &scene->obstacles[i]);
        CG_TRY(paint(scene, false, i, start, task, err));
    }
    CG_TRY(cg_fluid_list_contacts(start, task, err));
    for (int i = 0; i < scene->liquid_count; i++)
        CG_TRY(paint(scene, true, i, start, task, err));
    CG_TRY(cg_fluid_open_walls(scene, start, task, err));
    CG_TRY(fill_box(scene, start, task, err));
    return cg_fluid_survey_compartments(start, task, err);
}

void cg_fluid_start_release(cg_fluid_start *start)
{
    free(start->ground);
    free(start->counts);
    free(start->velocity);
    free(start->markers);
    free(start->inlets);
    free(start->contacts);
    free(start->extents);
    *start = (cg_fluid_start){0};
}
