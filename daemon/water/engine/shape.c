#include "water/engine/shape.h"

#include "shaders/water/bindings.h"

// The sizes of shaders/water/*.comp.
enum { SOFTWARE_GROUP = 64, SMALL_GROUP = 256, LARGE_GROUP = 1024 };

int cg_resident_groups(const cg_device *device, int group_size)
{
    const int threads_per_multiprocessor = 1024; // what the kernel's registers allow
    return device->software ? device->multiprocessors
                            : device->multiprocessors * threads_per_multiprocessor / group_size;
}

cg_crew_shape cg_shape_for_one(const cg_device *device, const cg_net *net)
{
    int group_size = device->software ? SOFTWARE_GROUP : net->junction_count <= 512 ? SMALL_GROUP : LARGE_GROUP;
    return (cg_crew_shape){group_size, 1, 1};
}

// Wide groups read whole cache lines and waste fewer threads on narrow levels; large teams finish a scenario sooner,
// and keep less state in flight.
static int best_width(const cg_device *device, const cg_net *net, int group_size, int scenario_count)
{
    int junctions_per_thread = device->software ? 100 : 64, width = device->software ? 8 : CG_MAX_WIDTH;
    while (width > (device->software ? 1 : 4) && net->junction_count > junctions_per_thread * (group_size / width))
        width /= 2;
    while (width > 1 && scenario_count <= cg_resident_groups(device, group_size) * width / 2)
        width /= 2;
    return width;
}

cg_crew_shape cg_shape_for_batch(const cg_device *device, const cg_net *net, const cg_job *job, int scenario_count,
                                 cg_crew_shape wish)
{
    cg_crew_shape shape = wish;
    if (device->software || shape.group_size == 0)
        shape.group_size = device->software ? SOFTWARE_GROUP : SMALL_GROUP;
    if (shape.width == 0)
        shape.width = best_width(device, net, shape.group_size, scenario_count);
    if (shape.groups == 0)
        shape.groups = cg_resident_groups(device, shape.group_size);

    size_t room_bytes =
        device->memory_bytes / 4 < device->max_block_bytes ? device->memory_bytes / 4 : device->max_block_bytes;
    size_t most_lanes = room_bytes / ((size_t)job->state_size * sizeof(double));
    while (shape.width > 1 && (size_t)shape.width > most_lanes)
        shape.width /= 2;
    size_t most_groups = most_lanes / (size_t)shape.width;
    int useful_groups = (scenario_count + shape.width - 1) / shape.width;
    shape.groups = shape.groups < useful_groups ? shape.groups : useful_groups;
    if ((size_t)shape.groups > most_groups)
        shape.groups = most_groups > 0 ? (int)most_groups : 1;
    return shape;
}
