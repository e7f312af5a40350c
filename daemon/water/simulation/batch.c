#include "water/simulation/batch.h"

#include "water/simulation/run.h"

cg_batch_options cg_batch_defaults(const cg_network *network, int duration_s)
{
    cg_run_options run = cg_run_defaults(network, duration_s);
    return (cg_batch_options){.duration_s = run.duration_s, .report_start_s = run.report_start_s};
}

cg_status cg_batch_run(const cg_network *network, const cg_scenarios *scenarios, const cg_batch_options *options,
                       cg_task *task, cg_batch_sink sink, void *context, cg_batch_log *log, cg_error *err)
{
    const cg_simulation_options where = {.gpu = options->gpu, .pool = options->pool, .shape = options->shape};
    cg_simulation *simulation = NULL;
    cg_status status = cg_simulation_create(network, &where, task, &simulation, err);
    if (status == CG_OK)
        status = cg_simulation_edit(simulation, scenarios, err);
    if (status == CG_OK)
        status = cg_simulation_advance(simulation, options, task, sink, context, log, err);
    cg_simulation_destroy(simulation);
    return status;
}
