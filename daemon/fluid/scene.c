#include "fluid/scene.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Rows share their margins: the end of one is the west margin of the next.
enum { MARGIN_ROWS = 4, MARGIN_COLUMNS = 4, ROW_ALIGNMENT = 8, ALIGNMENT_BYTES = 64 };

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

// Where a cell's points lie, in cells from its corner.
typedef struct lattice {
    int count;
    double x[CG_FLUID_MAX_MARKER_ROWS * CG_FLUID_MAX_MARKER_ROWS],
        y[CG_FLUID_MAX_MARKER_ROWS * CG_FLUID_MAX_MARKER_ROWS];
} lattice;

// It is tilted, so that no two points share a row or a column, and liquid can stretch a long way before a cell runs
// empty.
static lattice make_lattice(int rows)
{
    lattice made = {.count = rows * rows};
    for (int k = 0; k < made.count; k++) {
        int column = k % rows, row = k / rows;
        made.x[k] = (column * rows + row + 0.5) / made.count;
        made.y[k] = (row * rows + rows - 1 - column + 0.5) / made.count;
    }
    return made;
}

// One bit for each of a cell's points that is inside the shape.
static int points_inside(const cg_fluid_shape *shape, double cell_m, int i, int j, const lattice *offsets)
{
    double half_x = (shape->high_m[0] - shape->low_m[0]) / 2, half_y = (shape->high_m[1] - shape->low_m[1]) / 2;
    int points = 0;
    for (int k = 0; k < offsets->count; k++) {
        double x = (i + offsets->x[k]) * cell_m - shape->low_m[0] - half_x;
        double y = (j + offsets->y[k]) * cell_m - shape->low_m[1] - half_y;
        if (shape->round ? x * x + y * y <= half_x * half_x : fabs(x) <= half_x && fabs(y) <= half_y)
            points |= 1 << k;
    }
    return points;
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

// An obstacle takes the cells whose centres it covers, and liquid the markers' places.
static cg_status paint(const cg_fluid_scene *scene, bool liquid, int index, cg_fluid_start *start, cg_task *task,
                       cg_error *err)
{
    const cg_fluid_shape *shape = liquid ? &scene->liquid[index] : &scene->obstacles[index];
    cg_fluid_level box = start->grid.levels[0];
    double h = scene->cell_m;
    int west = clamp_cell(shape->low_m[0] / h, box.nx), east = clamp_cell(shape->high_m[0] / h, box.nx);
    const lattice offsets = make_lattice(liquid ? scene->marker_rows : 1);
    bool seen = false;
    for (int j = clamp_cell(shape->low_m[1] / h, box.ny); j <= clamp_cell(shape->high_m[1] / h, box.ny); j++) {
        CG_TRY(cg_task_poll(task, 0, 1, err));
        for (int i = west; i <= east; i++) {
            int c = box.origin + j * box.stride + i;
            int points = points_inside(shape, h, i, j, &offsets);
            if (!points || (liquid && start->ground[c]))
                continue;
            seen = true;
            if (liquid)
                pour(start, c, points, shape->velocity_m_s);
            else
                start->ground[c] = solid_ground(shape->slips);
        }
    }
    if (seen)
        return CG_OK;
    char field[48];
    snprintf(field, sizeof field, "scene.%s[%d]", liquid ? "liquid" : "obstacles", index);
    return cg_fail_field(err, field, "%s covers no cell: it lies outside the box%s, or is thinner than a cell of %g m",
                         field, liquid ? " or inside obstacles" : "", h);
}

// Liquid that is sealed in can neither swell nor shrink, so markers are evened out only if every compartment that
// holds liquid has air to spare.
static cg_status check_for_air(cg_fluid_start *start, cg_task *task, cg_error *err)
{
    enum { VISITED = 1 << 30, CELLS_PER_EMPTY = 10, POLL_CELLS = 1 << 16 };
    const int size = start->grid.size, up = start->grid.levels[0].stride, steps[] = {-1, 1, -up, up};
    int *queue = cg_fluid_alloc((size_t)size, sizeof *queue, task, err), *ground = start->ground, end = 0;
    cg_status status = queue ? CG_OK : err->status;
    start->grid.evens_out = 1;
    for (int seed = 0; seed < size && status == CG_OK; seed++) {
        if (ground[seed])
            continue;
        int first = end, empty = 0;
        ground[queue[end++] = seed] = VISITED;
        for (int at = first; at < end && status == CG_OK; at++) {
            empty += start->counts[queue[at]] == 0;
            for (int side = 0; side < 4; side++)
                if (!ground[queue[at] + steps[side]])
                    ground[queue[end++] = queue[at] + steps[side]] = VISITED;
            if (at % POLL_CELLS == 0)
                status = cg_task_poll(task, 0, 1, err);
        }
        if (CELLS_PER_EMPTY * empty < end - first)
            start->grid.evens_out = 0;
    }
    for (int c = 0; c < size; c++)
        ground[c] &= ~VISITED;
    free(queue);
    return status;
}

// Turns each cell's points into markers and their count. A box without an empty cell needs no markers.
static cg_status place_markers(const cg_fluid_scene *scene, cg_fluid_start *start, cg_task *task, cg_error *err)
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
    if (wet == 0 || wet == open) {
        for (int c = 0; c < grid->size; c++)
            start->counts[c] = start->ground[c] ? 0 : grid->markers_per_cell;
        return CG_OK;
    }
    start->markers = cg_fluid_alloc(2 * (size_t)markers, sizeof(float), task, err);
    if (!start->markers)
        return err->status;
    const lattice offsets = make_lattice(scene->marker_rows);
    cg_fluid_level box = grid->levels[0];
    for (int j = 0; j < box.ny; j++) {
        CG_TRY(cg_task_poll(task, 0, 1, err));
        for (int i = 0; i < box.nx; i++) {
            int *count = &start->counts[box.origin + j * box.stride + i];
            for (unsigned points = (unsigned)*count; points; points &= points - 1) {
                int k = __builtin_ctz(points), marker = grid->marker_count++;
                start->markers[marker] = (float)(i + offsets.x[k]);
                start->markers[markers + marker] = (float)(j + offsets.y[k]);
            }
            *count = __builtin_popcount((unsigned)*count);
        }
    }
    return check_for_air(start, task, err);
}

cg_status cg_fluid_start_create(const cg_fluid_scene *scene, cg_fluid_start *start, cg_task *task, cg_error *err)
{
    *start = (cg_fluid_start){.grid = plan_grid(scene)};
    size_t size = (size_t)start->grid.size;
    if (!(start->ground = cg_fluid_alloc(size, sizeof(int), task, err)) ||
        !(start->counts = cg_fluid_alloc(size, sizeof(int), task, err)) ||
        !(start->velocity = cg_fluid_alloc(2 * size, sizeof(double), task, err)))
        return err->status;
    build_walls(scene, start);
    for (int i = 0; i < scene->obstacle_count; i++)
        CG_TRY(paint(scene, false, i, start, task, err));
    for (int i = 0; i < scene->liquid_count; i++)
        CG_TRY(paint(scene, true, i, start, task, err));
    return place_markers(scene, start, task, err);
}

void cg_fluid_start_release(cg_fluid_start *start)
{
    free(start->ground);
    free(start->counts);
    free(start->velocity);
    free(start->markers);
    *start = (cg_fluid_start){0};
}
