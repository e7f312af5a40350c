// simulation.open, and the handle that it gives.
#include "methods/batch/result_columns.h"
#include "methods/network/describe.h"
#include "methods/network/findings.h"
#include "methods/network/state.h"
#include "methods/scenario/no_effect_warnings.h"
#include "methods/simulation/stepped.h"
#include "methods/table.h"
#include "rpc/residents.h"

#include <stdlib.h>

static void destroy(void *value)
{
    cg_stepped *stepped = value;
    cg_simulation_destroy(stepped->simulation);
    cg_steps_free(&stepped->steps);
    free(stepped);
}

const cg_cache_kind cg_stepped_kind = {"simulation", destroy};

size_t cg_stepped_size_bytes(const cg_stepped *stepped)
{
    return sizeof *stepped + stepped->steps.size_bytes + cg_simulation_size_bytes(stepped->simulation);
}

cg_status cg_with_stepped(cg_call *call, cg_status (*work)(cg_call *, cg_stepped *, cg_error *), cg_error *err)
{
    void *stepped = NULL;
    CG_TRY(cg_resident_open(call, &cg_stepped_kind, &stepped, err));
    const cg_status status = work(call, stepped, err);
    cg_resident_close(call, cg_stepped_size_bytes(stepped));
    return status;
}

static cg_status read_request(cg_call *call, cg_stepped *stepped, cg_error *err)
{
    const cg_params *params = &call->params;
    cg_batch_request *r = &stepped->request;
    cg_steps *steps = &stepped->steps;
    cg_params report;
    int state_count = 0;
    CG_TRY(cg_params_object(params, "report", &report, err));
    CG_TRY(cg_params_whole(params, "count", &steps->count, err));
    CG_TRY(cg_network_param(call, &r->network, err));
    r->model = cg_network_model(r->network);
    r->run = cg_run_defaults(r->network, 0);
    r->options = cg_batch_defaults(r->network, -1);
    CG_TRY(cg_steps_base_param(params, r->model, steps, err));
    CG_TRY(cg_start_state_param(call, r->model, 1, &r->run, &state_count, err));
    cg_run_options endless = r->run;
    endless.duration_s = CG_MAX_TIME_S - cg_run_start_s(&r->run);
    CG_TRY(cg_warn_no_effect_in_run(call, r->model, &steps->base, &endless, err));
    r->set.scenarios = steps->base;
    r->options.start_state_count = state_count;
    CG_TRY(cg_batch_report_param(call, &report, r, err));
    r->set.scenarios = (cg_scenarios){0};
    r->options.start_state_count = 0;
    r->selection.times_s = NULL;
    r->selection.time_count = r->options.time_count = 1;
    return CG_OK;
}

// By the cost of one hydraulic step.
static cg_status choose_backend(cg_call *call, cg_stepped *stepped, cg_error *err)
{
    cg_batch_request *r = &stepped->request;
    r->options.pool = call->pool;
    CG_TRY(cg_call_gpu(call, &r->options.gpu, err));
    cg_batch_options step = r->options;
    step.duration_s = r->model->times.hydraulic_step_s;
    if (step.gpu && call->backend == CG_BACKEND_AUTO &&
        cg_batch_backend(r->network, &(cg_scenarios){.count = stepped->steps.count}, &step, &call->task) !=
            CG_BACKEND_GPU)
        r->options.gpu = NULL;
    return CG_OK;
}

static cg_status create(cg_call *call, cg_stepped *stepped, cg_error *err)
{
    CG_TRY(read_request(call, stepped, err));
    CG_TRY(choose_backend(call, stepped, err));
    cg_batch_request *r = &stepped->request;
    const cg_simulation_options options = {.gpu = r->options.gpu,
                                           .pool = call->pool,
                                           .kept_count = stepped->steps.count,
                                           .base = &stepped->steps.base,
                                           .start_state = r->run.start_state,
                                           .start_water = r->options.start_waters};
    CG_TRY(cg_simulation_create(r->network, &options, &call->task, &stepped->simulation, err));
    cg_simulation_allow_growth(stepped->simulation, cg_resident_room_bytes(call));
    cg_write_int(call->result, "count", stepped->steps.count);
    cg_write_int(call->result, "time", cg_run_start_s(&r->run));
    r->run.start_state = NULL; // it lies in the request
    cg_write_double(call->result, "threshold", r->threshold);
    cg_call_write_backend(call, call->result, options.gpu);
    cg_network_write_units(call->result, r->model);
    cg_batch_write_selection(call->result, r);
    cg_network_warn_notices(call, r->model);
    return cg_simulation_make_room(stepped->simulation, &call->task, err);
}

cg_status cg_method_simulation_open(cg_call *call, cg_error *err)
{
    cg_stepped *stepped = calloc(1, sizeof *stepped);
    if (!stepped)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the simulation");
    const cg_status status = create(call, stepped, err);
    if (status == CG_OK)
        return cg_resident_store(call, &cg_stepped_kind, stepped, cg_stepped_size_bytes(stepped), err);
    destroy(stepped);
    return status;
}
