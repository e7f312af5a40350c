// memory.attach, memory.import and memory.detach.
#include "methods/table.h"
#include "rpc/job.h"

#include <string.h>

static cg_status read_size(const cg_params *params, const char *name, size_t *out, cg_error *err)
{
    double value = 0;
    CG_TRY(cg_params_require(params, name, err));
    CG_TRY(cg_params_number(params, name, &value, err));
    *out = (size_t)value;
    return (double)*out == value ? CG_OK : cg_params_fail(params, name, err, "must be a whole number");
}

static cg_status read_number(cg_call *call, size_t *number, cg_error *err)
{
    const cg_request *request = cg_job_of(call)->request;
    if (!request->shared)
        return cg_fail(err, CG_ERR_UNAVAILABLE, "memory can be shared only over a Unix socket");
    if (!request->has_descriptor)
        return cg_fail(err, CG_ERR_INPUT, "no descriptor came with the request: send one with it, by SCM_RIGHTS");
    return read_size(&call->params, "memory", number, err);
}

cg_status cg_method_memory_attach(cg_call *call, cg_error *err)
{
    const cg_job *job = cg_job_of(call);
    size_t number = 0;
    CG_TRY(read_number(call, &number, err));
    CG_TRY(cg_shared_memory_map(job->request->shared, job->service, number, job->request->descriptor, err));
    cg_write_bool(call->result, "attached", true);
    return CG_OK;
}

cg_status cg_method_memory_import(cg_call *call, cg_error *err)
{
    const cg_job *job = cg_job_of(call);
    size_t number = 0, size_bytes = 0;
    const char *uuid = NULL;
    cg_gpu *gpu = NULL;
    CG_TRY(read_number(call, &number, err));
    CG_TRY(read_size(&call->params, "size", &size_bytes, err));
    CG_TRY(cg_params_string(&call->params, "uuid", &uuid, err));
    call->backend = CG_BACKEND_GPU;
    CG_TRY(cg_call_gpu(call, &gpu, err));
    const cg_device *device = cg_gpu_device(gpu);
    if (uuid && strcmp(uuid, device->uuid) != 0)
        return cg_fail(err, CG_ERR_UNAVAILABLE, "the memory is on the card %.48s, but the daemon uses %s %s", uuid,
                       device->name, device->uuid);
    CG_TRY(
        cg_shared_memory_import(job->request->shared, job->service, number, job->request->descriptor, size_bytes, err));
    cg_write_bool(call->result, "attached", true);
    return CG_OK;
}

cg_status cg_method_memory_detach(cg_call *call, cg_error *err)
{
    cg_shared_memory *shared = cg_job_of(call)->request->shared;
    size_t number = 0;
    CG_TRY(read_size(&call->params, "memory", &number, err));
    if (!shared || !cg_shared_memory_detach(shared, number))
        return cg_params_fail(&call->params, "memory", err, "is not attached to this connection");
    cg_write_bool(call->result, "detached", true);
    return CG_OK;
}
