// The impacts that sensors are chosen by, in bounded memory.
#pragma once
#include "proto/sensors/placement.h"

typedef struct cg_impact_table {
    const cg_sensor_problem *problem;
    cg_task *task;
    cg_impact_record **records; // [record_count] in order
    int record_count;
    int halvings;                      // it holds about one block of events in 2^halvings
    size_t used_bytes, reserved_bytes; // with what cg_sensors_choose needs for them
} cg_impact_table;

// Set the first two fields, zero the rest, and give the table to this as its context.
cg_impact_visitor cg_impact_table_add;
void cg_impact_table_release(cg_impact_table *table);

enum { CG_CHOICE_ROW_BYTES = 16, CG_CHOICE_EVENT_BYTES = 12 };

// Fills in the placement's sensors and swap count. *greedy_benefit is what the greedy choice added, before any swap.
cg_status cg_sensors_choose(const cg_impact_table *table, cg_placement *placement, double *greedy_benefit,
                            cg_error *err);
