// Faults made on purpose, to test recovery. They come from the daemon's command line, never from a client.
#pragma once
#include "base/error.h"

#include <stdint.h>

typedef enum cg_fault { CG_FAULT_NONE, CG_FAULT_LOST, CG_FAULT_MEMORY, CG_FAULT_HANG } cg_fault;

enum { CG_PLANNED_FAULTS = 16 };
typedef struct cg_fault_plan {
    int count;
    cg_fault kinds[CG_PLANNED_FAULTS];
    uint64_t slices[CG_PLANNED_FAULTS];
} cg_fault_plan;

// Adds "lost@N", "memory@N" or "hang@N", where N counts the slices of jobs from 1.
cg_status cg_fault_plan_add(cg_fault_plan *plan, const char *text, cg_error *err);
cg_fault cg_fault_due(const cg_fault_plan *plan, uint64_t slice);
