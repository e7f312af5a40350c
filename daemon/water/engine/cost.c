// Choosing a backend for a batch.
#include "water/batch.h"
#include "water/engine/cpu.h"

cg_backend cg_batch_backend(const cg_network *network, const cg_scenarios *scenarios, const cg_batch_options *options)
{
    (void)network;
    int cpu_lanes = cg_pool_threads(options->pool) * cg_engine_for_many()->lanes;
    return scenarios->count > cpu_lanes ? CG_BACKEND_GPU : CG_BACKEND_CPU;
}
