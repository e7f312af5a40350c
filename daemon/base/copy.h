// Copies of megabytes, which one core makes far more slowly than the memory could.
#pragma once
#include "base/pool.h"

#include <stddef.h>

// Like memcpy. The pool's threads share a large copy, and leave it out of their caches. `pool` may be NULL.
void cg_copy_shared(cg_pool *pool, void *to, const void *from, size_t size_bytes);
