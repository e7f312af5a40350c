// Dealing a device's threads out among scenarios. A multiprocessor runs one workgroup at a time.
#pragma once
#include "water/model/tables.h"
#include "water/simulation/batch.h"

#define CG_SHAPE_FOR_ONE ((cg_group_shape){.width = 1, .groups = 1})

size_t cg_buffer_room_bytes(const cg_device *device); // the most that a batch's state, or its rings, may take

int cg_usual_width(const cg_device *device, const cg_net *net); // of a batch that fills the device

// Fills in what `wish` leaves at zero, and keeps the lanes within the device's memory.
cg_group_shape cg_shape_for_batch(const cg_device *device, const cg_network *network, const cg_workload *job,
                                  int scenario_count, cg_group_shape wish);
