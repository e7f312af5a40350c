// doctor: why the GPU is not in use, as the daemon's own user, environment and sandbox show it.
#include "gpu/diagnosis.h"
#include "methods/table.h"
#include "rpc/job.h"

#include <string.h>

static void write_finding(void *context, const char *problem, const char *advice)
{
    cg_writer *writer = context;
    cg_write_object(writer, NULL);
    cg_write_string(writer, "problem", problem);
    cg_write_string(writer, "advice", advice);
    cg_write_end(writer);
}

// `reason` is what the search for a device had to say.
static void explain(cg_writer *writer, const cg_service *service, const char *reason)
{
    if (service->options.no_gpu)
        write_finding(writer, reason, "start it without that flag");
    else if (strstr(reason, "CUDA_VISIBLE_DEVICES"))
        write_finding(writer, reason,
                      "unset CUDA_VISIBLE_DEVICES or list the card in it; in a batch job, ask for a GPU");
    else if (service->options.gpu.device && strstr(reason, "matches"))
        write_finding(writer, reason, "give --device the number, UUID or name of a listed device, or leave it out");
    else if (service->options.gpu.device && service->gpu)
        write_finding(writer, "--device names a software renderer", "leave the flag out");
    else if (cg_gpu_diagnose("", write_finding, writer) == 0)
        write_finding(writer, *reason ? reason : "EGL offers only a software renderer",
                      "install a current driver with OpenGL 4.5 and EGL; MIG instances have no OpenGL");
}

cg_status cg_method_doctor(cg_call *call, cg_error *err)
{
    cg_job *job = cg_job_of(call);
    CG_TRY(cg_job_await_ready(job, err));
    const cg_service *service = job->service;
    const cg_device *device = service->gpu ? cg_gpu_device(service->gpu) : NULL;
    bool is_hardware = device && !device->software, is_usable = device && cg_gpu_is_usable(service->gpu);
    cg_write_bool(call->result, "uses_gpu", is_hardware && is_usable);
    cg_write_device(call->result, service);
    cg_write_list(call->result, "findings");
    if (!is_hardware)
        explain(call->result, service, device ? device->passed_over : service->why_no_gpu.message);
    else if (!is_usable)
        write_finding(call->result, "the GPU failed, and its context has not been rebuilt yet",
                      "see the daemon's log and the kernel's (dmesg); the daemon keeps trying");
    else if (*device->refusal)
        write_finding(call->result, device->refusal,
                      "update the driver; jobs that need that kernel run with --backend cpu");
    return CG_OK;
}
