// The store behind models.h: values by content hash under a memory budget, and handles to them. Any thread may call
// these. When room is short, the values that no handle names go first, then those used longest ago, with their
// handles; so a client that never releases cannot fill the daemon. A pinned value never goes.
#pragma once
#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cg_cache cg_cache;

typedef struct cg_cache_kind {
    const char *name;             // as in "this handle is not a matrix"
    void (*destroy)(void *value); // on any worker thread, and always while the GPU still exists
} cg_cache_kind;

typedef struct cg_key {
    uint64_t low, high;
} cg_key;

// A pin on one value, from find, store or open until cg_cache_unpin.
typedef struct cg_cache_entry cg_cache_entry;

typedef struct cg_cache_counters {
    size_t models, handles, size_bytes, hits, misses;
} cg_cache_counters;

enum { CG_HANDLE_BYTES = 33 }; // 32 hex digits and a NUL

cg_status cg_cache_create(size_t budget_bytes, size_t max_handles, cg_cache **out, cg_error *err);
void cg_cache_destroy(cg_cache *cache); // accepts NULL
cg_cache_counters cg_cache_count(cg_cache *cache);

// Keys start from a secret random one, so that no client can aim at another's.
cg_key cg_cache_first_key(const cg_cache *cache);
cg_key cg_cache_extend_key(cg_key key, const void *data, size_t size_bytes);

cg_cache_entry *cg_cache_find(cg_cache *cache, const cg_cache_kind *kind, cg_key key);
// Takes `value`, even on failure. Fails with CG_ERR_LIMIT when it cannot make room.
cg_status cg_cache_store(cg_cache *cache, const cg_cache_kind *kind, cg_key key, void *value, size_t size_bytes,
                         cg_cache_entry **out, cg_error *err);
// Whether only the values that are pinned now would make that fail.
bool cg_cache_is_crowded(cg_cache *cache, const cg_cache_kind *kind, cg_key key, size_t size_bytes);
// For a value that cannot be loaded again. It goes last of all, for as long as a tied handle names it.
void cg_cache_mark_irreplaceable(cg_cache *cache, cg_cache_entry *entry);
void cg_cache_grow(cg_cache *cache, cg_cache_entry *entry, size_t extra_bytes);
void cg_cache_unpin(cg_cache *cache, cg_cache_entry *entry);

// Marks a pin as one that outlasts its job. Others could load nothing if such values filled the cache, so once they
// have half of it, one more fails with CG_ERR_LIMIT. It counts even then, until cg_cache_unkeep.
cg_status cg_cache_keep(cg_cache *cache, cg_cache_entry *entry, cg_error *err);
void cg_cache_unkeep(cg_cache *cache, cg_cache_entry *entry);

void *cg_cache_value(const cg_cache_entry *entry);
const cg_cache_kind *cg_cache_kind_of(const cg_cache_entry *entry);

cg_status cg_draw_handle(char handle[CG_HANDLE_BYTES], cg_error *err); // one that nobody can guess

// At the limit on handles, the one used longest ago makes way.
cg_status cg_cache_add_handle(cg_cache *cache, cg_cache_entry *entry, char handle[CG_HANDLE_BYTES], cg_error *err);

// `asked_us` is when the request arrived. A handle still opens for a request that arrived before its release, so
// that the two may be pipelined. NULL and false mean that the handle is unknown. Releasing destroys nothing.
cg_cache_entry *cg_cache_open(cg_cache *cache, const char *handle, double asked_us);
bool cg_cache_release(cg_cache *cache, const char *handle, double asked_us);

// A handle that is tied to an owner is released with it.
void cg_cache_tie(cg_cache *cache, const char *handle, const void *owner);
void cg_cache_release_tied(cg_cache *cache, const void *owner);
