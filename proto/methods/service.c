// The methods that concern the daemon itself.
#include "proto/methods/common.h"

static const cg_member device[] = {
    {"name uuid? driver?", CG_AS_TEXT},
    {"software available", CG_AS_BOOL},
    {"memory_bytes?", CG_AS_WHOLE},
    {"memory_gb_per_s? double_gflops? dispatch_us?", CG_AS_NUMBER, "As measured"},
    {"host_clock?", CG_AS_BOOL, "The host times the kernels, since the device's clock is too coarse"},
    {"reason?", CG_AS_TEXT, "Why no GPU is available"},
    {0},
};

static const cg_member info[] = {
    {"version processor", CG_AS_TEXT},
    {"protocol pid uptime_seconds threads", CG_AS_WHOLE},
    {"ready", CG_AS_BOOL, "The GPU is warm, or has failed"},
    {"device", CG_AS_OBJECT, .members = device},
    {"methods", CG_AS_LIST, .each = &cg_any_text},
    {"limits counters", CG_AS_OBJECT, .each = &cg_any_whole},
    {0},
};

const cg_method_spec cg_info_spec = {
    "Gives the daemon's version, device, limits and counters.",
    CG_MEMBERS({"wait", CG_AS_BOOL, "Wait until the GPU is warm", CG_DEFAULT(true)}, CG_METHOD_PARAMS),
    info,
};

static const cg_member job[] = {
    {"job memory_bytes?", CG_AS_WHOLE},
    {"user method", CG_AS_TEXT},
    {"state", CG_AS_CHOICE, .choices = "queued running stopping"},
    {"backend?", CG_AS_CHOICE, .choices = "cpu gpu"},
    {"seconds done? total?", CG_AS_NUMBER},
    {0},
};

const cg_method_spec cg_status_spec = {
    "Lists the daemon's jobs, besides what `info` gives.",
    CG_MEMBERS(CG_METHOD_PARAMS),
    CG_MEMBERS(CG_WITH(info), {"connections running queued", CG_AS_WHOLE},
               {"jobs", CG_AS_LIST, "Every running job, and up to 1,000 queued ones",
                .each = CG_EACH (CG_AS_OBJECT, .members = job)}),
};

const cg_method_spec cg_metrics_spec = {
    "Gives the daemon's counters in Prometheus's text format.",
    CG_MEMBERS(CG_METHOD_PARAMS),
    CG_MEMBERS({"text", CG_AS_TEXT}),
};

const cg_method_spec cg_doctor_spec = {
    "Says why no GPU is in use, and what to do.",
    CG_MEMBERS(CG_METHOD_PARAMS),
    CG_MEMBERS({"uses_gpu ready", CG_AS_BOOL}, {"device", CG_AS_OBJECT, .members = device},
               {"findings", CG_AS_LIST,
                .each = CG_EACH (CG_AS_OBJECT, .members = CG_MEMBERS({"problem advice", CG_AS_TEXT}))}),
};

const cg_method_spec cg_cancel_spec = {
    "Stops a request, which then fails with -32003.",
    CG_MEMBERS({"id", CG_AS_NUMBER | CG_AS_TEXT, "Of a request on this connection", .or_else = "job"},
               {"job", CG_AS_WHOLE, "A number from `status`", CG_RANGE(1, 1e15)},
               {"keep_best", CG_AS_BOOL, "With `id`: a search does not fail, but answers with its best so far"},
               CG_METHOD_PARAMS),
    CG_MEMBERS({"cancelled", CG_AS_BOOL, "False if it had already ended"}),
};

const cg_method_spec cg_release_spec = {
    "Gives up a handle.",
    CG_MEMBERS({"handle", CG_AS_TEXT, CG_REQUIRED}, CG_METHOD_PARAMS),
    CG_MEMBERS({"released", CG_AS_BOOL}),
    .keeps_order = true,
};

const cg_method_spec cg_auth_spec = {
    "Is the first request over TCP.",
    CG_MEMBERS({"token", CG_AS_TEXT, CG_REQUIRED}),
    (const cg_member[]){{0}},
};
