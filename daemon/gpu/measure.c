// Measures a device: its speeds once, and whether its clock will do at every start.
#include "base/clock.h"
#include "gpu/context.h"
#include "gpu/speed_file.h"
#include "shaders/device/layout.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

// The block is several times the size of any cache.
enum { BLOCK_BYTES = 256 << 20, TRANSFER_BYTES = 8 << 20, GROUPS = 4096, TURNS = 256, QUEUED = 8, TINY_QUEUED = 200 };
static const double WAKING_US = 500e3; // an idle GPU takes this long to raise its clock

typedef struct probe {
    cg_gl *gl;
    cg_buffer *block;
    void *host; // [TRANSFER_BYTES]
} probe;

// Of `repeats` dispatches, until their result has arrived.
static double time_kernel_us(const probe *p, const char *name, int count, int groups, int repeats)
{
    const cg_kernel *kernel = cg_gl_kernel(p->gl, name);
    const double start_us = cg_clock_us();
    cg_gl_bind(p->gl, CG_PROBE_BIND, p->block);
    cg_gl_set_int(p->gl, kernel, CG_PROBE_AT_COUNT, count);
    for (int i = 0; i < repeats; i++)
        cg_gl_dispatch(p->gl, kernel, groups, 1);
    cg_gl_download(p->gl, p->block, 0, p->host, sizeof(double));
    return cg_clock_us() - start_us;
}

// Keeps the best of each figure, since other work can only slow a measurement.
static void measure_once(const probe *p, cg_speeds *best)
{
    const size_t size_bytes = p->block->size_bytes;
    const double read_us = time_kernel_us(p, "device/reading", (int)(size_bytes / 16), GROUPS, QUEUED);
    best->memory_bytes_per_us = fmax(best->memory_bytes_per_us, QUEUED * (double)size_bytes / read_us);
    const double flops = (double)QUEUED * GROUPS * CG_PROBE_GROUP * TURNS * CG_PROBE_FLOPS;
    best->flops_per_us =
        fmax(best->flops_per_us, flops / time_kernel_us(p, "device/arithmetic", TURNS, GROUPS, QUEUED));
    best->dispatch_us = fmin(best->dispatch_us, time_kernel_us(p, "device/reading", 0, 1, TINY_QUEUED) / TINY_QUEUED);
    best->round_trip_us = fmin(best->round_trip_us, time_kernel_us(p, "device/reading", 0, 1, 1));
    const double start_us = cg_clock_us();
    cg_gl_upload(p->gl, p->block, 0, p->host, TRANSFER_BYTES);
    cg_gl_download(p->gl, p->block, 0, p->host, TRANSFER_BYTES);
    best->transfer_bytes_per_us = fmax(best->transfer_bytes_per_us, 2.0 * TRANSFER_BYTES / (cg_clock_us() - start_us));
}

static bool measure(cg_gl *gl, cg_speeds *out)
{
    const size_t least_bytes = 4 * sizeof(double) * GROUPS * CG_PROBE_GROUP;
    const size_t room_bytes = MIN(gl->device.max_block_bytes, gl->device.memory_bytes);
    probe p = {.gl = gl, .host = calloc(1, TRANSFER_BYTES)};
    if (p.host && room_bytes >= least_bytes &&
        cg_gl_acquire(gl, MIN(room_bytes, BLOCK_BYTES) / 16 * 16, &p.block, &(cg_error){0}) == CG_OK) {
        cg_gl_zero(gl, p.block, 0, p.block->size_bytes);
        *out = (cg_speeds){.dispatch_us = INFINITY, .round_trip_us = INFINITY};
        const double until_us = cg_clock_us() + WAKING_US;
        for (int pass = 0; !gl->fault && (pass < 2 || cg_clock_us() < until_us); pass++)
            measure_once(&p, out);
        cg_buffers_put(gl, p.block);
        cg_buffers_trim(gl, 0);
        gl->allocations = 0; // the counter is for jobs
    }
    free(p.host);
    return p.block && !gl->fault;
}

void cg_device_find_speeds(cg_gl *gl)
{
    cg_device *device = &gl->device;
    char identity[sizeof device->name + sizeof device->uuid + sizeof device->driver], path[PATH_MAX];
    (void)snprintf(identity, sizeof identity, "%s %s %s", device->name, device->uuid, device->driver);
    const bool has_path = cg_speed_file_path(identity, path, sizeof path);
    if (has_path && cg_speed_file_read(path, &device->speeds))
        return;
    // The jobs' limit on memory is not the device's.
    const size_t limit_bytes = device->memory_bytes;
    device->memory_bytes = MAX(limit_bytes, BLOCK_BYTES);
    if (!measure(gl, &device->speeds))
        device->speeds = (cg_speeds){0};
    else if (has_path)
        cg_speed_file_write(path, &device->speeds);
    device->memory_bytes = limit_bytes;
}

// A clock that passes through a float moves in steps of a millisecond once the machine has been up for a few hours.
bool cg_device_clock_is_coarse(cg_gl *gl)
{
    enum { READINGS = 16 };
    int still_count = 0;
    for (int i = 0; i < READINGS; i++) {
        const int before = cg_gl_stamp(gl);
        glFinish();
        still_count += cg_gl_elapsed_us(gl, before, cg_gl_stamp(gl)) <= 0;
    }
    return still_count > READINGS / 4;
}
