#include "fluid/compartments.h"

#include <math.h>
#include <stdlib.h>

enum { VISITED = 1 << 30, POLL_CELLS = 1 << 16 };
static const double FULLEST = 0.9; // the part of a sealed compartment that liquid can take and leave air to spare

typedef struct compartment {
    int *cells; // [count]
    int count, wet_count;
    double inflow_m_s;  // summed over its inlets
    unsigned fed_sides; // a bit for each wall that has one of those
    bool has_outflow;
} compartment;

// The sides of a cell are west, east, south and north.
static int beside(const cg_fluid_start *start, int c, int side)
{
    return c + (side % 2 ? 1 : -1) * (side < 2 ? 1 : start->grid.levels[0].stride);
}

static double *face_velocity(const cg_fluid_start *start, int c, int side)
{
    return start->velocity + side / 2 * start->grid.size + (side % 2 ? beside(start, c, side) : c);
}

static void visit_sides(cg_fluid_start *start, int c, compartment *found)
{
    for (int side = 0; side < 4; side++) {
        const int next = beside(start, c, side), ground = start->ground[next];
        if (!ground) {
            start->ground[found->cells[found->count++] = next] = VISITED;
        } else if (ground == CG_GROUND_OUTFLOW) {
            found->has_outflow = true;
        } else if (ground & CG_CELL_MARGIN && *face_velocity(start, c, side) != 0) {
            found->inflow_m_s += fabs(*face_velocity(start, c, side));
            found->fed_sides |= 1U << side;
        }
    }
}

static cg_status flood(cg_fluid_start *start, int seed, compartment *found, cg_task *task, cg_error *err)
{
    start->ground[found->cells[found->count++] = seed] = VISITED;
    for (int at = 0; at < found->count; at++) {
        found->wet_count += start->counts[found->cells[at]] != 0;
        visit_sides(start, found->cells[at], found);
        if ((at + 1) % POLL_CELLS == 0)
            CG_TRY(cg_task_poll(task, 0, 1, err));
    }
    return CG_OK;
}

static cg_status fail_sealed(cg_error *err)
{
    return cg_fail_field(err, "scene.walls",
                         "scene.walls has an inflow into a space that is full and has no way out: add an outflow, and "
                         "see that no obstacle cuts it off");
}

// A porous obstacle leaves dead ends along an inflow, which take none of it.
static void shut_inlets(cg_fluid_start *start, const compartment *found)
{
    for (int at = 0; at < found->count; at++)
        for (int side = 0; side < 4; side++)
            if (start->ground[beside(start, found->cells[at], side)] & CG_CELL_MARGIN)
                *face_velocity(start, found->cells[at], side) = 0;
}

// Liquid that is sealed in can neither swell nor shrink, nor be added to.
static cg_status judge(cg_fluid_start *start, const compartment *found, cg_error *err)
{
    const double spare_cells = FULLEST * found->count - found->wet_count;
    const bool fills = found->fed_sides && !found->has_outflow;
    if (start->grid.marker_count == 0) {
        if (fills)
            shut_inlets(start, found);
        return CG_OK;
    }
    if (fills && spare_cells <= 0)
        return fail_sealed(err);
    if (fills)
        start->full_after_s = fmin(start->full_after_s, spare_cells / (found->inflow_m_s * start->grid.per_metre));
    if (found->has_outflow || spare_cells >= 0)
        for (int at = 0; at < found->count; at++)
            start->ground[start->grid.size + found->cells[at]] = CG_EVENING_FULL;
    return CG_OK;
}

// For each open cell of a row or a column, the length of the run of them that it is in.
static void measure_runs(const int *ground, int first, int step, int count, int *lengths)
{
    for (int low = 0, high = 0; high <= count; high++) {
        if (high < count && !ground[first + high * step])
            continue;
        for (int k = low; k < high; k++)
            lengths[k] = high - low;
        low = high + 1;
    }
}

// In a duct, all that the cells swell or shrink by passes through its ends. That adds to the speed, which the swelling
// goes by, so in a long duct it would run away. A row along a wall is the worst, since it can be nearly empty from end
// to end without any air beside it: each step then adds up to 0.15 of the speed for each width in the length. Inside,
// the cells' errors mostly cancel.
static double duct_strength(double aspect, bool beside_wall)
{
    return fmin(beside_wall ? 4 / (aspect * aspect) : 32 / aspect, 1);
}

static void temper_ducts(cg_fluid_start *start, int *widths)
{
    const cg_fluid_level box = start->grid.levels[0];
    int heights[CG_FLUID_MAX_SIDE], *evening = start->ground + start->grid.size;
    for (int j = 0; j < box.ny; j++)
        measure_runs(start->ground, box.origin + j * box.stride, 1, box.nx, widths + box.origin + j * box.stride);
    for (int i = 0; i < box.nx; i++) {
        measure_runs(start->ground, box.origin + i, box.stride, box.ny, heights);
        for (int j = 0, c = box.origin + i; j < box.ny; j++, c += box.stride) {
            if (!evening[c])
                continue;
            const int across = widths[c] < heights[j] ? 1 : box.stride;
            const double aspect = fmax(widths[c], heights[j]) / fmin(widths[c], heights[j]);
            const bool beside_wall = (start->ground[c - across] | start->ground[c + across]) & CG_CELL_SOLID;
            evening[c] = (int)(CG_EVENING_FULL * duct_strength(aspect, beside_wall));
        }
    }
}

cg_status cg_fluid_survey_compartments(cg_fluid_start *start, cg_task *task, cg_error *err)
{
    const int size = start->grid.size;
    start->full_after_s = INFINITY;
    if (start->grid.marker_count == 0 && start->inlet_count == 0)
        return CG_OK;
    int *scratch = cg_fluid_alloc((size_t)size, sizeof *scratch, task, err);
    cg_status status = scratch ? CG_OK : err->status;
    unsigned fed_sides = 0, drained_sides = 0;
    for (int seed = 0; seed < size && status == CG_OK; seed++) {
        compartment found = {.cells = scratch};
        if (!start->ground[seed] && (status = flood(start, seed, &found, task, err)) == CG_OK)
            status = judge(start, &found, err);
        fed_sides |= found.fed_sides;
        drained_sides |= found.has_outflow ? found.fed_sides : 0;
    }
    if (status == CG_OK && start->grid.marker_count == 0 && drained_sides != fed_sides)
        status = fail_sealed(err);
    for (int c = 0; c < size; c++)
        start->ground[c] &= ~VISITED;
    if (status == CG_OK && start->grid.marker_count > 0)
        temper_ducts(start, scratch);
    free(scratch);
    return status;
}
