#include "water/simulation/gpu/shape.h"

#include "shaders/water/kernels/bindings.h"
#include "water/model/plan.h"
#include "water/simulation/gpu/tapes.h"

size_t cg_buffer_room_bytes(const cg_device *device)
{
    return device->memory_bytes / 4 < device->max_block_bytes ? device->memory_bytes / 4 : device->max_block_bytes;
}

// Wide groups read whole cache lines, and share the waits at barriers among more lanes; large teams finish a scenario
// sooner, and keep less state in flight.
int cg_usual_width(const cg_device *device, const cg_net *net)
{
    int group_size = device->software ? CG_SOFTWARE_GROUP : CG_HARDWARE_GROUP;
    int junctions_per_thread = device->software ? 100 : 128, width = device->software ? 8 : CG_MAX_WIDTH;
    while (width > (device->software ? 1 : 16) && net->junction_count > junctions_per_thread * (group_size / width))
        width /= 2;
    return width;
}

// Too few scenarios to fill the device get more threads each. So do those whose rows are so long that the rings could
// not keep more lanes busy.
static int best_width(const cg_device *device, const cg_network *network, const cg_workload *job, int scenario_count)
{
    int measured_width = cg_known_costs(network).width;
    int width = measured_width > 0 ? measured_width : cg_usual_width(device, &network->net);
    while (width > 1 && scenario_count <= device->multiprocessors * width / 2)
        width /= 2;
    const size_t most_row_bytes = (size_t)160 << 20; // of all lanes
    const size_t row_bytes = ((size_t)job->cell_count + (size_t)job->result_size) * sizeof(double);
    while (width > 8 && (size_t)(device->multiprocessors * width) * row_bytes > most_row_bytes)
        width /= 2;
    return width;
}

cg_group_shape cg_shape_for_batch(const cg_device *device, const cg_network *network, const cg_workload *job,
                                  int scenario_count, cg_group_shape wish)
{
    if (job->is_split)
        return CG_SHAPE_FOR_ONE;
    cg_group_shape shape = {wish.width > 0 ? wish.width : best_width(device, network, job, scenario_count),
                            wish.groups > 0 ? wish.groups : device->multiprocessors};
    size_t most_lanes = cg_buffer_room_bytes(device) / ((size_t)job->state_size * sizeof(double));
    // Narrow groups on every multiprocessor do more than wide ones on half of them.
    while (shape.width > 1 && (size_t)shape.width * (size_t)(shape.groups * 2 / 3 + 1) > most_lanes)
        shape.width /= 2;
    size_t most_groups = most_lanes / (size_t)shape.width;
    int useful_groups = (scenario_count + shape.width - 1) / shape.width;
    shape.groups = shape.groups < useful_groups ? shape.groups : useful_groups;
    if ((size_t)shape.groups > most_groups)
        shape.groups = most_groups > 0 ? (int)most_groups : 1;
    return cg_tapes_fit(device, job, shape);
}
