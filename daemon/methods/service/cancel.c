#include "methods/table.h"
#include "rpc/job.h"

static cg_status cancel_by_number(cg_call *call, cg_error *err)
{
    double number = 0;
    CG_TRY(cg_params_number(&call->params, "job", &number, err));
    if (number != (double)(uint64_t)number)
        return cg_params_fail(&call->params, "job", err, "must be a whole number");
    cg_request *request = cg_job_of(call)->request;
    bool found = false;
    CG_TRY(request->peer->cancel_job(request, (uint64_t)number, &found, err));
    cg_write_bool(call->result, "cancelled", found);
    return CG_OK;
}

cg_status cg_method_cancel(cg_call *call, cg_error *err)
{
    if (cg_params_get(&call->params, "job"))
        return cancel_by_number(call, err);
    const cJSON *target = cg_params_get(&call->params, "id");
    if (!cJSON_IsNumber(target) && !cJSON_IsString(target))
        return cg_params_fail(&call->params, "id", err, "must be a request's id: a number or a string");
    cg_request *request = cg_job_of(call)->request;
    CG_TRY(cg_params_bool(&call->params, "keep_best", &request->keeps_best, err));
    cg_write_bool(call->result, "cancelled", request->peer->cancel(request, target));
    return CG_OK;
}
