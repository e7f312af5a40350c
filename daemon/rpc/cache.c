#include "rpc/cache.h"

#include "base/wait.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/random.h>
#include <xxhash.h>

// Beyond one for each handle. The bound keeps a search of the list short.
enum { SPARE_ENTRIES = 256 };

// What a client loses with an entry or a handle, the least first.
typedef enum loss { LOSES_NOTHING, LOSES_HANDLE, LOSES_WORK } loss;

struct cg_cache_entry {
    TAILQ_ENTRY(cg_cache_entry) link;
    const cg_cache_kind *kind;
    cg_key key;
    void *value;
    size_t size_bytes, pins, keepers, handles;
    bool is_irreplaceable;
};
TAILQ_HEAD(entry_list, cg_cache_entry);

typedef struct handle_slot {
    char text[CG_HANDLE_BYTES];
    cg_cache_entry *entry; // NULL in a free slot
    bool released;
    const void *owner; // or NULL
    double used_us;    // or when it was released
} handle_slot;

struct cg_cache {
    pthread_mutex_t lock;
    cg_key secret;
    size_t budget_bytes, max_handles, slots_used;
    cg_cache_counters counters;
    struct entry_list entries; // the latest used first
    handle_slot *slots;        // [max_handles]
};

static cg_status draw_random(cg_key *out, cg_error *err)
{
    if (getrandom(out, sizeof *out, 0) != (ssize_t)sizeof *out)
        return cg_fail(err, CG_ERR_SYSTEM, "the system gives no random numbers");
    return CG_OK;
}

cg_status cg_cache_create(size_t budget_bytes, size_t max_handles, cg_cache **out, cg_error *err)
{
    *out = NULL;
    cg_key secret;
    CG_TRY(draw_random(&secret, err));
    cg_cache *cache = malloc(sizeof *cache);
    handle_slot *slots = calloc(max_handles, sizeof *slots);
    if (!cache || !slots) {
        free(cache);
        free(slots);
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the cache");
    }
    *cache = (cg_cache){.lock = CG_BRIEF_LOCK,
                        .secret = secret,
                        .budget_bytes = budget_bytes,
                        .max_handles = max_handles,
                        .slots = slots};
    TAILQ_INIT(&cache->entries);
    *out = cache;
    return CG_OK;
}

// Called without the lock, because a value may take long to destroy.
static void destroy_entries(struct entry_list *list)
{
    for (cg_cache_entry *entry = TAILQ_FIRST(list), *next = NULL; entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        entry->kind->destroy(entry->value);
        free(entry);
    }
}

void cg_cache_destroy(cg_cache *cache)
{
    if (!cache)
        return;
    destroy_entries(&cache->entries);
    free(cache->slots);
    free(cache);
}

cg_cache_counters cg_cache_count(cg_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    cg_cache_counters counters = cache->counters;
    pthread_mutex_unlock(&cache->lock);
    return counters;
}

cg_key cg_cache_first_key(const cg_cache *cache)
{
    return cache->secret;
}

cg_key cg_cache_extend_key(cg_key key, const void *data, size_t size_bytes)
{
    XXH128_hash_t part = XXH3_128bits_withSeed(data, size_bytes, key.low);
    const uint64_t chain[] = {key.low, key.high, part.low64, part.high64};
    XXH128_hash_t whole = XXH3_128bits_withSeed(chain, sizeof chain, key.high);
    return (cg_key){whole.low64, whole.high64};
}

static cg_cache_entry *pin(cg_cache *cache, cg_cache_entry *entry)
{
    if (entry) {
        entry->pins++;
        TAILQ_REMOVE(&cache->entries, entry, link);
        TAILQ_INSERT_HEAD(&cache->entries, entry, link);
    }
    return entry;
}

static cg_cache_entry *search(cg_cache *cache, const cg_cache_kind *kind, cg_key key)
{
    cg_cache_entry *entry = TAILQ_FIRST(&cache->entries);
    while (entry && !(entry->key.low == key.low && entry->key.high == key.high && entry->kind == kind))
        entry = TAILQ_NEXT(entry, link);
    return entry;
}

cg_cache_entry *cg_cache_find(cg_cache *cache, const cg_cache_kind *kind, cg_key key)
{
    pthread_mutex_lock(&cache->lock);
    cg_cache_entry *entry = pin(cache, search(cache, kind, key));
    cache->counters.hits += entry != NULL;
    cache->counters.misses += entry == NULL;
    pthread_mutex_unlock(&cache->lock);
    return entry;
}

static void release_slot(cg_cache *cache, handle_slot *slot)
{
    if (slot->entry && !slot->released) {
        slot->entry->handles--;
        cache->counters.handles--;
    }
    slot->released = true;
}

static void evict(cg_cache *cache, cg_cache_entry *entry, struct entry_list *evicted)
{
    for (handle_slot *slot = cache->slots; slot < cache->slots + cache->slots_used; slot++) {
        if (slot->entry == entry) {
            release_slot(cache, slot);
            *slot = (handle_slot){.released = true};
        }
    }
    cache->counters.models--;
    cache->counters.size_bytes -= entry->size_bytes;
    TAILQ_REMOVE(&cache->entries, entry, link);
    TAILQ_INSERT_HEAD(evicted, entry, link);
}

static loss loss_of_slot(const handle_slot *slot)
{
    if (slot->released)
        return LOSES_NOTHING;
    return slot->owner && slot->entry->is_irreplaceable ? LOSES_WORK : LOSES_HANDLE;
}

static loss loss_of_entry(const cg_cache *cache, const cg_cache_entry *entry)
{
    if (entry->handles == 0)
        return LOSES_NOTHING;
    for (size_t i = 0; entry->is_irreplaceable && i < cache->slots_used; i++)
        if (cache->slots[i].entry == entry && loss_of_slot(&cache->slots[i]) == LOSES_WORK)
            return LOSES_WORK;
    return LOSES_HANDLE;
}

static void make_room(cg_cache *cache, size_t size_bytes, struct entry_list *evicted)
{
    for (loss most = LOSES_NOTHING; most <= LOSES_WORK; most++) {
        cg_cache_entry *entry = TAILQ_LAST(&cache->entries, entry_list);
        while (entry && (cache->counters.size_bytes + size_bytes > cache->budget_bytes ||
                         (most == LOSES_NOTHING && cache->counters.models >= cache->max_handles + SPARE_ENTRIES))) {
            cg_cache_entry *newer = TAILQ_PREV(entry, entry_list, link);
            if (entry->pins == 0 && loss_of_entry(cache, entry) <= most)
                evict(cache, entry, evicted);
            entry = newer;
        }
    }
}

static size_t pinned_bytes(const cg_cache *cache)
{
    size_t sum = 0;
    for (const cg_cache_entry *entry = TAILQ_FIRST(&cache->entries); entry; entry = TAILQ_NEXT(entry, link))
        sum += entry->pins > 0 ? entry->size_bytes : 0;
    return sum;
}

cg_status cg_cache_store(cg_cache *cache, const cg_cache_kind *kind, cg_key key, void *value, size_t size_bytes,
                         cg_cache_entry **out, cg_error *err)
{
    *out = NULL;
    cg_cache_entry *entry = malloc(sizeof *entry);
    if (!entry) {
        kind->destroy(value);
        return cg_fail(err, CG_ERR_MEMORY, "no memory to keep the %s", kind->name);
    }
    *entry = (cg_cache_entry){.kind = kind, .key = key, .value = value, .size_bytes = size_bytes, .pins = 1};
    struct entry_list evicted = TAILQ_HEAD_INITIALIZER(evicted);

    pthread_mutex_lock(&cache->lock);
    *out = pin(cache, search(cache, kind, key));
    if (*out || size_bytes > cache->budget_bytes || pinned_bytes(cache) > cache->budget_bytes - size_bytes) {
        TAILQ_INSERT_HEAD(&evicted, entry, link);
    } else {
        make_room(cache, size_bytes, &evicted);
        TAILQ_INSERT_HEAD(&cache->entries, entry, link);
        cache->counters.models++;
        cache->counters.size_bytes += size_bytes;
        *out = entry;
    }
    pthread_mutex_unlock(&cache->lock);

    destroy_entries(&evicted);
    if (*out)
        return CG_OK;
    return cg_fail(err, CG_ERR_LIMIT,
                   "the %s takes %zu bytes, which with the models in use passes the limit of %zu (cache_bytes)",
                   kind->name, size_bytes, cache->budget_bytes);
}

bool cg_cache_is_crowded(cg_cache *cache, const cg_cache_kind *kind, cg_key key, size_t size_bytes)
{
    pthread_mutex_lock(&cache->lock);
    bool is_crowded = size_bytes <= cache->budget_bytes && pinned_bytes(cache) > cache->budget_bytes - size_bytes &&
                      !search(cache, kind, key);
    pthread_mutex_unlock(&cache->lock);
    return is_crowded;
}

void cg_cache_mark_irreplaceable(cg_cache *cache, cg_cache_entry *entry)
{
    pthread_mutex_lock(&cache->lock);
    entry->is_irreplaceable = true;
    pthread_mutex_unlock(&cache->lock);
}

void cg_cache_grow(cg_cache *cache, cg_cache_entry *entry, size_t extra_bytes)
{
    struct entry_list evicted = TAILQ_HEAD_INITIALIZER(evicted);
    pthread_mutex_lock(&cache->lock);
    entry->size_bytes += extra_bytes;
    cache->counters.size_bytes += extra_bytes;
    make_room(cache, 0, &evicted);
    pthread_mutex_unlock(&cache->lock);
    destroy_entries(&evicted);
}

void cg_cache_unpin(cg_cache *cache, cg_cache_entry *entry)
{
    pthread_mutex_lock(&cache->lock);
    entry->pins--;
    pthread_mutex_unlock(&cache->lock);
}

cg_status cg_cache_keep(cg_cache *cache, cg_cache_entry *entry, cg_error *err)
{
    size_t kept_bytes = 0;
    pthread_mutex_lock(&cache->lock);
    for (const cg_cache_entry *other = TAILQ_FIRST(&cache->entries); other; other = TAILQ_NEXT(other, link))
        kept_bytes += other->keepers > 0 ? other->size_bytes : 0;
    const bool is_new = entry->keepers++ == 0;
    const bool fits = !is_new || kept_bytes == 0 || kept_bytes + entry->size_bytes <= cache->budget_bytes / 2;
    pthread_mutex_unlock(&cache->lock);
    if (fits)
        return CG_OK;
    return cg_fail(err, CG_ERR_LIMIT, "open simulations hold %zu bytes of models, and may hold half of cache_bytes",
                   kept_bytes);
}

void cg_cache_unkeep(cg_cache *cache, cg_cache_entry *entry)
{
    pthread_mutex_lock(&cache->lock);
    entry->keepers--;
    pthread_mutex_unlock(&cache->lock);
}

void *cg_cache_value(const cg_cache_entry *entry)
{
    return entry->value;
}

const cg_cache_kind *cg_cache_kind_of(const cg_cache_entry *entry)
{
    return entry->kind;
}

// An unused slot, or else, of those that lose least, the one used or released longest ago.
static handle_slot *choose_slot(cg_cache *cache)
{
    if (cache->slots_used < cache->max_handles)
        return &cache->slots[cache->slots_used++];
    handle_slot *best = cache->slots;
    for (handle_slot *slot = best; slot < cache->slots + cache->slots_used; slot++)
        if (loss_of_slot(slot) != loss_of_slot(best) ? loss_of_slot(slot) < loss_of_slot(best)
                                                     : slot->used_us < best->used_us)
            best = slot;
    return best;
}

cg_status cg_draw_handle(char handle[CG_HANDLE_BYTES], cg_error *err)
{
    cg_key token;
    CG_TRY(draw_random(&token, err));
    (void)snprintf(handle, CG_HANDLE_BYTES, "%016llx%016llx", (unsigned long long)token.high,
                   (unsigned long long)token.low);
    return CG_OK;
}

cg_status cg_cache_add_handle(cg_cache *cache, cg_cache_entry *entry, char handle[CG_HANDLE_BYTES], cg_error *err)
{
    CG_TRY(cg_draw_handle(handle, err));
    pthread_mutex_lock(&cache->lock);
    handle_slot *slot = choose_slot(cache);
    release_slot(cache, slot);
    *slot = (handle_slot){.entry = entry, .used_us = cg_clock_us()};
    memcpy(slot->text, handle, CG_HANDLE_BYTES);
    entry->handles++;
    cache->counters.handles++;
    pthread_mutex_unlock(&cache->lock);
    return CG_OK;
}

static handle_slot *find_slot(cg_cache *cache, const char *handle)
{
    for (handle_slot *slot = cache->slots; slot < cache->slots + cache->slots_used; slot++)
        if (slot->text[0] == handle[0] && slot->entry && strcmp(slot->text, handle) == 0)
            return slot;
    return NULL;
}

cg_cache_entry *cg_cache_open(cg_cache *cache, const char *handle, double asked_us)
{
    pthread_mutex_lock(&cache->lock);
    handle_slot *slot = find_slot(cache, handle);
    if (slot && !slot->released)
        slot->used_us = asked_us;
    cg_cache_entry *entry = slot && asked_us <= slot->used_us ? pin(cache, slot->entry) : NULL;
    pthread_mutex_unlock(&cache->lock);
    return entry;
}

bool cg_cache_release(cg_cache *cache, const char *handle, double asked_us)
{
    pthread_mutex_lock(&cache->lock);
    handle_slot *slot = find_slot(cache, handle);
    bool live = slot && !slot->released;
    if (live) {
        release_slot(cache, slot);
        slot->used_us = asked_us;
    }
    pthread_mutex_unlock(&cache->lock);
    return live;
}

void cg_cache_tie(cg_cache *cache, const char *handle, const void *owner)
{
    pthread_mutex_lock(&cache->lock);
    handle_slot *slot = find_slot(cache, handle);
    if (slot)
        slot->owner = owner;
    pthread_mutex_unlock(&cache->lock);
}

void cg_cache_release_tied(cg_cache *cache, const void *owner)
{
    pthread_mutex_lock(&cache->lock);
    for (handle_slot *slot = cache->slots; slot < cache->slots + cache->slots_used; slot++)
        if (slot->owner == owner)
            release_slot(cache, slot);
    pthread_mutex_unlock(&cache->lock);
}
