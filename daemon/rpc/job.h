// A job is a request while it is being served, as `status` lists it: the cg_request that the server handed over, the
// cg_call that its method sees, and what it holds meanwhile. For the files that implement calls.
#pragma once
#include "rpc/best.h"
#include "rpc/call.h"
#include "rpc/request.h"

typedef struct cg_job {
    cg_call call;
    cg_request *request;
    cg_service *service;
    double started_us, next_progress_us;
    bool progress;
    bool is_search; // and has `best`
    cg_best_so_far best;
    size_t claimed_bytes;
    cg_share share;
    cg_gpu *gpu; // that the method was given
    bool avoids_gpu, has_streamed;
    bool is_long;                                 // and counted in its party's long_jobs
    double stint_us;                              // when it last took up work
    cg_bytes blocks;                              // void *, to free when the job ends
    cg_bytes pins;                                // cg_cache_entry *
    cg_resident_state *resident;                  // that the method has open
    cg_bytes shared_blocks;                       // cg_shared_block *, each held
    cg_shared_block *payload_block, *reply_block; // among those, or NULL
    cg_writer reply, chunk;
    cg_writer warnings, errors; // each a list, begun with its first item
} cg_job;

static inline cg_job *cg_job_of(cg_call *call)
{
    return (cg_job *)call;
}

void cg_job_init(cg_job *job, cg_request *request, cg_service *service);
void cg_job_release(cg_job *job); // gives back the models and memory that it holds; the writers stay

void cg_job_give_back(cg_service *service, cg_bytes *blocks, cg_bytes *pins); // and empties both

cg_status cg_job_check(const cg_job *job, cg_error *err); // fails once it is cancelled or out of time
cg_status cg_job_await_ready(cg_job *job, cg_error *err); // until the context is warm or has failed

// For a job that has found no memory since `since_us`: whether it may rest for a moment and then try again.
bool cg_job_may_wait(cg_job *job, double since_us);
void cg_job_rest(cg_job *job);

// pace.c: rests the job if its user has more than a share of the cores; and stops counting it, while it needs none.
cg_status cg_job_pace(cg_job *job, double now_us, cg_error *err);
void cg_job_stand_down(cg_job *job);

// shared_arrays.c: holds the blocks that the request's envelope names; begins its reply, in the block for that if there
// is one; and lets go of every block, once the reply has gone.
cg_status cg_job_hold_shared(cg_job *job, const cJSON *envelope, cg_error *err);
void cg_job_begin_reply(cg_job *job);
void cg_job_release_shared(cg_job *job);

void cg_write_device(cg_writer *writer, const cg_service *service); // info.c: the "device" object

// Takes a block from malloc, even on failure, and frees it when the job ends.
cg_status cg_job_keep(cg_job *job, void *block, cg_error *err);

// Finishes a reply or chunk and sends it, unless it is too large.
cg_status cg_job_send(cg_job *job, cg_writer *message, cg_error *err);
