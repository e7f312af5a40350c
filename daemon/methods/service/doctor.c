// doctor: why the GPU is not in use, as the daemon's own user, environment and sandbox show it.
#include "base/clock.h"
#include "gpu/choice.h"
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

// `device` is a software renderer, or NULL.
static void explain(cg_writer *writer, const cg_service *service, const cg_device *device)
{
    const char *reason = device ? device->passed_over : service->why_no_gpu.message;
    if (service->options.no_gpu)
        write_finding(writer, reason, "start it without that flag");
    else if (strstr(reason, "CUDA_VISIBLE_DEVICES"))
        write_finding(writer, reason,
                      "unset CUDA_VISIBLE_DEVICES or list the card in it; in a batch job, ask for a GPU");
    else if (service->options.gpu.device && strstr(reason, "matches"))
        write_finding(writer, reason, "give --device the number, UUID or name of a listed device, or leave it out");
    else if (service->options.gpu.device && device)
        write_finding(writer, "--device names a software renderer", "leave the flag out");
    else if (strstr(reason, CG_EMULATES_DOUBLES))
        write_finding(writer, reason, "nothing: the CPU is faster. To use it all the same, name it with --device");
    else if (cg_gpu_diagnose("", reason, write_finding, writer) == 0)
        write_finding(writer, *reason ? reason : "EGL offers only a software renderer",
                      "install a current driver with OpenGL 4.5 and EGL; MIG instances have no OpenGL");
}

// Finding a device takes a moment, and compiling for it much longer.
static cg_status await_choice(cg_job *job, cg_error *err)
{
    const double patience_us = 3e6, interval_us = 10e3, until_us = cg_clock_us() + patience_us;
    while (!job->service->has_device && cg_clock_us() < until_us && !cg_service_await_ready(job->service, interval_us))
        CG_TRY(cg_job_check(job, err));
    return CG_OK;
}

cg_status cg_method_doctor(cg_call *call, cg_error *err)
{
    cg_job *job = cg_job_of(call);
    CG_TRY(await_choice(job, err));
    const cg_service *service = job->service;
    const bool ready = service->ready;
    const cg_device *device = cg_service_device(service);
    const bool is_hardware = device && !device->software,
               is_usable = device && (!ready || cg_gpu_is_usable(service->gpu));
    cg_write_bool(call->result, "uses_gpu", is_hardware && is_usable);
    cg_write_bool(call->result, "ready", ready);
    cg_write_device(call->result, service);
    cg_write_list(call->result, "findings");
    if (!device && !ready)
        write_finding(call->result, "the GPU's driver has not finished starting", "ask again in a few seconds");
    else if (!is_hardware)
        explain(call->result, service, device);
    else if (!is_usable)
        write_finding(call->result, "the GPU failed, and its context has not been rebuilt yet",
                      "see the daemon's log and the kernel's (dmesg); the daemon keeps trying");
    else if (*device->refusal)
        write_finding(call->result, device->refusal,
                      "update the driver; jobs that need that kernel run with --backend cpu");
    return CG_OK;
}
