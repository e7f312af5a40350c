// The memory that one connection's client has attached, as blocks under numbers of its choice. Any thread may use it.
//
// The client can change a block's bytes at any moment. It cannot take them away, because the block is sealed against
// shrinking and stays mapped while a job holds it. So whatever must be valid is checked after it has been copied.
#pragma once
#include "gpu/imported.h"
#include "rpc/service.h"

enum { CG_CONNECTION_BLOCKS = 64 };

typedef struct cg_shared_block {
    size_t number, size_bytes;
    char *data;          // on the host, or NULL; and then:
    cg_imported *device; // on the card
    cg_service *service;
    atomic_int holder_count;
} cg_shared_block;

typedef struct cg_shared_memory {
    pthread_mutex_t lock;
    cg_shared_block *blocks[CG_CONNECTION_BLOCKS]; // NULL where there is none
} cg_shared_memory;

void cg_shared_memory_init(cg_shared_memory *memory);
void cg_shared_memory_free(cg_shared_memory *memory);

// Both borrow the descriptor: a sealed memfd, or CUDA's for `size_bytes` on this GPU. They fail with CG_ERR_INPUT if it
// is no such thing or the number is in use, and with CG_ERR_LIMIT.
cg_status cg_shared_memory_map(cg_shared_memory *memory, cg_service *service, size_t number, int descriptor,
                               cg_error *err);
cg_status cg_shared_memory_import(cg_shared_memory *memory, cg_service *service, size_t number, int descriptor,
                                  size_t size_bytes, cg_error *err);

bool cg_shared_memory_detach(cg_shared_memory *memory, size_t number); // false if there is no such block

// NULL if there is no such block. One that is held lasts until it is released, even if it is detached.
cg_shared_block *cg_shared_memory_hold(cg_shared_memory *memory, size_t number);
void cg_shared_block_release(cg_shared_block *block); // never waits; accepts NULL
