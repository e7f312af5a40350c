#include "fluid/forces.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STEPS = 1 << 16, MOST_FORCES = 1 << 22 };
static const double FAINTEST_SWING = 1e-3; // as a part of the force; less may be what the pressure's tolerance leaves

static size_t row_length(const cg_fluid_forces *forces)
{
    return 1 + 2 * (size_t)forces->obstacle_count;
}

static double *row_of(const cg_fluid_forces *forces, int64_t step)
{
    return forces->values + (size_t)(step % forces->capacity) * row_length(forces);
}

cg_status cg_fluid_forces_create(cg_fluid_forces *forces, int obstacle_count, cg_task *task, cg_error *err)
{
    *forces = (cg_fluid_forces){.obstacle_count = obstacle_count};
    if (obstacle_count == 0)
        return CG_OK;
    forces->capacity = MOST_FORCES / obstacle_count < MOST_STEPS ? MOST_FORCES / obstacle_count : MOST_STEPS;
    const size_t size_bytes = (size_t)forces->capacity * row_length(forces) * sizeof(double);
    CG_TRY(cg_task_reserve(task, size_bytes, err));
    forces->values = malloc(size_bytes); // a short run touches little of it
    return forces->values ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for the forces on the obstacles");
}

void cg_fluid_forces_release(cg_fluid_forces *forces)
{
    free(forces->values);
    *forces = (cg_fluid_forces){0};
}

void cg_fluid_forces_add(cg_fluid_forces *forces, double time_s, const double *force_n_m)
{
    if (forces->obstacle_count == 0)
        return;
    double *row = row_of(forces, forces->count++);
    row[0] = time_s;
    memcpy(row + 1, force_n_m, (row_length(forces) - 1) * sizeof *row);
}

// From the times at which a column rises through its mean, having first fallen `dip` below it. A splashing
// surface does so too, but at uneven intervals.
static double find_frequency_hz(const cg_fluid_forces *forces, int64_t first, int column, double mean, double dip)
{
    double first_s = 0, last_s = 0, shortest_s = INFINITY, longest_s = 0;
    int rises = 0;
    bool low = false;
    for (int64_t step = first + 1; step < forces->count; step++) {
        const double *before = row_of(forces, step - 1), *after = row_of(forces, step);
        low |= before[column] < mean - dip;
        if (!low || after[column] < mean)
            continue;
        const double rise_s =
            before[0] + (after[0] - before[0]) * (mean - before[column]) / (after[column] - before[column]);
        if (rises++ == 0) {
            first_s = rise_s;
        } else {
            shortest_s = fmin(shortest_s, rise_s - last_s);
            longest_s = fmax(longest_s, rise_s - last_s);
        }
        last_s = rise_s;
        low = false;
    }
    return rises > 2 && longest_s < 2 * shortest_s ? (rises - 1) / (last_s - first_s) : NAN;
}

// The mean is over time, since steps differ in length.
static void find_range(const cg_fluid_forces *forces, int64_t first, int obstacle, int axis, cg_fluid_load *load)
{
    const int column = 1 + 2 * obstacle + axis;
    const double *row = row_of(forces, first);
    double impulse = 0;
    load->least_n_m[axis] = load->most_n_m[axis] = row[column];
    for (int64_t step = first + 1; step < forces->count; step++) {
        const double before_s = row[0];
        row = row_of(forces, step);
        impulse += row[column] * (row[0] - before_s);
        load->least_n_m[axis] = fmin(load->least_n_m[axis], row[column]);
        load->most_n_m[axis] = fmax(load->most_n_m[axis], row[column]);
    }
    load->mean_n_m[axis] = row[0] > load->since_s ? impulse / (row[0] - load->since_s) : row[column];
}

cg_fluid_load cg_fluid_forces_summarise(const cg_fluid_forces *forces, int obstacle)
{
    const double from_s = row_of(forces, forces->count - 1)[0] * 2 / 3;
    int64_t first = forces->count > forces->capacity ? forces->count - forces->capacity : 0;
    while (first + 1 < forces->count && row_of(forces, first)[0] < from_s)
        first++;
    cg_fluid_load load = {.since_s = row_of(forces, first)[0]};
    for (int axis = 0; axis < 2; axis++)
        find_range(forces, first, obstacle, axis, &load);
    const double faintest = FAINTEST_SWING * hypot(load.mean_n_m[0], load.mean_n_m[1]);
    for (int axis = 0; axis < 2; axis++) {
        const double mean = load.mean_n_m[axis], dip = fmax((mean - load.least_n_m[axis]) / 4, faintest);
        load.frequency_hz[axis] = find_frequency_hz(forces, first, 1 + 2 * obstacle + axis, mean, dip);
    }
    return load;
}

bool cg_fluid_find_coefficients(const cg_fluid_scene *scene, const cg_fluid_extent *extent, const cg_fluid_load *load,
                                cg_fluid_coefficients *out)
{
    cg_fluid_side inlet = CG_SIDE_BOTTOM;
    int inflows = 0;
    for (cg_fluid_side side = 0; side < CG_SIDE_COUNT; side++)
        if (scene->walls[side].inflow_m_s > 0) {
            inlet = side;
            inflows++;
        }
    if (inflows != 1)
        return false;
    const int along = cg_fluid_side_axis(inlet), across = 1 - along, sign = cg_fluid_side_inward(inlet);
    const double speed_m_s = scene->walls[inlet].inflow_m_s, width_m = extent->high_m[across] - extent->low_m[across];
    const double unit_n_m = scene->density_kg_m3 * speed_m_s * speed_m_s * width_m / 2;
    *out = (cg_fluid_coefficients){.drag = sign * load->mean_n_m[along] / unit_n_m,
                                   .peak_drag = (sign > 0 ? load->most_n_m[along] : -load->least_n_m[along]) / unit_n_m,
                                   .lift = load->mean_n_m[across] / unit_n_m,
                                   .peak_lift = fmax(load->most_n_m[across], -load->least_n_m[across]) / unit_n_m,
                                   .strouhal = load->frequency_hz[across] * width_m / speed_m_s};
    return true;
}
