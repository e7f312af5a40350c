#include "fluid/observe.h"

#include "base/clock.h"

static int liquid_percent(uint8_t fill)
{
    return fill == CG_FILL_SOLID ? 0 : fill;
}

static cg_fluid_gauges read_gauges(const cg_fluid_scene *scene, const uint8_t *fill)
{
    const double h = scene->cell_m;
    cg_fluid_gauges gauges = {0};
    int all = 0, column = 0;
#pragma omp simd reduction(+ : all)
    for (int c = 0; c < scene->nx * scene->ny; c++)
        all += liquid_percent(fill[c]);
    for (int j = 0; j < scene->ny; j++)
        column += liquid_percent(fill[j * scene->nx]);
    for (int i = 0; i < scene->nx; i++)
        if (liquid_percent(fill[i]) > 0)
            gauges.front_m = (i + (double)fill[i] / CG_FILL_FULL) * h;
    gauges.area_m2 = all * h * h / CG_FILL_FULL;
    gauges.height_m = column * h / CG_FILL_FULL;
    return gauges;
}

static void remove_mean(float *pressure, const uint8_t *fill, int cells)
{
    double sum = 0, count = 0;
    for (int c = 0; c < cells; c++) {
        sum += pressure[c];
        count += fill[c] != CG_FILL_SOLID;
    }
    const float mean = (float)(sum / count);
    for (int c = 0; c < cells; c++)
        pressure[c] -= fill[c] != CG_FILL_SOLID ? mean : 0;
}

cg_status cg_fluid_read_frame(cg_fluid *fluid, const cg_fluid_frame *frame, cg_fluid_gauges *gauges, cg_task *task,
                              cg_error *err)
{
    double start_us = cg_clock_us();
    CG_TRY(fluid->backend->read_frame(fluid->backend, frame, err));
    *gauges = read_gauges(fluid->scene, frame->fill);
    if (frame->fields[CG_FLUID_PRESSURE] && fluid->start.grid.marker_count == 0 && !fluid->start.has_outflow)
        remove_mean(frame->fields[CG_FLUID_PRESSURE], frame->fill, fluid->scene->nx * fluid->scene->ny);
    task->timing.download_us += cg_clock_us() - start_us;
    return CG_OK;
}

static void read_profile(const cg_fluid *fluid, int axis, const cg_fluid_profile *profile)
{
    const cg_fluid_level box = fluid->start.grid.levels[0];
    const int count = axis == 0 ? box.ny : box.nx, width = axis == 0 ? box.nx : box.ny;
    const int along = axis == 0 ? box.stride : 1, across = axis == 0 ? 1 : box.stride;
    const double *faces = fluid->start.velocity + axis * fluid->start.grid.size + box.origin;
    for (int k = 0; k < count; k++) {
        const int low = k * along + width / 2 * across, high = low + width % 2 * across;
        const int *ground = fluid->start.ground + box.origin + low;
        const bool solid = ground[0] || (low == high && ground[-across]);
        profile->position_m[k + 1] = (k + 0.5) * fluid->scene->cell_m;
        profile->velocity_m_s[k + 1] = solid ? 0 : (faces[low] + faces[high]) / 2;
    }
    const cg_fluid_wall *walls = &fluid->scene->walls[2 * axis];
    const int *middle = fluid->start.ground + box.origin + width / 2 * across;
    const bool held[2] = {middle[-along] & CG_CELL_STICKY, middle[count * along] & CG_CELL_STICKY};
    profile->position_m[0] = 0;
    profile->position_m[count + 1] = count * fluid->scene->cell_m;
    profile->velocity_m_s[0] = held[0] ? walls[0].speed_m_s : profile->velocity_m_s[1];
    profile->velocity_m_s[count + 1] = held[1] ? walls[1].speed_m_s : profile->velocity_m_s[count];
}

cg_status cg_fluid_read_profiles(cg_fluid *fluid, const cg_fluid_profile profiles[2], cg_task *task, cg_error *err)
{
    double start_us = cg_clock_us();
    if (fluid->backend->read_velocity)
        CG_TRY(fluid->backend->read_velocity(fluid->backend, err));
    task->timing.download_us += cg_clock_us() - start_us;
    for (int axis = 0; axis < 2; axis++)
        read_profile(fluid, axis, &profiles[axis]);
    return CG_OK;
}
