// A model with its analysis: the elimination plan and the tables that the engine reads. Immutable and shared.
#pragma once
#include "base/task.h"
#include "gpu/gpu.h"
#include "water/model/model.h"

typedef struct cg_network cg_network;

// Takes the model over, also on failure. Fails with CG_ERR_MEMORY, CG_ERR_CANCELLED, or CG_ERR_LIMIT when the
// network is so densely meshed that its factors would not fit.
cg_status cg_network_create(cg_model *model, cg_task *task, cg_network **out, cg_error *err);
void cg_network_destroy(cg_network *network); // accepts NULL; must come before cg_gpu_destroy

const cg_model *cg_network_model(const cg_network *network);
size_t cg_network_size_bytes(const cg_network *network);
