#include "water/engine/shape.h"

#include "shaders/water/bindings.h"
#include "water/engine/plan.h"

int cg_resident_groups(const cg_device *device, int group_size)
{
    const int threads_per_multiprocessor = 1024; // what the kernel's registers allow
    return device->software ? device->multiprocessors
                            : device->multiprocessors * threads_per_multiprocessor / group_size;
}

cg_crew_shape cg_shape_for_one(const cg_device *device, const cg_net *net)
{
    int group_size = device->software ? CG_SOFT_GROUP : net->junction_count <= 512 ? CG_SMALL_GROUP : CG_LARGE_GROUP;
    return (cg_crew_shape){group_size, 1, 1};
}

// Wide groups read whole cache lines and waste fewer threads on narrow levels; large teams finish a scenario sooner,
// and keep less state in flight.
cg_crew_shape cg_usual_shape(const cg_device *device, const cg_net *net)
{
    int group_size = device->software ? CG_SOFT_GROUP : CG_SMALL_GROUP;
    int junctions_per_thread = device->software ? 100 : 64, width = device->software ? 8 : CG_MAX_WIDTH;
    while (width > (device->software ? 1 : 4) && net->junction_count > junctions_per_thread * (group_size / width))
        width /= 2;
    return (cg_crew_shape){group_size, width, cg_resident_groups(device, group_size)};
}

// Too few scenarios to fill the device get more threads each.
static cg_crew_shape best_shape(const cg_device *device, const cg_network *network, int scenario_count)
{
    cg_crew_shape shape = cg_shape_for_one(device, &network->net);
    if (scenario_count <= cg_resident_groups(device, shape.group_size))
        return shape;
    int measured_width = cg_known_costs(network).width;
    shape = cg_usual_shape(device, &network->net);
    shape.width = measured_width > 0 ? measured_width : shape.width;
    while (shape.width > 1 && scenario_count <= shape.groups * shape.width / 2)
        shape.width /= 2;
    return shape;
}

cg_crew_shape cg_shape_for_batch(const cg_device *device, const cg_network *network, const cg_job *job,
                                 int scenario_count, cg_crew_shape wish)
{
    if (job->share_count > 0)
        return cg_shape_for_one(device, &network->net);
    cg_crew_shape shape = best_shape(device, network, scenario_count);
    shape.group_size = wish.group_size > 0 && !device->software ? wish.group_size : shape.group_size;
    shape.width = wish.width > 0 ? wish.width : shape.width;
    shape.groups = wish.groups > 0 ? wish.groups : cg_resident_groups(device, shape.group_size);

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
