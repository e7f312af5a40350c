// State that a client keeps in the daemon from one call to the next, such as a simulation. Unlike a model, it cannot be
// loaded again, so it never makes way for anything: it lasts until its handle is released or the connection that made
// it closes. It counts against memory_bytes, of which all residents together may take half. One call uses it at a time.
#pragma once
#include "rpc/cache.h"
#include "rpc/call.h"

#include <pthread.h>
#include <sys/queue.h>

typedef struct cg_resident_state cg_resident_state;
typedef struct cg_service cg_service;

typedef struct cg_residents {
    pthread_mutex_t lock;
    LIST_HEAD(, cg_resident_state) list;
    _Atomic size_t count, size_bytes;
} cg_residents;

// ---- For methods

// How many more bytes residents may take.
size_t cg_resident_room_bytes(cg_call *call);

// Takes `value`, even on failure, and writes its handle to the result. The call's models and whatever cg_call_alloc has
// given it pass to the resident too, so `value` may refer to them. `size_bytes` is what it holds besides.
cg_status cg_resident_store(cg_call *call, const cg_cache_kind *kind, void *value, size_t size_bytes, cg_error *err);

// The value behind the param "handle", for this call alone until cg_resident_close, which takes its new size.
cg_status cg_resident_open(cg_call *call, const cg_cache_kind *kind, void **value, cg_error *err);
void cg_resident_close(cg_call *call, size_t size_bytes);

// ---- For the service. One that is in use is destroyed when its call closes it.

bool cg_residents_release(cg_service *service, const char *handle); // false if it is unknown
void cg_residents_release_of(cg_service *service, const void *origin);
void cg_residents_release_all(cg_service *service);
