// What all jobs share: the limits, the threads, the cache, the memory budget and the GPU. Any thread may use it.
#pragma once
#include "base/pool.h"
#include "gpu/gpu.h"
#include "rpc/cache.h"
#include "rpc/limits.h"
#include "rpc/residents.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct cg_service cg_service;

typedef struct cg_service_options {
    cg_limits limits;
    int threads; // 0 for every core
    bool no_gpu;
    cg_gpu_options gpu;
    void (*on_ready)(const cg_service *service); // optional; called from any thread once `ready` is set
} cg_service_options;

// How a request ended.
typedef enum cg_ending {
    CG_OUTCOME_OK,
    CG_OUTCOME_NOT_CONVERGED,
    CG_OUTCOME_BAD_INPUT,
    CG_OUTCOME_LIMIT,
    CG_OUTCOME_CANCELLED,
    CG_OUTCOME_FAILED,
    CG_OUTCOMES
} cg_ending;
extern const char *const cg_outcome_names[CG_OUTCOMES];

typedef struct cg_tally {
    atomic_size_t counts[CG_OUTCOMES], time_us;
} cg_tally;
enum { CG_MAX_METHODS = 64 };

struct cg_service {
    cg_service_options options;
    cg_pool *pool;
    cg_cache *cache;
    cg_residents residents;
    char processor[128]; // the CPU's name
    double started_us;
    atomic_size_t claimed_bytes, jobs;
    atomic_size_t shared_bytes, shared_blocks;                   // that clients have attached
    atomic_size_t connection_count, queued_count, running_count; // kept by the server
    atomic_size_t unread_bytes, stalled_clients; // likewise: output that waits, and the clients dropped so far
    atomic_size_t held_by_clients_bytes;         // likewise: the claims that last until some client reads or sends
    atomic_size_t wanted_bytes;       // the largest claim that has waited for those since the server last looked
    atomic_bool wants_cache;          // a model has waited since then for others to go out of use
    cg_tally tallies[CG_MAX_METHODS]; // in the order of the method table
    atomic_int busy_parties;          // users with long jobs on the CPU
    cg_party anonymous;               // for a request without a user

    atomic_bool has_device; // one has been chosen, though its kernels may still be compiling
    cg_device chosen;       // as it was then

    atomic_bool ready;   // the context is warm or has failed; until then the next two must not be read
    cg_gpu *gpu;         // NULL if there is none
    cg_error why_no_gpu; // when there is none

    pthread_mutex_t lock;
    pthread_cond_t became_ready;
    pthread_t warmer;
    bool has_warmer;
};

// Returns at once, while the context warms on a thread of its own. Destroying waits for that thread.
cg_status cg_service_create(const cg_service_options *options, cg_service **out, cg_error *err);
void cg_service_destroy(cg_service *service); // accepts NULL

const cg_device *cg_service_device(const cg_service *service); // NULL if there is none, or none yet
bool cg_service_await_ready(cg_service *service, double wait_us);

// The budget, limits.memory_bytes. A claim fails with CG_ERR_LIMIT; a charge is for memory already in use.
cg_status cg_service_claim(cg_service *service, size_t size_bytes, cg_error *err);
void cg_service_charge(cg_service *service, size_t size_bytes);
void cg_service_refund(cg_service *service, size_t size_bytes);

// A client that stands still keeps what others need for the first time, and they wait for it for the second.
enum { CG_STALL_GRACE_MS = 5000, CG_MEMORY_WAIT_MS = 8000 };

// For a claim that has failed. Returns whether it would fit once clients have read their output and finished their
// messages, and if so asks the server to drop those that have stalled. Ask again at each try. `own_bytes` is the part
// of held_by_clients_bytes that cannot come back while the caller waits.
bool cg_service_ask_back(cg_service *service, size_t size_bytes, size_t own_bytes);

// Once unread output takes a quarter of the budget, each connection is allowed only an equal share of that.
bool cg_service_is_backlogged(const cg_service *service);
size_t cg_service_unread_allowance(const cg_service *service);
