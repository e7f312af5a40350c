// Dealing a device's threads out among scenarios.
#pragma once
#include "water/batch.h"
#include "water/engine/data.h"

cg_crew_shape cg_shape_for_one(const cg_device *device, const cg_net *net);

cg_crew_shape cg_usual_shape(const cg_device *device, const cg_net *net); // of a batch that fills the device

// Fills in what `wish` leaves at zero, and keeps the lanes within the device's memory.
cg_crew_shape cg_shape_for_batch(const cg_device *device, const cg_network *network, const cg_job *job,
                                 int scenario_count, cg_crew_shape wish);

// The workgroups of this size that the device runs at once.
int cg_resident_groups(const cg_device *device, int group_size);
