#include "methods/job.h"
#include "methods/table.h"

cg_status cg_method_cancel(cg_call *call, cg_error *err)
{
    CG_TRY(cg_params_require(&call->params, "id", err));
    const cJSON *target = cg_params_get(&call->params, "id");
    if (!cJSON_IsNumber(target) && !cJSON_IsString(target))
        return cg_params_fail(&call->params, "id", err, "must be a request's id: a number or a string");
    cg_request *request = cg_job_of(call)->request;
    cg_write_bool(call->result, "cancelled", request->peer->cancel(request, target));
    return CG_OK;
}
