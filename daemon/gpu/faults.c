#include "gpu/faults.h"

#include <stdlib.h>
#include <string.h>

cg_status cg_fault_plan_add(cg_fault_plan *plan, const char *text, cg_error *err)
{
    static const char *const prefixes[] = {
        [CG_FAULT_LOST] = "lost@", [CG_FAULT_MEMORY] = "memory@", [CG_FAULT_HANG] = "hang@"};
    if (plan->count == CG_PLANNED_FAULTS)
        return cg_fail(err, CG_ERR_INPUT, "at most %d faults can be injected", CG_PLANNED_FAULTS);
    for (cg_fault kind = CG_FAULT_LOST; kind <= CG_FAULT_HANG; kind++) {
        size_t length = strlen(prefixes[kind]);
        char *end = NULL;
        long long slice = strncmp(text, prefixes[kind], length) == 0 ? strtoll(text + length, &end, 10) : 0;
        if (slice > 0 && !*end) {
            plan->kinds[plan->count] = kind;
            plan->slices[plan->count++] = (uint64_t)slice;
            return CG_OK;
        }
    }
    return cg_fail(err, CG_ERR_INPUT, "a fault is lost@N, memory@N or hang@N, not '%s'", text);
}

cg_fault cg_fault_due(const cg_fault_plan *plan, uint64_t slice)
{
    for (int i = 0; i < plan->count; i++)
        if (plan->slices[i] == slice)
            return plan->kinds[i];
    return CG_FAULT_NONE;
}
