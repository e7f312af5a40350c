// The whole state of a call, of which methods see the first member. For the files that implement calls.
#pragma once
#include "methods/call.h"
#include "methods/request.h"

typedef struct cg_job {
    cg_call call;
    cg_request *request;
    cg_service *service;
    double started_us, next_progress_us;
    bool progress;
    size_t claimed_bytes;
    cg_bytes blocks; // void *, to free when the job ends
    cg_bytes pins;   // cg_cache_entry *
    cg_writer reply, chunk;
    cg_writer warnings, errors; // each a list, begun with its first item
} cg_job;

static inline cg_job *cg_job_of(cg_call *call)
{
    return (cg_job *)call;
}

void cg_job_init(cg_job *job, cg_request *request, cg_service *service);
void cg_job_release(cg_job *job); // gives back the models and memory that it holds; the writers stay

cg_status cg_job_check(const cg_job *job, cg_error *err); // fails once it is cancelled or out of time
cg_status cg_job_await_ready(cg_job *job, cg_error *err); // until the context is warm or has failed

// Takes a block from malloc, even on failure, and frees it when the job ends.
cg_status cg_job_keep(cg_job *job, void *block, cg_error *err);

// Finishes a reply or chunk and sends it, unless it is too large.
cg_status cg_job_send(cg_job *job, cg_writer *message, cg_error *err);
