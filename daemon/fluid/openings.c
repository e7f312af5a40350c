#include "fluid/openings.h"

#include <math.h>
#include <stdio.h>

enum { OPEN_LAYERS = 2 }; // so that the face after an outflow's own is no solid's

typedef struct edge {
    int first;          // the box's first cell along the wall
    int along, outward; // steps from a cell to the next
    int low, high;      // the opening has the cells [low, high) along the wall
} edge;

static edge find_edge(const cg_fluid_scene *scene, cg_fluid_level box, cg_fluid_side side)
{
    const bool upright = cg_fluid_side_axis(side) == 0, far = cg_fluid_side_inward(side) < 0;
    const int across = upright ? 1 : box.stride, length = upright ? box.ny : box.nx;
    edge found = {.first = box.origin + (far ? (upright ? box.nx : box.ny) - 1 : 0) * across,
                  .along = upright ? box.stride : 1,
                  .outward = far ? across : -across,
                  .high = length};
    const double *span_m = scene->walls[side].span_m;
    if (span_m[1] > span_m[0]) {
        found.low = (int)fmin(fmax(round(span_m[0] / scene->cell_m), 0), length);
        found.high = (int)fmin(fmax(round(span_m[1] / scene->cell_m), 0), length);
    }
    return found;
}

// The mean of the profile over cell k of n. That of 6 s (1 - s) falls short of its middle value by 1 / 2n^2.
static double inflow_m_s(const cg_fluid_wall *wall, int k, double n)
{
    const double s = (k + 0.5) / n;
    return wall->inflow_m_s * (wall->parabolic ? 6 * s * (1 - s) - 0.5 / (n * n) : 1);
}

static void add_inlet(cg_fluid_start *start, const edge *wall, int c, cg_fluid_inlet inlet)
{
    const int face = cg_fluid_side_axis(inlet.side) * start->grid.size + c + (wall->outward > 0 ? wall->outward : 0);
    start->ground[c + wall->outward] |= CG_CELL_STICKY;
    start->velocity[face] = cg_fluid_side_inward(inlet.side) * inlet.speed_m_s;
    start->speed_m_s = fmax(start->speed_m_s, inlet.speed_m_s);
    start->inlets[start->inlet_count++] = inlet;
}

static cg_status open_wall(const cg_fluid_scene *scene, cg_fluid_side side, cg_fluid_start *start, cg_error *err)
{
    const cg_fluid_wall *wall = &scene->walls[side];
    const edge at = find_edge(scene, start->grid.levels[0], side);
    bool opened = false;
    for (int k = at.low; k < at.high; k++) {
        const int c = at.first + k * at.along;
        if (start->ground[c])
            continue;
        opened = true;
        if (wall->outflow)
            for (int layer = 1; layer <= OPEN_LAYERS; layer++)
                start->ground[c + layer * at.outward] = CG_GROUND_OUTFLOW;
        else
            add_inlet(start, &at, c, (cg_fluid_inlet){side, k, inflow_m_s(wall, k - at.low, at.high - at.low)});
    }
    start->has_outflow |= wall->outflow;
    if (opened)
        return CG_OK;
    char field[32];
    snprintf(field, sizeof field, "scene.walls.%s", cg_fluid_side_names[side]);
    if (at.low < at.high)
        return cg_fail_field(err, field, "%s is an opening, but obstacles block all of it", field);
    return cg_fail_field(err, field,
                         "%s.span covers no cell: it lies beyond the wall, or is shorter than a cell of %g m", field,
                         scene->cell_m);
}

cg_status cg_fluid_open_walls(const cg_fluid_scene *scene, cg_fluid_start *start, cg_task *task, cg_error *err)
{
    start->inlets = cg_fluid_alloc(2 * (size_t)(scene->nx + scene->ny), sizeof *start->inlets, task, err);
    if (!start->inlets)
        return err->status;
    for (cg_fluid_side side = 0; side < CG_SIDE_COUNT; side++)
        if (scene->walls[side].outflow || scene->walls[side].inflow_m_s > 0)
            CG_TRY(open_wall(scene, side, start, err));
    return CG_OK;
}

int cg_fluid_most_arrivals(const cg_fluid_start *start)
{
    return start->grid.marker_count > 0 ? start->inlet_count * start->grid.markers_per_cell : 0;
}

// Each inlet draws on an endless row of full cells, which slides in at the inlet's speed.
int cg_fluid_list_arrivals(const cg_fluid_scene *scene, const cg_fluid_start *start, double from_s, double to_s,
                           cg_fluid_point *arrivals)
{
    const double clearance = 0.01; // of a cell, which a float still resolves at the far wall
    const cg_fluid_lattice lattice = cg_fluid_make_lattice(scene->marker_rows);
    int count = 0;
    for (int i = 0; i < start->inlet_count; i++) {
        const cg_fluid_inlet inlet = start->inlets[i];
        const int axis = cg_fluid_side_axis(inlet.side), cells = axis == 0 ? scene->nx : scene->ny;
        const double cells_per_s = inlet.speed_m_s / scene->cell_m;
        for (int k = 0; k < lattice.count; k++) {
            const double travelled = lattice.x[k] + cells_per_s * to_s;
            if (floor(travelled) == floor(lattice.x[k] + cells_per_s * from_s))
                continue;
            const double depth = fmin(fmax(travelled - floor(travelled), clearance), 1 - clearance);
            const float across = (float)(cg_fluid_side_inward(inlet.side) > 0 ? depth : cells - depth);
            const float along = (float)(inlet.position + lattice.y[k]);
            arrivals[count++] = axis == 0 ? (cg_fluid_point){across, along} : (cg_fluid_point){along, across};
        }
    }
    return count;
}
