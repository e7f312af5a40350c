// Whose work a thread is doing, so that the pool and the GPU can share their time by user. It follows the thread, so
// that solvers need not pass it on.
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// One user. Its times belong to the GPU's queue.
typedef struct cg_party {
    double gpu_us;                        // the user's account of GPU time
    double leading_job_us;                // the highest account among the user's jobs
    atomic_int long_jobs;                 // on the CPU
    atomic_long turns_asked, turns_ended; // by those jobs
} cg_party;

// One job.
typedef struct cg_share {
    cg_party *party;     // outlives the pool and the GPU
    double gpu_us;       // belongs to the GPU's queue
    uint64_t generation; // of the buffers that it works with; 0 until its first slice
    bool gpu_failed;     // a slice met a fault or a lack of device memory
    bool used_pool;
} cg_share;

void cg_share_adopt(cg_share *share); // for the calling thread; NULL for none
cg_share *cg_share_current(void);
