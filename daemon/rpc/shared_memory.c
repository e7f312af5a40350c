#include "rpc/shared_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>

// A block on the card keeps a descriptor open, so it counts as several. No connection may take more than a part of
// the bytes.
enum { DEVICE_BLOCK_WEIGHT = 16, CONNECTION_PARTS = 8, SLOW_TO_UNMAP_BYTES = 16 << 20 };

void cg_shared_memory_init(cg_shared_memory *memory)
{
    *memory = (cg_shared_memory){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void cg_shared_memory_free(cg_shared_memory *memory)
{
    for (int i = 0; i < CG_CONNECTION_BLOCKS; i++)
        cg_shared_block_release(memory->blocks[i]);
}

static void *unmap(void *context)
{
    cg_shared_block *block = context;
    if (block->data)
        munmap(block->data, block->size_bytes);
    free(block);
    return NULL;
}

void cg_shared_block_release(cg_shared_block *block)
{
    if (!block || atomic_fetch_sub(&block->holder_count, 1) > 1)
        return;
    block->service->shared_bytes -= block->size_bytes;
    block->service->shared_blocks -= block->device ? DEVICE_BLOCK_WEIGHT : 1;
    cg_imported_destroy(block->device);
    // Giving back gigabytes takes a tenth of a second, and the caller may be the event loop.
    pthread_t thread;
    if (block->data && block->size_bytes >= SLOW_TO_UNMAP_BYTES && pthread_create(&thread, NULL, unmap, block) == 0)
        pthread_detach(thread);
    else
        unmap(block);
}

// With the lock held.
static cg_shared_block **find(cg_shared_memory *memory, size_t number)
{
    for (int i = 0; i < CG_CONNECTION_BLOCKS; i++)
        if (memory->blocks[i] && memory->blocks[i]->number == number)
            return &memory->blocks[i];
    return NULL;
}

// With the lock held.
static cg_status insert(cg_shared_memory *memory, cg_shared_block *block, cg_error *err)
{
    if (find(memory, block->number))
        return cg_fail_field(err, "memory", "memory %zu is attached already", block->number);
    cg_shared_block **place = NULL;
    size_t size_bytes = block->size_bytes;
    for (int i = 0; i < CG_CONNECTION_BLOCKS; i++) {
        if (memory->blocks[i])
            size_bytes += memory->blocks[i]->size_bytes;
        else
            place = &memory->blocks[i];
    }
    const cg_limits *limits = &block->service->options.limits;
    if (!place)
        return cg_fail(err, CG_ERR_LIMIT, "a connection may have %d blocks of memory attached", CG_CONNECTION_BLOCKS);
    if (size_bytes > limits->shared_bytes / CONNECTION_PARTS)
        return cg_fail(err, CG_ERR_LIMIT, "a connection may attach %zu bytes, an eighth of the limit (shared_bytes)",
                       limits->shared_bytes / CONNECTION_PARTS);
    if (block->service->shared_blocks > limits->shared_blocks)
        return cg_fail(err, CG_ERR_LIMIT, "clients have attached all the blocks that they may (shared_blocks)");
    *place = block;
    return CG_OK;
}

static cg_status add(cg_shared_memory *memory, cg_shared_block *block, cg_error *err)
{
    pthread_mutex_lock(&memory->lock);
    const cg_status status = insert(memory, block, err);
    pthread_mutex_unlock(&memory->lock);
    return status;
}

// Leaves a block for the caller to release, unless there is no memory for one.
static cg_status create_block(cg_service *service, size_t number, size_t size_bytes, cg_shared_block **out,
                              cg_error *err)
{
    const size_t most_bytes = service->options.limits.shared_bytes;
    if (size_bytes > most_bytes)
        return cg_fail(err, CG_ERR_LIMIT, "memory of %zu bytes passes the limit of %zu (shared_bytes)", size_bytes,
                       most_bytes);
    *out = malloc(sizeof **out);
    if (!*out)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the request");
    **out = (cg_shared_block){.number = number, .size_bytes = size_bytes, .service = service, .holder_count = 1};
    service->shared_blocks++;
    if (atomic_fetch_add(&service->shared_bytes, size_bytes) + size_bytes > most_bytes)
        return cg_fail(err, CG_ERR_LIMIT, "clients have attached all the memory that they may (shared_bytes)");
    return CG_OK;
}

// Touching a page beyond the end of a file, or a huge page that the system cannot supply, would end the daemon. The
// seals are asked for first, since that never waits on a file system.
static cg_status measure_sealed(int descriptor, size_t *size_bytes, cg_error *err)
{
    const int seals = fcntl(descriptor, F_GET_SEALS);
    struct statfs system;
    struct stat file;
    if (seals < 0 || !(seals & F_SEAL_SHRINK))
        return cg_fail(err, CG_ERR_INPUT, "the descriptor must be a memfd that is sealed with F_SEAL_SHRINK");
    if (fstatfs(descriptor, &system) != 0 || system.f_type != TMPFS_MAGIC)
        return cg_fail(err, CG_ERR_INPUT, "the memfd must be made without MFD_HUGETLB");
    if (fstat(descriptor, &file) != 0 || file.st_size <= 0)
        return cg_fail(err, CG_ERR_INPUT, "the memfd is empty");
    *size_bytes = (size_t)file.st_size;
    return CG_OK;
}

static cg_status map(cg_shared_block *block, int descriptor, cg_error *err)
{
    void *data = mmap(NULL, block->size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (data == MAP_FAILED)
        return cg_fail(err, errno == ENOMEM ? CG_ERR_MEMORY : CG_ERR_INPUT,
                       "cannot map the memory for reading and writing: %s", strerror(errno));
    (void)madvise(data, block->size_bytes, MADV_DONTDUMP);
    block->data = data;
    return CG_OK;
}

cg_status cg_shared_memory_map(cg_shared_memory *memory, cg_service *service, size_t number, int descriptor,
                               cg_error *err)
{
    size_t size_bytes = 0;
    cg_shared_block *block = NULL;
    CG_TRY(measure_sealed(descriptor, &size_bytes, err));
    if (create_block(service, number, size_bytes, &block, err) == CG_OK && block &&
        map(block, descriptor, err) == CG_OK && add(memory, block, err) == CG_OK)
        return CG_OK;
    cg_shared_block_release(block);
    return err->status;
}

cg_status cg_shared_memory_import(cg_shared_memory *memory, cg_service *service, size_t number, int descriptor,
                                  size_t size_bytes, cg_error *err)
{
    cg_shared_block *block = NULL;
    if (create_block(service, number, size_bytes, &block, err) == CG_OK && block &&
        cg_imported_create(service->gpu, descriptor, size_bytes, &block->device, err) == CG_OK) {
        service->shared_blocks += DEVICE_BLOCK_WEIGHT - 1;
        if (add(memory, block, err) == CG_OK)
            return CG_OK;
    }
    cg_shared_block_release(block);
    return err->status;
}

bool cg_shared_memory_detach(cg_shared_memory *memory, size_t number)
{
    pthread_mutex_lock(&memory->lock);
    cg_shared_block **place = find(memory, number), *block = place ? *place : NULL;
    if (place)
        *place = NULL;
    pthread_mutex_unlock(&memory->lock);
    cg_shared_block_release(block);
    return place != NULL;
}

cg_shared_block *cg_shared_memory_hold(cg_shared_memory *memory, size_t number)
{
    pthread_mutex_lock(&memory->lock);
    cg_shared_block **place = find(memory, number), *block = place ? *place : NULL;
    if (block)
        block->holder_count++;
    pthread_mutex_unlock(&memory->lock);
    return block;
}
