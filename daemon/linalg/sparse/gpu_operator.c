#include "linalg/sparse/gpu_operator.h"

enum { SOFTWARE_GROUPS = 16 };                // each group costs barriers, which are slow there
enum { RESIDENT_GROUPS = 4, MANY_TURNS = 8 }; // of one multiprocessor, and of one workgroup

int cg_gpu_operator_groups(const cg_device *device, size_t useful)
{
    size_t most = device->software ? SOFTWARE_GROUPS : CG_PCG_MAX_GROUPS;
    // Workgroups with many turns to take must all fit on the device at once, or the last of them run on alone.
    size_t resident = RESIDENT_GROUPS * (size_t)device->multiprocessors;
    if (!device->software && useful > MANY_TURNS * most && resident < most)
        most = resident;
    return (int)(useful < most ? useful : most);
}
